"""Extracts an invoice from a document. A value that the document does not state, or a wrong sum, is asked for again.

Run it with a text file or a PDF as the argument, or with none. It prints JSON, and the rest on standard error.
OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY name the model. Without them, its replies are scripted.
"""

import json
import sys
from pathlib import Path

import openai

from atomic_schemas import InvoiceSchema, ParseError, ask, using_sources
from atomic_schemas.cli.templates.pdfs import is_pdf, read_pdf
from atomic_schemas.cli.templates.sending import sender

SAMPLE = """Invoice 2026-041, 3rd March 2026
2 x Desk lamp at €45,00    €90,00
VAT 19%                    €17,10
Total                     €107,10"""
REPLY = {
    "number": "2026-041",
    "issue_date": "2026-03-03",
    "currency": "EUR",
    "lines": [{"description": "Desk lamp", "quantity": 2, "unit_price": "45.00", "amount": "90.00"}],
    "adjustments": [],
    "taxes": [{"name": "VAT", "percent": 19, "amount": "17.10"}],
    "total": "107.10",
}
# The first reply has a number that the text lacks, so the model is asked again.
SCRIPT = [json.dumps(REPLY | {"number": "2026-047"}), json.dumps(REPLY)]


def read_document(file: str) -> str:
    try:
        content = Path(file).read_bytes()
        text, scans = read_pdf(content) if is_pdf(content) else (content.decode("utf-8-sig"), [])
    except (OSError, ValueError) as error:
        sys.exit(f"error: cannot read {file}: {error}")
    if scans:
        sys.exit(f"error: the model would miss page {scans[0]} of {file}, which is a picture; put it through OCR first")
    return text


def main(document: str) -> None:
    # For a schema of your own, write Sourced[str], Sourced[Decimal] and so on for each field to be checked.
    with using_sources(document):
        answer = ask(sender(SCRIPT), f"Give only what this invoice prints:\n\n{document}", InvoiceSchema)
    print(f"requests: {answer.requests}", file=sys.stderr)
    print(answer.value.model_dump_json(indent=2, exclude_none=True))


if __name__ == "__main__":
    try:
        main(read_document(sys.argv[1]) if sys.argv[1:] else SAMPLE)
    except (openai.OpenAIError, ParseError) as error:
        sys.exit(f"error: the model gave no usable answer: {' '.join(str(error).split())}")
