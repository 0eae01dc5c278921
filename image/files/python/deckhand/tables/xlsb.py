"""Streams a binary Excel workbook's cells, from the records that [MS-XLSB] describes.

calamine and pyxlsb give values without their formats, so that 00501 would be 501. LibreOffice
keeps the formats, but calculates every formula again, whatever it is told, in place of the result
that the person saw.
"""

import re
import struct
import zipfile
from collections.abc import Iterator
from itertools import dropwhile, pairwise
from pathlib import Path

from deckhand.tables.formats import BUILT_IN, number_text
from deckhand.tables.options import Options
from deckhand.tables.parts import LAST_COLUMN, THREAD_PREFACE, Parts
from deckhand.tables.rich_text import Font, Run, join_runs
from deckhand.tables.sheet import Merge, Sheet, SparseRow, address

# The kinds of record that hold a cell's value,
_PACKED, _ERROR, _BOOLEAN, _FLOAT, _TEXT, _SHARED_TEXT, _RICH_TEXT = 2, 3, 4, 5, 6, 7, 62
_VALUES = {kind: kind for kind in (*range(1, 8), _RICH_TEXT)}
# those that hold a formula's result in the same way,
_VALUES |= {8: _TEXT, 9: _FLOAT, 10: _BOOLEAN, 11: _ERROR}
# and those that name no column, since theirs is the next.
_NEXT_VALUES = {kind + 11: kind for kind in range(1, 8)}
_ROW, _STRING, _FONT, _FORMAT, _STYLE, _COLUMNS, _END_OF_ROWS = 0, 19, 43, 44, 47, 60, 146
_SETTINGS, _SHEET, _CELL_STYLES, _COMMENT, _COMMENT_TEXT = 153, 156, 617, 635, 637
# The records that begin a list of merged ranges, and the one for each range.
_MERGES = re.compile(rb"\xb1\x01\x04.{4}\xb0\x01\x10", re.DOTALL)
_MERGE = re.compile(rb"\xb0\x01\x10(.{16})", re.DOTALL)
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
_BLOCK_BYTES = 1 << 20
_WHOLE, _DOUBLE, _PLACE = struct.Struct("<i"), struct.Struct("<d"), struct.Struct("<IH")


def xlsb_sheets(path: Path, options: Options) -> Iterator[Sheet]:
    with zipfile.ZipFile(path) as archive:
        yield from _Workbook(Parts(archive), options).sheets()


def _records(parts: Parts, part: str) -> Iterator[tuple[int, bytes]]:
    """Each begins with its kind and its size, written seven bits to a byte."""
    rest = b""
    with parts.open(part) as file:
        while block := file.read(_BLOCK_BYTES):
            data, done = rest + block, 0
            length = len(data)
            try:
                while True:
                    kind, at = data[done], done + 2
                    if kind > 127:
                        kind, at = kind & 127 | data[at - 1] << 7, at + 1
                    size, bits = data[at - 1], 7
                    while data[at - 1] > 127 and bits < 28:
                        size, at, bits = size & ~(1 << bits) | data[at] << bits, at + 1, bits + 7
                    if at + size > length:
                        break
                    done = at + size
                    yield kind, data[at:done]
            except IndexError:
                pass  # the next block has the rest of this record's start
            rest = data[done:]
    if rest:
        raise EOFError(f"{part} ends within a record")


def _string(data: bytes, at: int) -> tuple[str, int]:
    """Also returns where it ends. A length of -1 stands for no string."""
    end = at + 4 + 2 * max(_WHOLE.unpack_from(data, at)[0], 0)
    return data[at + 4 : end].decode("utf-16-le", "replace"), end


def _unpacked(number: int) -> float:
    """Its last two bits say whether it is whole or the top half of a float, and in hundredths."""
    value = number >> 2 if number & 2 else _DOUBLE.unpack(bytes(4) + _WHOLE.pack(number & ~3))[0]
    return value / 100 if number & 1 else float(value)


class _Workbook:
    def __init__(self, parts: Parts, options: Options) -> None:
        self._parts, self._as_displayed = parts, options.preserve_formatting
        self._main = dict(parts.links("").values()).get("officeDocument", "xl/workbook.bin")
        self._book = list(_records(parts, self._main))
        self._epoch_1904 = any(kind == _SETTINGS and data[0] & 1 for kind, data in self._book)
        styles = list(self._linked_records(self._main, "styles"))
        self._fonts = {
            number: Font(bool(data[2] & 8), ("", "raised", "lowered")[data[6]])
            for number, data in enumerate(data for kind, data in styles if kind == _FONT)
        }
        codes = BUILT_IN | {
            int.from_bytes(data[:2], "little"): _string(data, 2)[0]
            for kind, data in styles
            if kind == _FORMAT
        }
        of_cells = dropwhile(lambda record: record[0] != _CELL_STYLES, styles)
        pairs = (struct.unpack_from("<2xHH", data) for kind, data in of_cells if kind == _STYLE)
        # Each style's number format, and whether it is struck out.
        self._styles = {
            number: (codes.get(code, ""), self._fonts.get(font, Font()).struck)
            for number, (code, font) in enumerate(pairs)
        }
        strings = self._linked_records(self._main, "sharedStrings")
        self._strings = [self._rich_text(data) for kind, data in strings if kind == _STRING]

    def sheets(self) -> Iterator[Sheet]:
        links = self._parts.links(self._main)
        for data in (data for kind, data in self._book if kind == _SHEET):
            link, end = _string(data, 8)
            if link and links[link][0] == "worksheet":
                sheet = Sheet(_string(data, end)[0], data[0] != 0, epoch_1904=self._epoch_1904)
                sheet.rows = self._rows(links[link][1], sheet)
                yield sheet

    def _linked_records(self, part: str, kind: str) -> Iterator[tuple[int, bytes]]:
        for linked in self._parts.linked(part, kind):
            yield from _records(self._parts, linked)

    def _rich_text(self, data: bytes) -> str | list[Run]:
        text, end = _string(data, 1)
        if not data[0] & 1:
            return text
        starts = data[end + 4 : end + 4 + 4 * _WHOLE.unpack_from(data, end)[0]]
        edges = [(0, -1), *struct.iter_unpack("<HH", starts), (len(text), -1)]
        return [Run(text[a:b], self._fonts.get(font)) for (a, font), (b, _) in pairwise(edges)]

    def _find_merges(self, part: str, sheet: Sheet) -> None:
        """They are listed after the rows, but are needed with them."""
        with self._parts.open(part) as file:
            data = b""
            while block := file.read(_BLOCK_BYTES):
                data = data[-10:] + block
                if found := _MERGES.search(data):
                    data, at = data + file.read(20 * _BLOCK_BYTES), found.end() - 3
                    while merge := _MERGE.match(data, at):
                        top, bottom, left, right = struct.unpack("<4I", merge[1])
                        sheet.merges[top + 1].append(Merge(bottom + 1, left, right))
                        at = merge.end()

    def _annotate(self, part: str, sheet: Sheet) -> None:
        for text in self._parts.text_boxes(part):
            sheet.annotations.add("text box", "", text)
        place = ""
        for kind, data in self._linked_records(part, "comments"):
            if kind == _COMMENT:
                row, column = struct.unpack_from("<4xI4xI", data)
                place = address(row + 1, column)
            elif kind == _COMMENT_TEXT:
                sheet.annotations.add("comment", place, THREAD_PREFACE.sub("", _string(data, 1)[0]))

    def _rows(self, part: str, sheet: Sheet) -> Iterator[SparseRow]:
        self._find_merges(part, sheet)
        self._annotate(part, sheet)
        number, column, hidden = 0, -1, False
        cells: dict[int, str] = {}
        struck: dict[int, str] = {}
        for kind, data in _records(self._parts, part):
            if kind in _NEXT_VALUES:
                kind, data = _NEXT_VALUES[kind], _WHOLE.pack(column + 1) + data
            if kind in _VALUES:
                column, style = _PLACE.unpack_from(data)
                code, is_struck = self._styles.get(style, ("", False))
                if _VALUES[kind] == _ERROR:
                    sheet.errors.add(f"{address(number, column)} {_ERRORS.get(data[8], '#N/A')}")
                elif text := self._value(_VALUES[kind], data, code):
                    if not isinstance(text, str):
                        text, old = join_runs(text, Font(is_struck))
                        struck |= {column: old} if old else {}
                    elif is_struck:
                        struck[column] = text
                    cells[column] = text
            elif kind in (_ROW, _END_OF_ROWS):
                if struck:
                    sheet.annotations.add_struck(number, cells, struck)
                if cells:
                    if hidden:
                        sheet.hidden_rows.add(number)
                    yield number, cells
                if kind == _END_OF_ROWS:
                    return
                number, hidden = _WHOLE.unpack_from(data)[0] + 1, bool(data[11] & 16)
                column, cells, struck = -1, {}, {}
            elif kind == _COLUMNS and data[16] & 1:
                first, last = struct.unpack_from("<II", data)
                sheet.hidden_columns.update(range(first, min(last + 1, LAST_COLUMN)))
        raise EOFError(f"{part} ends among its rows")

    def _value(self, kind: int, data: bytes, code: str) -> str | list[Run]:
        if kind == _SHARED_TEXT:
            return self._strings[int.from_bytes(data[8:12], "little")]
        if kind == _FLOAT:
            value = _DOUBLE.unpack_from(data, 8)[0]
        elif kind == _PACKED:
            value = _unpacked(_WHOLE.unpack_from(data, 8)[0])
        elif kind == _TEXT:
            return _string(data, 8)[0]
        elif kind == _BOOLEAN:
            return "true" if data[8] else "false"
        else:
            return self._rich_text(data[8:]) if kind == _RICH_TEXT else ""
        return number_text(value, code, self._epoch_1904, self._as_displayed)
