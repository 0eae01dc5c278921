"""Makes the files that the tests of documents read."""

import io
import struct
import tempfile
import unittest
import zipfile
from pathlib import Path

from deckhand.reader import ReadError, read


class FileTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name, content, **options):
        return read(self.file(name, content), **options)

    def refused(self, name, content, cause, **options):
        with self.subTest(name), self.assertRaisesRegex(ReadError, cause):
            self.read(name, content, **options)

    def assertNoted(self, holder, pattern):
        self.assertRegex(" ".join(holder.notes), pattern)

    def assertInOrder(self, text, *pieces):
        at = 0
        for piece in pieces:
            self.assertIn(piece, text[at:], f"after {text[:at]!r}")
            at = text.index(piece, at) + len(piece)


def rows(table):
    return [list(row) for row in table.rows()]


def names(table):
    return [column.name for column in table.columns]


def saved(thing, *arguments, **options):
    data = io.BytesIO()
    thing.save(data, *arguments, **options)
    return data.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, content)
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_directory_field(data, offset, form, value):
    """Changes a field of the last entry in a zip's directory."""
    changed = bytearray(data)
    struct.pack_into(form, changed, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def ole(stream_name, content):
    """An OLE container with one stream, of 4 KB so that it needs no mini stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, child, start, size):
        label = (name + "\0").encode("utf-16-le")
        return struct.pack(
            "<64sHBB3I36xIQ", label, len(label), kind, 1, free, free, child, start, size
        )

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x9I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0
    )
    chain = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    directory = entry("Root Entry", 5, 1, end, 0) + entry(stream_name, 2, free, 2, 4096)
    return (
        (header + bytes(4)).ljust(512, b"\xff")
        + chain.ljust(512, b"\xff")
        + directory.ljust(512, b"\0")
        + content.ljust(4096, b"\0")
    )


def drawn_pdf(*pages, **options):
    """A PDF whose pages are drawn by these functions."""
    from reportlab.pdfgen.canvas import Canvas

    data = io.BytesIO()
    canvas = Canvas(data, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def saying(text):
    return lambda canvas: canvas.drawString(72, 700, text)


def flowed_pdf(*story):
    """A PDF with a running header and page numbers, of paragraphs and ReportLab flowables."""
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    def furniture(canvas, document):
        canvas.drawString(72, 800, "Harbour Supplies Ltd")
        canvas.drawString(280, 40, f"Page {document.page}")

    data = io.BytesIO()
    flowables = [Paragraph(item) if isinstance(item, str) else item for item in story]
    SimpleDocTemplate(data).build(flowables, onFirstPage=furniture, onLaterPages=furniture)
    return data.getvalue()
