"""Notices lines of a delimited file that have more or fewer fields than its header."""

from collections.abc import Iterator

import numpy as np

from deckhand.tables import arrays
from deckhand.tables.chunks import Chunk
from deckhand.tables.header import Header
from deckhand.tables.wording import SHOWN, Places


class Ragged:
    def __init__(self, header: Header) -> None:
        self._fields = max((row.fields for row in header.rows), default=0)
        # A separator at the end of the header does not make the other lines short.
        self._named = max((i + 1 for i, name in enumerate(header.names) if name), default=0)
        self._short, self._long = Places(), Places()
        self._short_last_row = 0
        self._count = 0

    def add(self, chunk: Chunk) -> None:
        if not len(chunk) or not chunk.fields[0]:
            return
        self._fields = self._fields or int(chunk.fields[0])
        self._count += len(chunk)
        short = chunk.fields < (self._named or self._fields)
        long = np.zeros(len(chunk), np.bool_)
        for column in chunk.columns[self._fields :]:
            long |= arrays.filled(column)
        for places, mask in ((self._short, short), (self._long, long)):
            numbers = chunk.numbers[mask]
            places.extend(numbers[:SHOWN].tolist(), len(numbers))
        self._short_last_row = int(chunk.numbers[-1]) if short[-1] else 0

    def notes(self) -> Iterator[str]:
        if self._short_last_row and self._short.count == 1:
            yield f"The last row ({self._short_last_row}) has too few fields, so the file may have been cut short. The row was kept, and its last value may be incomplete."
        elif self._short:
            cut = " The last row is one of them, so the file may have been cut short."
            yield (
                f"There are too few fields in {self._short.as_rows()}; the rest were left null."
                + cut * bool(self._short_last_row)
            )
        if self._long.count == self._count > 0:
            yield f"Every row has more fields than the header's {self._fields}, so the names may be over the wrong columns. If the header leaves out the first column, as R writes it, each name belongs one column to the right."
        elif self._long:
            yield f"There are more than {self._fields} fields in {self._long.as_rows()}. The extra ones were kept in new columns; if a value held an unquoted separator, those after it are in the wrong columns."
