"""Looks over a finished table for rows that were kept as they stand, yet would mislead a sum."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from deckhand.tables import arrays, wording
from deckhand.tables.chunks import Chunk, Row
from deckhand.tables.convert import Plan, read_values
from deckhand.tables.header import describe_all
from deckhand.tables.shapes import kind_of
from deckhand.tables.survey import Survey


def unnamed_totals(
    chunks: Sequence[Chunk], amounts: Mapping[int, Plan], names: Sequence[str]
) -> list[str]:
    """Finds a row that equals all the others together, as "World" does among countries."""
    matches: dict[int, list[str]] = {}
    for index, plan in amounts.items():
        values = np.concatenate([read_values(c.column(index), plan)[0] for c in chunks])
        values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
        largest = int(np.abs(values).argmax())
        value, whole = values[largest], values.sum()
        if np.count_nonzero(values) > 3 and abs(whole - 2 * value) <= abs(value) * 1e-9:
            # Small or round figures often add up by chance, so they need a second column.
            telling = len(wording.figure(abs(value)).replace(".", "").strip("0")) > 1
            matches.setdefault(largest, []).extend([names[index]] * (1 + telling))
    notes = []
    for position, columns in matches.items():
        if len(columns) > 1:
            notes.append(
                f"Kept as data, but perhaps a total, since it equals all the other rows together "
                f"in {wording.names(list(dict.fromkeys(columns)))}: "
                f"{describe_all([_row_at(chunks, position)])}."
            )
    return notes[:2]


def _row_at(chunks: Sequence[Chunk], position: int) -> Row:
    for chunk in chunks:
        if position < len(chunk):
            break
        position -= len(chunk)
    return chunk.slice(position, position + 1).rows()[0]


def labels_written_once(chunks: Sequence[Chunk], first: Survey) -> Iterator[str]:
    """Pivot tables name a group in its first row alone, and grouping would lose the others."""
    filled = np.concatenate([arrays.filled(chunk.column(0)) for chunk in chunks])
    labels = (first.labels or set()) - {""}
    if filled[0] and 1 < len(labels) == first.filled <= len(filled) * 0.6:
        yield (
            f"{wording.quoted(first.name)} has each label once, with blanks below it, which were "
            "left null. If a blank means the same as above, call .ffill() on it before grouping."
        )


def rows_after_total(last_rows: Sequence[Row], totals: Sequence[Row]) -> Iterator[str]:
    """What follows the last total is often worked out from it, as a net profit is."""
    last = max((row.number for row in totals), default=0)
    after = [r for r in last_rows if r.number > last and "number" in map(kind_of, r.cells)]
    if after and last >= last_rows[0].number and len(after) + 1 < len(last_rows):
        yield f"Kept as data, but below the last total, so perhaps worked out from it: {describe_all(after)}."
