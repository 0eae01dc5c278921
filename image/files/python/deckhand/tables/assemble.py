"""Makes tables of a stream of rows.

One pass counts and types every row. A table with rows that may be totals gets a second, to add
it up. The rows themselves are converted only when they are asked for.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from deckhand.files.model import Column, Table
from deckhand.tables import arrays, doubts, wording
from deckhand.tables.choose import choose_plans
from deckhand.tables.chunks import Chunk, Row, Stream, between, chunk_of, chunks_of, rows_of
from deckhand.tables.convert import Plan, convert, flags, units
from deckhand.tables.descriptions import skip_descriptions
from deckhand.tables.gaps import MISSING, SPACED, Gaps, find_gaps
from deckhand.tables.header import Header, Spans, find_header, unique_names
from deckhand.tables.options import Options
from deckhand.tables.ragged import Ragged
from deckhand.tables.screen import Screen
from deckhand.tables.sections import section_end
from deckhand.tables.survey import Survey
from deckhand.tables.totals import Totals

# Loading holds the data about three times over, and analysis copies it again.
LARGE_BYTES = 350_000_000
_HEAD_ROWS = 200
_MOST_TABLES = 50
_FEW_CELLS = 500_000
# Yields a source's rows afresh on each call.
Rows = Callable[[], Iterable[Row]]


@dataclass
class Grid:
    """Rows in which the tables have yet to be found. Blank rows are left out, but numbered."""

    name: str
    stream: Stream
    spans: Spans = field(default_factory=dict)
    delimiter: str = ""
    # For a sheet, which of its columns each of the grid's is.
    sheet_columns: Sequence[int] = ()
    # Once the stream has ended, gives the number of the last row that was written, if only as "".
    last_row: Callable[[], int] = lambda: 0


def tables_in(grid: Grid, options: Options) -> list[Table]:
    tables: list[Table] = []
    start: int | None = 1
    while start is not None:
        chunks = between(grid.stream(), start)
        head, chunks = _peek(chunks, _HEAD_ROWS + max(options.header_rows or [0]))
        if not head:
            break
        # A file that is not delimited text may have several grids, and header_rows be for another.
        named = options.header_rows
        if named and not grid.delimiter and not any(row.number in named for row in head):
            tables = tables_in(grid, replace(options, header_rows=None))
            note = "header_rows names no row with text here, so it was not used."
            tables[0].notes.insert(0, note)
            break
        guided = options.header is False or options.header_rows or options.keep_rows
        may_split = not guided and len(tables) < _MOST_TABLES
        end = section_end(head) if may_split else None
        head = [row for row in head if end is None or row.number < end]
        header = find_header(head, grid.spans, options)
        if header.rows and not guided:
            skip_descriptions(header, [row for row in head if row.number >= header.body])
        if header.assumed and (grid.delimiter or grid.sheet_columns):
            header.notes.append(
                f"Row {header.rows[0].number} was taken for the header, though nothing sets it apart from the rows below; header=False reads it as data."
            )
        screen = Screen(header, [row for row in head if row.number >= header.body], may_split, end)
        name = f"{grid.name} ({len(tables) + 1})" if tables else grid.name
        # A sheet's lone column of text is mostly prose, whose blank rows part its paragraphs.
        may_have_gaps = grid.delimiter or (grid.sheet_columns and screen.typed)
        own = header.rows + [row for row in head if row.number >= header.body]
        gaps = find_gaps(own, header.body) if may_have_gaps else None
        body = between(chunks, header.body, end)
        tables.append(_table(name, grid, header, screen, gaps, body, options))
        start = screen.stop
        if start is not None:
            tables[-1].notes.insert(
                0,
                f"This table ends before row {start}, where another begins; keep_rows=True reads on.",
            )
    return tables


def from_rows(name: str, rows: Sequence[Sequence[object]], options: Options) -> list[Table]:
    """Finds the header and the types in a grid of cells, such as a document's table."""
    chunks = [chunk.without_blank_rows() for chunk in chunks_of(rows_of(rows))]
    return tables_in(Grid(name, lambda: iter(chunks)), options)


def table_of_records(name: str, names: Sequence[str], rows: Rows, options: Options) -> Table:
    """Types rows that are all data. The names may grow in number while the rows are read."""
    columns = _Columns(names, options)
    held: list[Chunk] = []
    for chunk in chunks_of(rows()):
        columns.add(chunk)
        held = [*held, chunk] if columns.are_few() else []
    table = columns.table(name, lambda: chunks_of(rows()), range(len(names)))
    if held:
        table.notes[:0] = doubts.unnamed_totals(held, columns.amounts(), columns.names())
    return table


def _peek(chunks: Iterator[Chunk], count: int) -> tuple[list[Row], Iterator[Chunk]]:
    seen: list[Chunk] = []
    rows: list[Row] = []
    for chunk in chunks:
        seen.append(chunk)
        rows += chunk.slice(0, count - len(rows)).rows()
        if len(rows) >= count:
            break
    return chunk_of(rows).rows(), chain(seen, chunks)


def _table(
    name: str,
    grid: Grid,
    header: Header,
    screen: Screen,
    gaps: Gaps | None,
    body: Iterable[Chunk],
    options: Options,
) -> Table:
    is_first = name == grid.name
    columns = _Columns(header.names, options, grid.delimiter)
    ragged = Ragged(header)

    def with_gaps(chunks: Iterable[Chunk], excluded: Sequence[int]) -> Iterator[Chunk]:
        if not gaps:
            return iter(chunks)
        return gaps.among(chunks, excluded, lambda: 0 if screen.stop else grid.last_row())

    for chunk in with_gaps(body if options.keep_rows else screen.data(body), screen.excluded):
        columns.add(chunk)
        ragged.add(chunk)

    def rows_without(numbers: Sequence[int]) -> Stream:
        excluded = np.array(numbers, np.int64)
        return lambda: (
            chunk.where(~np.isin(chunk.numbers, excluded))
            for chunk in between(grid.stream(), header.body, screen.stop)
        )

    excluded, notes = screen.excluded, []
    aside: list[Row] = []
    if screen.too_many_candidates:
        columns.add(chunk_of(screen.candidates))
        notes.append(
            'Very many rows have no label, or one like "Total". All were kept, so check before adding them up.'
        )
    elif screen.candidates:
        held = chunk_of(screen.candidates)
        columns.widen(len(held.columns))
        totals = Totals(columns.amounts(), columns.names(), screen.keys, screen.typed)
        verdict = totals.judge(screen.candidates, rows_without(excluded + held.numbers.tolist())())
        columns.add(chunk_of(verdict.kept))
        excluded, notes = excluded + [row.number for row in verdict.aside], verdict.notes
        aside = verdict.aside

    columns.widen(len(header.names))
    written = [*header.names, *[""] * len(columns.surveys)]
    present = [i for i, survey in enumerate(columns.surveys) if survey.filled or written[i]]
    data = rows_without(excluded)
    table = columns.table(name, lambda: with_gaps(data(), excluded), present, header.units)
    chunks = list(data()) if columns.are_few() and not options.keep_rows else []
    if table.row_count and not options.keep_rows:
        notes += doubts.worked_out_rows(chunks, columns.amounts(), aside, screen.last_rows)
    if table.row_count and chunks:
        notes += doubts.unnamed_totals(chunks, columns.amounts(), columns.names())
        notes += doubts.labels_written_once(chunks, columns.surveys[0])
    table.notes = [*ragged.notes(), *notes, *table.notes, *header.notes, *screen.notes()]
    if gaps and gaps.step > 1:
        table.notes.append(SPACED)
    elif gaps and gaps.any_found:
        table.notes.append(MISSING)
    elif screen.blank and not gaps:
        table.notes.append(f"Skipped as blank: {screen.blank.as_rows()}.")
    # A table is padded to the width of any wider one in its file.
    width = len(columns.surveys) if is_first and screen.stop is None else 0
    table.notes += _empty_column_notes(grid, present, width)
    if not table.row_count:
        table.notes.insert(0, "There is a header, but no rows of data.")
    return table


def _empty_column_notes(grid: Grid, present: Sequence[int], width: int) -> Iterator[str]:
    dropped: list[object] = []
    if grid.sheet_columns and present:
        kept = {grid.sheet_columns[index] for index in present}
        dropped += [wording.column_letters(i) for i in range(min(kept), max(kept)) if i not in kept]
    elif grid.delimiter not in ("", "|"):  # bars also frame a table
        dropped += sorted({i + 1 for i in set(range(max([width, *present]))).difference(present)})
    if dropped:
        which = "column" if len(dropped) == 1 else "columns"
        yield f"Left out for having no name and no values: {which} {wording.some(dropped)}."


class _Columns:
    """The surveys of one table's columns."""

    def __init__(self, names: Sequence[str], options: Options, delimiter: str = "") -> None:
        self._written = names
        self._options = options
        self._delimiter = delimiter
        self._row_count = 0
        self._bytes = 0
        self.surveys: list[Survey] = []

    def widen(self, width: int) -> None:
        if width > len(self.surveys):
            names = unique_names([*self._written, *[""] * (width - len(self._written))])
            self.surveys += [
                Survey(n, self._options.types.get(n)) for n in names[len(self.surveys) : width]
            ]

    def add(self, chunk: Chunk) -> None:
        self.widen(len(chunk.columns))
        self._row_count += len(chunk)
        for survey, texts in zip(self.surveys, chunk.columns, strict=False):
            survey.add(texts, chunk.numbers)
            self._bytes += len(arrays.content(texts)) if survey.only_text else 0

    def are_few(self) -> bool:
        """Larger tables come from programs rather than reports, and are spared a second look."""
        return self._row_count * len(self.surveys) <= _FEW_CELLS and self._bytes <= _FEW_CELLS * 100

    def names(self) -> list[str]:
        return [survey.name for survey in self.surveys]

    def amounts(self) -> dict[int, Plan]:
        """Returns how to read the columns of numbers, by what has been added so far."""
        plans, _ = choose_plans(self.surveys, self._options, self._delimiter)
        return {i: plan for i, plan in enumerate(plans) if plan.type in ("integer", "number")}

    def table(
        self, name: str, stream: Stream, indices: Sequence[int], given_units: Sequence[str] = ()
    ) -> Table:
        self.widen(max(indices, default=-1) + 1)
        surveys = [self.surveys[index] for index in indices]
        plans, notes = choose_plans(surveys, self._options, self._delimiter)
        columns: list[Column] = []
        readers: list[tuple[int, Callable[[pa.Array], pa.Array]]] = []
        for index, survey, plan in zip(indices, surveys, plans, strict=True):
            unit = plan.unit or "".join(given_units[index : index + 1])
            columns.append(Column(survey.name, plan.type, self._row_count - plan.present, unit))
            columns[-1].values = survey.few_values() if plan.type == "text" else ()
            readers.append((index, partial(convert, plan=plan)))
            with_unit = sum(tally.count for form, tally in survey.numerals if form.unit)
            for word, filled, read in (
                (plan.unit_column, with_unit, units),
                ("flag" if plan.flagged else "", plan.flagged, partial(flags, plan=plan)),
            ):
                if word:
                    *_, label = unique_names([*(s.name for s in surveys), f"{survey.name} {word}"])
                    columns.append(Column(label, "text", self._row_count - filled))
                    readers.append((index, read))

        def batches() -> Iterator[pa.RecordBatch]:
            # A table with no rows still has types.
            for chunk in filter(len, stream()) if self._row_count else [chunk_of([])]:
                values = [read(chunk.column(index)) for index, read in readers]
                yield pa.RecordBatch.from_arrays(values, [column.name for column in columns])

        large = self._bytes + 8 * self._row_count * len(columns) > LARGE_BYTES
        notes += self._naming_notes(indices)
        return Table(name, columns, self._row_count, batches, notes, large)

    def _naming_notes(self, indices: Sequence[int]) -> Iterator[str]:
        written = [*self._written, *[""] * len(self.surveys)]
        changed = [i for i in indices if self._written and self.surveys[i].name != written[i]]
        if repeated := [self.surveys[i].name for i in changed if written[i]]:
            yield f"Repeated column names were numbered: {wording.names(repeated)}."
        if blank := [self.surveys[i].name for i in changed if not written[i]]:
            yield f"Columns with no name were given one: {wording.names(blank)}."
