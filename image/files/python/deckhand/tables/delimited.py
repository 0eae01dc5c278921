"""Reads CSV and its relatives, a block of lines at a time.

A block in which every line is one well-formed row is split in bulk. Any other goes to the csv
module, which is slower but lets each fault be found and named.
"""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from deckhand.files.decoding import BLOCK_BYTES, Text
from deckhand.files.fixed_width import Layout, is_ruled_line
from deckhand.files.model import Format, ReadError, Reading
from deckhand.tables.assemble import Grid, tables_in
from deckhand.tables.chunks import Chunk, Row, chunks_of, tidy
from deckhand.tables.dialect import find_dialect, fixed_width
from deckhand.tables.options import Options
from deckhand.tables.regular import MOST_COLUMNS, regular_columns
from deckhand.tables.wording import Places

_SAMPLE_BYTES = 1 << 16
_LONGEST_LINE = 64 << 20
# A quote that stays open for longer than this was never meant to open a field.
_LONGEST_QUOTED = 2 * BLOCK_BYTES
# The note on each kind of fault, in which {} stands for its rows.
_FAULTS = {
    "unclosed": "A quote opens and never closes in {}, so the file may have been cut short. Each line was read as a row.",
    "stray": "Quotes are out of place in {}; check those values.",
    "swallowed": "A quoted value in {} holds lines that look like rows; a stray quote may have swallowed them.",
    "unaligned": "The columns are lined up with spaces, but not in {}. Each such line was put whole in the first column.",
}
_Faults = dict[str, Places]


def read(path: Path, format: Format, options: Options) -> Reading:
    file = _File(path, options)
    grid = Grid(
        path.stem, file.chunks, delimiter=file.dialect.delimiter, last_row=lambda: file.last_row
    )
    tables = tables_in(grid, options)
    if not tables:
        raise ReadError("The file is empty: it has nothing but blank lines or separators.")
    # The first table is the one loaded by default, which an empty section should not be.
    tables.sort(key=lambda table: not table.row_count)
    return Reading(format, tables, notes=file.notes())


class _File:
    def __init__(self, path: Path, options: Options) -> None:
        csv.field_size_limit(_LONGEST_LINE)
        self._text = Text.of_file(path, options.encoding)
        self._guessed_escape = not options.escape_char
        start = next(self._blocks(), b"")
        sample = start[:_SAMPLE_BYTES]
        if len(sample) < len(start):
            sample = sample[: sample.rfind(b"\n") + 1] or sample
        text = sample.decode(errors="ignore")
        self.dialect = find_dialect(text, options)
        self._layout = fixed_width(text, self.dialect, options)
        # Those of the last pass that reached the end of the file.
        self._faults: _Faults = {}
        # The number of the last line that is not blank.
        self.last_row = 0

    def notes(self) -> list[str]:
        notes = [_FAULTS[kind].format(at.as_rows()) for kind, at in self._faults.items() if at]
        if self.dialect.escape and self._guessed_escape:
            notes.append("A backslash was taken to escape the character after it.")
        return notes + self._text.notes

    def chunks(self) -> Iterator[Chunk]:
        if self._layout:
            return (c.without_blank_rows() for c in chunks_of(self._aligned_rows(self._layout)))
        return self._separated_chunks()

    def _aligned_rows(self, layout: Layout) -> Iterator[Row]:
        unaligned = Places()
        lines = (line.decode() for block in self._blocks() for line in block.splitlines())
        for number, line in enumerate(lines, 1):
            cells = layout.cut(line)
            if cells is None and "  " in line.strip() and not is_ruled_line(line):
                unaligned.add(number)
            yield Row(number, cells or [line])
        self._faults = {"unaligned": unaligned}

    def _separated_chunks(self) -> Iterator[Chunk]:
        faults = {kind: Places() for kind in _FAULTS}
        number, open_record = 1 + bool(self.dialect.hint), b""
        blocks = self._blocks()
        block = next(blocks, b"").removeprefix(self.dialect.hint.encode())
        block = block or next(blocks, b"")
        while block:
            following = next(blocks, b"")
            block = self.dialect.unpadded(open_record + block)
            if not open_record and (chunk := self._parse_regular(block, number)):
                number += len(chunk)
                yield chunk.without_blank_rows()
            else:
                rows, open_record = self._parse(block, number, bool(following), faults)
                number += len(rows)
                yield from (chunk.without_blank_rows() for chunk in chunks_of(rows))
            if written := len(block.rstrip()):
                self.last_row = max(
                    self.last_row, number - max(len(block[written:].splitlines()), 1)
                )
            block = following
        self._faults = faults

    def _blocks(self) -> Iterator[bytes]:
        """Yields blocks that end where a line does."""
        rest = b""
        for block in self._text.utf8_blocks():
            end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
            if end:
                yield rest + block[:end]
                rest = b""
            rest += block[end:]
            if len(rest) > _LONGEST_LINE:
                raise ReadError("A line is over 64 MB long, so this does not seem to be a table.")
        # DOS programs end a file with Ctrl-Z.
        if rest := rest.rstrip(b"\x1a\0"):
            yield rest

    def _parse_regular(self, block: bytes, number: int) -> Chunk | None:
        columns = regular_columns(block, self.dialect)
        if columns is None:
            return None
        count = len(columns[0])
        fields = np.full(count, len(columns), np.int32)
        return Chunk(np.arange(number, number + count), list(map(tidy, columns)), fields)

    def _parse(
        self, block: bytes, number: int, more: bool, faults: _Faults
    ) -> tuple[list[Row], bytes]:
        """Returns the rows, and the start of one whose quoted value runs on into the next block."""
        lines = io.StringIO(block.decode(), newline="").readlines()
        rows: list[Row] = []
        position = 0

        def unread() -> Iterator[str]:
            nonlocal position
            while position < len(lines):
                position += 1
                yield lines[position - 1]

        reader = self.dialect.rows(unread())
        while (start := position) < len(lines):
            row = number + len(rows)
            try:
                cells = next(reader)
                if position > start + 1 and self._look_like_rows(lines[start:position], cells):
                    faults["swallowed"].add(row)
            except csv.Error as error:
                unclosed = "end of data" in str(error)
                if unclosed and more and len(rest := "".join(lines[start:])) < _LONGEST_QUOTED:
                    return rows, rest.encode()
                cells = self._mend(lines[start], row, unclosed, faults)
                position = start + 1
                reader = self.dialect.rows(unread())
            if len(cells) > MOST_COLUMNS:
                raise ReadError(
                    "Row {row} has over {limit:,} fields, so this does not seem to be a table.",
                    row=row,
                    limit=MOST_COLUMNS,
                )
            rows.append(Row(row, cells, len(cells)))
        return rows, b""

    def _look_like_rows(self, lines: list[str], cells: list[str]) -> bool:
        return len(cells) > 1 and all(
            line.count(self.dialect.delimiter) == len(cells) - 1 for line in lines
        )

    def _mend(self, line: str, row: int, unclosed: bool, faults: _Faults) -> list[str]:
        """Reads one line by itself, so that its stray quote cannot swallow the lines after it."""
        line, quote, delimiter = line.rstrip("\r\n"), self.dialect.quote, self.dialect.delimiter
        edge = re.escape(delimiter)
        # A quote closes a value only where a delimiter follows it, and quotes inside it pair up.
        inner = f"(?:[^{quote}]|{quote}[^{quote}]*{quote})*?|[^{edge}]*"
        cells = []
        for match in re.finditer(
            rf" *{quote}({inner}){quote} *(?:{edge}|$)|([^{edge}]*)(?:{edge}|$)", line
        ):
            cells.append(match[2] if match[1] is None else match[1].replace(quote * 2, quote))
            if not match[0].endswith(delimiter):
                break
        if unclosed:
            faults["unclosed"].add(row)
        elif any(quote in cell for cell in cells):
            faults["stray"].add(row)
        return cells
