"""Opens a PDF, or says why it cannot be opened."""

from pathlib import Path

import pypdfium2 as pdfium

from deckhand.files import errors
from deckhand.files.message import Message


def open_pdf(path: Path) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise errors.protected(path, Message("PDF")) from error
        raise errors.damaged(path, Message("PDF"), Message("its pages cannot be found")) from error
