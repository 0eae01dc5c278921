"""Tells a table's data from the other rows that people put among it."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from deckhand.tables import arrays, totals
from deckhand.tables.arrays import Mask
from deckhand.tables.chunks import Chunk, Row, chunk_of
from deckhand.tables.header import (
    UNKNOWN,
    Header,
    describe,
    describe_all,
    heads,
    is_comment,
    is_footnote,
    is_rule,
    typed_columns,
)
from deckhand.tables.shapes import is_qualified, is_value, kind_of
from deckhand.tables.wording import Places

# A footer is looked for in this many rows, which the last chunk is made to have.
_TAIL_ROWS = 40
# More rows than this that look like totals are a kind of data.
_MOST_CANDIDATES = 20_000
_MOST_GAPS = 200
_FOOTNOTE = re.compile(
    r"[*†©¹²³_=]|--|\(?\d\)|\(?\d+ (rows?|records?)\b|(sources?|notes?|quelle|stand|fuente|nota"
    r"|footnotes?|disclaimer)\s*[:：]|(generated|exported|printed|created|downloaded|prepared) "
    r"(on|by|at|from|with)\b|page \d|end of |copyright|confidential\b|注[:：]|备注[:：]|(数据)?来源|制表",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    r"(average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio|平均值?)[.:]?",
    re.IGNORECASE,
)
# Max is also a name, so these count only below a total or an average.
_LESSER_STATISTIC = re.compile(
    r"(min|max|minimum|maximum|count|anzahl|st(d|andard)?\.? ?dev(iation)?|std|sd)[.:]?",
    re.IGNORECASE,
)
_LAST_ROWS = 6


class Screen:
    """Passes on the rows that are plainly data, and keeps account of the rest."""

    def __init__(
        self, header: Header, first_rows: Sequence[Row], may_split: bool, end: int | None
    ) -> None:
        self._header = header
        self._may_split = may_split
        sample = [row for row in first_rows if len(row.used) > 1 and not is_rule(row)] or first_rows
        sample = [row for row in sample if not is_footnote(row)] or sample
        sample = [row for row in sample if row.cells not in (own.cells for own in header.rows)]
        self.typed = typed_columns(sample)
        width = len(first_rows[0].cells) if first_rows else 0
        # The columns that nearly every row fills, and that hold no amounts.
        self.keys = [
            index
            for index in range(width)
            if self.typed.get(index) != "number"
            and sum(bool(row.cells[index]) for row in sample) * 3 >= len(sample) * 2
        ]
        self._width = max(
            len(list(filter(None, header.names))), *(len(r.used) for r in sample[:1]), 0
        )
        # In a table of statistics or of ratings, "Average" is a row like any other.
        above = [row for row in sample if not any(map(_LESSER_STATISTIC.fullmatch, row.cells))]
        self._statistics_are_data = any(
            _STATISTIC.fullmatch(c) for row in above[:-3] for c in row.cells
        )
        self._gaps_checked = 0
        self.blank, self._repeats, self._headings = Places(), Places(), Places()
        self._footer: list[Row] = []
        self._doubtful: list[Row] = []
        self.excluded: list[int] = []
        # Rows that may be totals; totals.py decides.
        self.candidates: list[Row] = []
        self.too_many_candidates = False
        # The row where another table starts, if one does.
        self.stop = end
        self.last_row = 0
        # The last few above any footer.
        self.last_rows: list[Row] = []

    def data(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        held, end = chunk_of([]), self.stop
        for chunk in chunks:
            if len(chunk) < _TAIL_ROWS:
                chunk = chunk_of(held.slice(-_TAIL_ROWS).rows() + chunk.rows())
                held = held.slice(0, -_TAIL_ROWS)
            if len(held):
                yield self._screened(held, chunk)
            if self.stop != end:
                return
            held = chunk
        if len(held):
            yield self._screened(held, None)

    def notes(self) -> Iterator[str]:
        keep = "keep_rows=True keeps such rows."
        if self._footer:
            yield f"Set aside below the table: {describe_all(self._footer)}. {keep}"
        if self._headings:
            yield f"Set aside as headings, remarks or lines among the data: {self._headings}. {keep}"
        if self._doubtful:
            yield f"Kept, though perhaps a footer rather than data: {describe_all(self._doubtful)}."
        if self._repeats:
            yield f"The header is repeated, and was set aside, in {self._repeats.as_rows()}."

    def _screened(self, chunk: Chunk, following: Chunk | None) -> Chunk:
        if (start := self._next_table(chunk, following)) is not None:
            self.stop = int(chunk.numbers[start])
            chunk, following = chunk.slice(0, start), None
        if following is None and len(chunk):
            chunk = self._without_footer(chunk)
            self.last_rows = chunk.slice(-_LAST_ROWS).rows()
        if not len(chunk):
            return chunk
        self._count_blanks(chunk)
        repeats = self._repeated_headers(chunk)
        headings = (self._lone_words(chunk) | _rules(chunk)) & ~repeats
        candidates = self._possible_totals(chunk) & ~repeats & ~headings
        self._repeats.extend(chunk.numbers[repeats].tolist(), int(repeats.sum()))
        if headings.any():
            listed = map(describe, chunk.where(headings).slice(0, 5).rows())
            self._headings.extend(listed, int(headings.sum()))
        if len(self.candidates) + candidates.sum() > _MOST_CANDIDATES:
            self.too_many_candidates = True
        if self.too_many_candidates:
            candidates[:] = False
        elif candidates.any():
            self.candidates += chunk.where(candidates).rows()
        self.excluded += chunk.numbers[repeats | headings].tolist()
        return chunk.where(~(repeats | headings | candidates))

    def _before(self, chunk: Chunk) -> int:
        return self.last_row or int(chunk.numbers[0]) - 1

    def _count_blanks(self, chunk: Chunk) -> None:
        previous = self._before(chunk)
        self.last_row = int(chunk.numbers[-1])
        if self.last_row - previous > len(chunk):
            footer = [row.number for row in self._footer if row.number < self.last_row]
            edges = np.sort(np.concatenate([[previous, *footer], chunk.numbers]))
            count = self.last_row - previous - len(edges) + 1
            gaps = np.flatnonzero(np.diff(edges) > 1)
            self.blank.extend((n for i in gaps for n in range(edges[i] + 1, edges[i + 1])), count)

    def _next_table(self, chunk: Chunk, following: Chunk | None) -> int | None:
        """Finds a blank row after which, perhaps under a title, come other names over values."""
        if not self._may_split or chunk.numbers[-1] - self._before(chunk) == len(chunk):
            return None
        gaps = np.flatnonzero(np.diff(chunk.numbers, prepend=self._before(chunk)) > 1)
        for start in gaps[: _MOST_GAPS - self._gaps_checked].tolist():
            self._gaps_checked += 1
            rows = chunk.slice(start, start + 12).rows()
            if following and len(rows) < 12:
                rows = chunk_of(rows + following.slice(0, 12).rows()).rows()
            titles = next((i for i, row in enumerate(rows[:4]) if len(row.used) > 1), None)
            if titles and is_comment(rows[0]) and self._names_a_section(rows[titles]):
                return int(start)
            if titles is None or not rows[titles + 1 :]:
                continue
            names, below = rows[titles], rows[titles + 1 :]
            ends = (i for i in range(1, len(below)) if below[i].number > below[i - 1].number + 1)
            below = below[: next(ends, None)]
            if self._is_header_again(names):
                # The same columns under a new title are another table; with none, a page break.
                if titles and not _FOOTNOTE.match(rows[titles - 1].texts[0]):
                    return int(start)
            elif self._starts_table(names, below):
                return int(start)
        return None

    def _names_a_section(self, row: Row) -> bool:
        """Says whether a row under comments is a header, though no rows may follow it."""
        over_values = [cell for index, cell in enumerate(row.cells) if index in self.typed and cell]
        words = all(kind_of(cell) == "word" and not is_qualified(cell) for cell in row.texts)
        return words and bool(over_values) and not any(map(UNKNOWN.fullmatch, over_values))

    def _starts_table(self, names: Row, below: Sequence[Row]) -> bool:
        if is_footnote(names) or all(is_qualified(cell) for cell in names.texts[1:]):
            return False
        if totals.label_of(names) and any(map(is_value, names.cells)):
            return False
        if any(_FOOTNOTE.match(c) or c.endswith(":") or UNKNOWN.fullmatch(c) for c in names.cells):
            return False
        if heads(names, below):
            # A row of this table with a word for one amount does not start another.
            unlike = sum(
                kind_of(names.cells[i]) != kind
                for i, kind in self.typed.items()
                if i < len(names.cells)
            )
            return unlike > 1 or len(self.typed) < 2 or len(names.used) != self._width
        misfit = bool(self.typed) and len(below) > 1
        return (
            misfit
            and not any(is_value(cell) for row in (names, *below) for cell in row.cells)
            and all(row.used == names.used for row in below)
        )

    def _is_header_again(self, row: Row) -> bool:
        return any(row.texts == own.texts for own in self._header.rows)

    def _without_footer(self, chunk: Chunk) -> Chunk:
        rows = chunk.slice(-_TAIL_ROWS).rows()
        # The number of the row above each.
        above = np.append(self._before(chunk), chunk.numbers)[-len(rows) - 1 :].tolist()
        # Footers are narrow. Look for where they begin within the last run of narrow rows.
        start = len(rows)
        while start and (
            self._is_narrow(rows[start - 1])
            or self._is_footnote(rows[start - 1])
            or totals.label_of(rows[start - 1])
            or self._is_statistic(rows[start - 1], _STATISTIC)
            or self._is_statistic(rows[start - 1], _LESSER_STATISTIC)
        ):
            start -= 1
        apart = summed = False
        for position in range(start, len(rows)):
            row = rows[position]
            apart |= row.number > above[position] + 1
            lone = len(row.used) == 1
            first = row.texts[0]
            if totals.label_of(row) and not lone:
                apart = apart or position > start or totals.has_plain_label(row)
                summed |= totals.has_plain_label(row)
                continue
            if self._width < 2:
                remark = is_comment(row) and first.startswith("```")
            else:
                misplaced = row.used[0] in self.typed or (apart and (lone or first.endswith(":")))
                remark = bool(_FOOTNOTE.match(first)) or is_comment(row)
                remark |= misplaced and kind_of(first) == "word"
                remark |= apart and (self._is_footnote(row) or self._goes_on_with_notes(row))
            average = self._is_statistic(row, _STATISTIC)
            summed |= average
            if remark or average or (summed and self._is_statistic(row, _LESSER_STATISTIC)):
                self._footer.append(row)
                apart = True
            elif self._width > 1 and (
                apart or (lone and self._width > 2 and len(first.split()) > 3)
            ):
                self._doubtful.append(row)
        footer = [row.number for row in self._footer]
        self.excluded += footer
        return chunk.where(~np.isin(chunk.numbers, footer))

    def _is_footnote(self, row: Row) -> bool:
        return is_footnote(row) and 1 in self.typed

    def _goes_on_with_notes(self, row: Row) -> bool:
        """What is listed under "Notes:" is no data, unless it has a figure."""
        titled = any(len(r.used) == 1 and r.texts[0].endswith((":", "：")) for r in self._footer)
        return titled and bool(self.typed) and not any(map(is_value, row.texts[1:]))

    def _is_narrow(self, row: Row) -> bool:
        count = len(row.used)
        return count == 1 or count * 2 <= self._width

    def _is_statistic(self, row: Row, label: re.Pattern[str]) -> bool:
        words = [cell for cell in row.cells if kind_of(cell) == "word"]
        others_are_numbers = all(kind_of(cell) != "date" for cell in row.cells)
        return (
            len(words) == 1
            and others_are_numbers
            and bool(label.fullmatch(words[0]))
            and row.texts[0] == words[0]
            and self._width > 1
            and not self._statistics_are_data
        )

    def _repeated_headers(self, chunk: Chunk) -> Mask:
        found = np.zeros(len(chunk), np.bool_)
        for own in self._header.rows if self._width > 1 or self.typed else ():
            same = np.ones(len(chunk), np.bool_)
            # Lengths rule out nearly every row, at little cost.
            for index in own.used:
                same &= arrays.lengths(chunk.column(index)) == len(own.cells[index].encode())
                if not same.any():
                    break
            for index in own.used:
                if same.any():
                    texts = arrays.take(chunk.column(index), np.flatnonzero(same))
                    same[same] = arrays.to_mask(
                        pc.equal(texts, arrays.strings([own.cells[index]])[0])
                    )
            found |= same
        return found

    def _lone_words(self, chunk: Chunk) -> Mask:
        """Finds rows whose only cell is a comment, or words where a number or date belongs."""
        found = np.zeros(len(chunk), np.bool_)
        if self._width < 2 or all(arrays.filled(chunk.column(i)).all() for i in (0, 1)):
            return found
        if not (lone := chunk.cell_counts() == 1).any():
            return found
        first = min([*self.typed, *self.keys], default=0)
        texts = arrays.take(chunk.column(first), np.flatnonzero(lone)).to_pylist()
        found[lone] = [
            kind_of(text) == "word" and (first in self.typed or text.startswith("# "))
            for text in texts
        ]
        return found

    def _possible_totals(self, chunk: Chunk) -> Mask:
        found = np.zeros(len(chunk), np.bool_)
        if self._width < 2 or self.too_many_candidates:
            return found
        for column in chunk.columns[: totals.LABEL_COLUMNS]:
            found[totals.labelled(column)] = True
        if self.keys and "number" in self.typed.values():
            # A total may have no label at all.
            unlabelled = np.ones(len(chunk), np.bool_)
            for index in self.keys:
                if unlabelled.any():
                    unlabelled &= ~arrays.filled(chunk.column(index))
            found |= unlabelled
        return found


def _rules(chunk: Chunk) -> Mask:
    found = np.zeros(len(chunk), np.bool_)
    for column in chunk.columns[:2]:
        data = arrays.content(column)
        strokes = (data == ord("-")) | (data == ord("="))
        if (strokes[1:] & strokes[:-1]).any():
            found |= arrays.matching(column, "^[-=+:]{2}")
        if arrays.filled(column).all():
            break  # a rule has no other kind of cell
    found[found] = [is_rule(row) for row in chunk.where(found).rows()] if found.any() else False
    return found
