"""Gives the bare text of a long PDF's pages, which takes a small part of the time to lay them out."""

from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from deckhand.documents import grid, pdf_plain_marks
from deckhand.documents.options import spans

_ADVICE = 'Read the pages that matter in full with pages="40-60"; pages="1-" reads all, slowly.'


def read(document: pdfium.PdfDocument, numbers: list[int]) -> tuple[str, list[str]]:
    """Returns the pages' text, and notes on what it lacks."""
    texts = {number: _text(document, number) for number in numbers}
    notes = [
        f"On {spans(numbers)} only the bare text was read: no tables, scans, form fields or "
        f"comments. {_ADVICE}"
    ]
    if empty := [number for number, text in texts.items() if not text]:
        where = spans(empty) if len(empty) <= 20 else f"{len(empty):,} of those pages"
        notes.append(f"There is no text on {where}, which may be scans.")
    return grid.paragraphs(f"[Page {n}]\n\n{text}".strip() for n, text in texts.items()), notes


def unread_note(numbers: list[int]) -> str:
    return (
        f"Not read yet: {spans(numbers)}. load_file gives their text, but finds tables there "
        f"only if asked. {_ADVICE}"
    )


def _text(document: pdfium.PdfDocument, number: int) -> str:
    try:
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as source:
            text = pdf_plain_marks.marked(page, source, _characters(source))
    except pdfium.PdfiumError:
        return ""
    # PDFium gives a rare character in two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def _characters(source: pdfium.PdfTextPage) -> str:
    """One for each that PDFium counts. Its text is quicker to get, but may skip or join some."""
    text, count = str(source.get_text_range()), source.count_chars()
    if len(text) != count:
        text = "".join(chr(raw.FPDFText_GetUnicode(source, index)) for index in range(count))
    # These stand for a hyphen that ends a line.
    return text.replace("\x02", "-").replace("\ufffe", "-")
