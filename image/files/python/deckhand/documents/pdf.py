"""Reads a PDF from its text where it has any, and by OCR where it is a scan."""

import logging
import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pdfplumber
import pdfplumber.page
import pypdfium2 as pdfium
from pdfminer.pdfpage import PDFPage

from deckhand.documents import grid, pdf_page, pdf_plain
from deckhand.documents.budget import QUICK_PAGES, Budget
from deckhand.documents.ocr import MAX_PIXELS, Ocr
from deckhand.documents.options import Options, spans, unread_note
from deckhand.documents.pages import Page, write
from deckhand.documents.pdf_content import upright_content
from deckhand.documents.words import Word
from deckhand.files import errors
from deckhand.files.model import Message
from deckhand.filetypes.containers import open_pdf
from deckhand.tables.wording import counted

# A longer PDF is laid out only as far as its profile goes, unless pages are asked for.
WHOLE_PAGES = 200
_OCR_DPI = 250
# A scan may carry this much real text, as a scanner's stamp or a page number.
_STAMP_CHARACTERS = 200

# It warns of every harmless flaw in a font or a colour.
logging.getLogger("pdfminer").setLevel(logging.ERROR)


def read(path: Path, options: Options) -> grid.Document:
    with closing(open_pdf(path)) as document, errors.parsing(path, Message("PDF")):
        count = len(document)
        numbers, notes = options.selected(count, "page")
        reading = grid.Document(
            "pdf", notes=notes, extent=counted(count, "page"), table_options=options.tables
        )
        budget = Budget(options.quick)
        reader = _PageReader(document, options, Ocr(budget))
        is_long = count > WHOLE_PAGES and options.pages is None and not options.ocr
        wanted = numbers[:QUICK_PAGES] if is_long else budget.first_pages(numbers)
        with path.open("rb") as file:
            sources = _first_pages(pdfplumber.PDF(file), max(wanted, default=0))
            for number in wanted:
                if number != wanted[0] and budget.is_spent():
                    break
                reader.read(number, sources.get(number))
        done = {page.number for page in reader.pages}.union(reader.broken, reader.declined)
        unread = [number for number in numbers if number not in done]
        notes[:0] = reader.notes()
        rest = ""
        if is_long and not options.quick:
            rest, cautions = pdf_plain.read(document, unread)
            notes[:0] = cautions
        elif unread:
            notes.insert(0, pdf_plain.unread_note(unread) if is_long else unread_note(unread))
        if attached := document.count_attachments():
            notes.append(f"It has {counted(attached, 'attached file')}, which pypdf can extract.")
    write(reading, reader.pages, count)
    reading.text = grid.paragraphs([reading.text, rest])
    reading.explain_marks()
    return reading


def _first_pages(parsed: pdfplumber.PDF, count: int) -> dict[int, pdfplumber.page.Page]:
    """By number. pdfplumber's own list would first look up every page, however many there are."""
    found = enumerate(islice(PDFPage.create_pages(parsed.doc), count), 1)
    return {number: pdfplumber.page.Page(parsed, page, number) for number, page in found}


@dataclass
class _PageReader:
    document: pdfium.PdfDocument
    options: Options
    ocr: Ocr
    pages: list[Page] = field(default_factory=list)
    broken: list[int] = field(default_factory=list)
    declined: list[int] = field(default_factory=list)
    illustrated: list[int] = field(default_factory=list)

    def read(self, number: int, source: pdfplumber.page.Page | None) -> None:
        page = self._from_text(number, source) if source and not self.options.ocr else None
        if page:
            self.pages.append(page)
        elif self.options.ocr is False:
            self.declined.append(number)
        else:
            self._by_ocr(number)

    def _from_text(self, number: int, source: pdfplumber.page.Page) -> Page | None:
        """Gives None for a scan, and for a page whose text cannot be decoded."""
        try:
            content = upright_content(source)
            words, pictures = pdf_page.words_of(source, content), content.picture_share
            if self._needs_ocr(words, pictures, drawn=content.curves > 50):
                return None
            if pictures > 0.1:
                self.illustrated.append(number)
            return pdf_page.lay_out(self.document, source, content, words)
        except (pdfplumber.utils.exceptions.PdfminerException, pdfium.PdfiumError):
            return None  # the renderer forgives more than the parser
        finally:
            source.close()

    def _needs_ocr(self, words: list[Word], pictures: float, drawn: bool) -> bool:
        text = "".join(word.text for word in words)
        if not text:
            return pictures > 0 or drawn
        if self.options.ocr is False:
            return False
        undecoded = sum("(cid:" in word.text or "\ufffd" in word.text for word in words)
        return (pictures > 0.6 and len(text) < _STAMP_CHARACTERS) or undecoded > len(words) / 3

    def _by_ocr(self, number: int) -> None:
        if not self.ocr.has_time():
            return
        try:
            with closing(self.document[number - 1]) as source:
                area = max(source.get_width() * source.get_height(), 1)
                scale = min(_OCR_DPI / 72, math.sqrt(MAX_PIXELS / area))
                picture = source.render(scale=scale, grayscale=True).to_pil()
                exact = source.get_textpage().get_text_bounded().split()
        except pdfium.PdfiumError:
            self.broken.append(number)
            return
        if page := self.ocr.page(number, picture):
            # Real text over a picture is exact, so it is given too unless OCR found all of it.
            text = " ".join(exact)
            is_stamp = text.isprintable() and len(text) < 2 * _STAMP_CHARACTERS
            if is_stamp and not set(exact) <= self.ocr.last_words:
                page.asides.append(f"[Text on the page: {text}]")
            self.pages.append(page)

    def notes(self) -> Iterator[str]:
        yield from self.ocr.notes(paged=True)
        if self.broken:
            yield f"Damaged and not read: {spans(self.broken)}."
        if self.declined:
            yield f"Not read, since they need OCR and ocr=False: {spans(self.declined)}."
        if self.illustrated:
            yield f"Pictures on {spans(self.illustrated)} were not read; ocr=True reads text in them."
        if self.pages and not any(page.blocks or page.asides or page.by_ocr for page in self.pages):
            yield "The pages that were read hold no text."
