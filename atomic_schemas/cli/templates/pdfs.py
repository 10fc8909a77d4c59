"""The code with which the command, and a starter that gets a copy of it, read a PDF."""

import logging
from io import BytesIO


def is_pdf(content: bytes) -> bool:
    return content.lstrip().startswith(b"%PDF-")


def read_pdf(content: bytes) -> tuple[str, list[int]]:
    """Return a PDF's text, and the numbers of the pages that are only pictures. Raises ``ValueError``."""
    try:
        import pypdf
    except ImportError:
        raise ValueError("a PDF needs pypdf: pip install 'atomic-schemas[pdf]'") from None

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # It warns of each flaw that it gets past.
    texts, scans = [], []
    try:
        reader = pypdf.PdfReader(BytesIO(content))
        for number, page in enumerate(reader.pages, start=1):
            # A layout keeps a table's columns, but lacks any text that is turned, or embedded as a drawing.
            layout = page.extract_text(extraction_mode="layout")
            texts.append(max(layout, page.extract_text(), key=lambda text: len("".join(text.split()))))
            if not texts[-1].strip() and page.images:
                scans.append(number)
        texts += [f"{name}: {entry}" for name, entry in reader.get_form_text_fields().items() if entry]
    except pypdf.errors.FileNotDecryptedError:
        raise ValueError("the PDF needs a password; save a copy without one") from None
    except Exception as error:
        raise ValueError(f"the PDF is damaged or of a kind that pypdf cannot read ({error})") from error
    if not any(map(str.strip, texts)):
        raise ValueError("the PDF has no text; if it is a scan, put it through OCR first")
    return "\n\n".join(texts), scans
