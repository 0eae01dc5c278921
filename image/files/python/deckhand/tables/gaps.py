"""In a table of one column, a missing value looks like a blank row. This puts those back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from deckhand.tables import arrays
from deckhand.tables.chunks import Chunk, Row

SPACED = (
    "Every other row is blank. Those were taken for spacing and skipped, though they could be "
    "missing values."
)
MISSING = "Blank rows were read as missing values. If they are only spacing, use df.dropna()."


@dataclass
class Gaps:
    # The number of the first row that may be data.
    first: int
    # 2 where a blank row follows every row.
    step: int
    any_found: bool = False

    def among(
        self, chunks: Iterable[Chunk], excluded: Sequence[int], last: Callable[[], int]
    ) -> Iterator[Chunk]:
        """Yields every row that is not excluded, as far as the chunks go and at least to last()."""
        done = self.first - 1
        for chunk in filter(len, chunks):
            yield self._filled(chunk, done, int(chunk.numbers[-1]), excluded)
            done = int(chunk.numbers[-1])
        if last() > max(done, max(excluded, default=0)):
            none = np.zeros(0, np.int64)
            yield self._filled(Chunk(none, [arrays.blanks(0)], none), done, last(), excluded)

    def _filled(self, chunk: Chunk, done: int, last: int, excluded: Sequence[int]) -> Chunk:
        if last - done == len(chunk):
            return chunk
        numbers = np.arange(done + 1, last + 1)
        is_row = ((numbers - self.first) % self.step == 0) & ~np.isin(numbers, excluded)
        is_row[chunk.numbers - done - 1] = True
        numbers = numbers[is_row]
        self.any_found |= len(numbers) > len(chunk)
        # The position after the chunk's last stands for a blank.
        positions = np.full(len(numbers), len(chunk))
        positions[np.searchsorted(numbers, chunk.numbers)] = np.arange(len(chunk))
        padded = (pa.concat_arrays([column, arrays.blanks(1)]) for column in chunk.columns)
        columns = [arrays.take(column, positions) for column in padded]
        return Chunk(numbers, columns, np.append(chunk.fields, 1)[positions])


def find_gaps(rows: Sequence[Row], body: int) -> Gaps | None:
    """Takes a table's first rows, with its header. Returns None if it has several columns."""
    if not rows or any(row.used != [0] for row in rows):
        return None
    start = rows[0].number
    if len(rows) > 2 and all((row.number - start) % 2 == 0 for row in rows):
        return Gaps(body + (body - start) % 2, 2)
    return Gaps(body, 1)
