"""Runs of rows, held as columns of text."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deckhand.tables import arrays
from deckhand.tables.arrays import Mask, Numbers
from deckhand.tables.cells import cell_text

CHUNK_CELLS = 200_000
_EQUALS_SIGN, _SPACE, _LAST_ASCII = 61, 32, 127
_NO_BREAK = "\xa0".encode()[0]


class Row(NamedTuple):
    number: int
    cells: list[str]
    # How many fields its line had, in a delimited file.
    fields: int = 0

    @property
    def used(self) -> list[int]:
        """The positions of the cells that hold something."""
        return [index for index, cell in enumerate(self.cells) if cell]

    @property
    def texts(self) -> list[str]:
        """What those cells hold."""
        return list(filter(None, self.cells))


@dataclass
class Chunk:
    # Each row's number in its source, from 1.
    numbers: Numbers
    # An empty cell is "", never null.
    columns: list[pa.Array]
    # As for a Row.
    fields: Numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def column(self, index: int) -> pa.Array:
        return self.columns[index] if index < len(self.columns) else arrays.blanks(len(self))

    def slice(self, start: int, stop: int | None = None) -> "Chunk":
        part = slice(start, stop)
        return Chunk(self.numbers[part], [c[part] for c in self.columns], self.fields[part])

    def where(self, keep: Mask) -> "Chunk":
        if keep.all():
            return self
        mask = arrays.from_numpy(keep, pa.bool_())
        return Chunk(self.numbers[keep], [c.filter(mask) for c in self.columns], self.fields[keep])

    def cell_counts(self) -> Numbers:
        counts = np.zeros(len(self), np.int32)
        for column in self.columns:
            counts += arrays.filled(column)
        return counts

    def without_blank_rows(self) -> "Chunk":
        if self.columns and arrays.filled(self.columns[0]).all():
            return self
        return self.where(self.cell_counts() > 0)

    def rows(self) -> list[Row]:
        cells = zip(*(column.to_pylist() for column in self.columns), strict=True)
        return list(map(Row, self.numbers.tolist(), map(list, cells), self.fields.tolist()))


# Yields a source's chunks afresh on each call.
Stream = Callable[[], Iterator[Chunk]]


def chunk_of(rows: Sequence[Row]) -> Chunk:
    columns = zip_longest(*(row.cells for row in rows), fillvalue="")
    numbers = np.array([row.number for row in rows], np.int64)
    fields = np.array([row.fields for row in rows], np.int32)
    return Chunk(numbers, [tidy(arrays.strings(column)) for column in columns], fields)


def chunks_of(rows: Iterable[Row]) -> Iterator[Chunk]:
    held: list[Row] = []
    width = 1
    for row in rows:
        held.append(row)
        width = max(width, len(row.cells))
        if len(held) * width >= CHUNK_CELLS:
            yield chunk_of(held)
            held, width = [], 1
    if held:
        yield chunk_of(held)


def rows_of(values: Iterable[Iterable[object]]) -> Iterator[Row]:
    """Numbers rows of Python values, and turns the values into text."""
    return (Row(number, list(map(cell_text, row))) for number, row in enumerate(values, 1))


def between(chunks: Iterable[Chunk], first: int, stop: int | None = None) -> Iterator[Chunk]:
    """Yields the rows numbered from first up to, but not including, stop."""
    for chunk in chunks:
        start = int(np.searchsorted(chunk.numbers, first))
        end = len(chunk) if stop is None else int(np.searchsorted(chunk.numbers, stop))
        if start < end:
            yield chunk.slice(start, end)
        if end < len(chunk):
            return


def tidy(texts: pa.Array) -> pa.Array:
    """Removes differences that nobody can see, and that would split a group in two."""
    bounds, data = arrays.to_bytes(texts)
    if not len(data):
        return texts
    lowest, highest = data.min(), data.max()
    unusual = highest > arrays.LAST_LATIN_1 or (highest > _LAST_ASCII and (data == _NO_BREAK).any())
    if unusual and arrays.mentions(texts, r"[\pM\x{a0}\x{202f}\x{feff}\x{200b}\x{200e}\x{200f}\x{2000}-\x{200a}\x{3000}\x{1161}-\x{1175}]"):  # fmt: skip
        texts = pc.replace_substring_regex(texts, r"[\x{a0}\x{202f}\x{2009}]", " ")
        texts = pc.replace_substring_regex(texts, r"^[\x{feff}\x{200b}\x{200e}\x{200f}]+|[\x{200b}\x{200e}\x{200f}]+$", "")  # fmt: skip
        texts = pc.utf8_trim_whitespace(_composed(texts))
    if lowest == 0:
        texts = pc.replace_substring(texts, "\0", "")
    if lowest > _SPACE and (highest < _EQUALS_SIGN or not (data == _EQUALS_SIGN).any()):
        return texts
    firsts = data.take(bounds[:-1], mode="clip")
    if (
        lowest <= _SPACE
        and min(firsts.min(), data.take(bounds[1:] - 1, mode="clip").min()) <= _SPACE
    ):
        texts = pc.ascii_trim_whitespace(texts)
    if (firsts == _EQUALS_SIGN).any():
        # Exports write ="007" so that Excel keeps the zeros.
        texts = pc.replace_substring_regex(texts, r'^="([^"]*)"$', r"\1")
    return texts


def _composed(texts: pa.Array) -> pa.Array:
    if not arrays.mentions(texts, r"[\pM\x{1161}-\x{1175}]"):
        return texts
    return arrays.strings([unicodedata.normalize("NFC", text) for text in texts.to_pylist()])
