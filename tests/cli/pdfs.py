"""Small PDFs, written by pypdf."""

from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, ContentStream, DictionaryObject, NameObject, TextStringObject

PICTURE = object()


def pdf(*pages, drawn=None, turned=None, entry=None, password=None):
    """Return a PDF with a line or a picture on each page.

    ``drawn`` is embedded text, ``turned`` is two lines on their side, and ``entry`` fills a form.
    """
    writer = PdfWriter()
    font = _object(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for text in pages:
        page = writer.add_blank_page(600, 800)
        commands = b"q BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n" if text is PICTURE else _showing(text, 700)
        resources = _object(Font=_object(F=font))
        if turned:
            commands += b" q 0 1 -1 0 800 0 cm " + _showing(turned[0], 700) + b" " + _showing(turned[1], 680) + b" Q"
        if drawn:
            drawing = _stream(_showing(drawn, 600))
            drawing.update(_object(Subtype="/Form", Resources=_object(Font=_object(F=font))))
            resources.update(_object(XObject=_object(X=writer._add_object(drawing))))
            commands += b" /X Do"
        page.update(_object(Resources=resources))
        page.replace_contents(_stream(commands))
    if entry:
        field = writer._add_object(_object(FT="/Tx", T=TextStringObject("Total"), V=TextStringObject(entry)))
        writer.root_object.update(_object(AcroForm=_object(Fields=ArrayObject([field]))))
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    content = BytesIO()
    writer.write(content)
    return content.getvalue()


def _showing(text, height):
    return f"BT /F 12 Tf 50 {height} Td ({text}) Tj ET".encode("cp1252")


def _stream(commands):
    stream = ContentStream(None, None)
    stream.set_data(commands)
    return stream


def _object(**entries):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(value) if type(value) is str else value for key, value in entries.items()}
    )
