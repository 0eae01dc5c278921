"""Finds the tables on a workbook's sheets."""

import struct
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from deckhand.files.model import Format, ReadError, Reading, Table
from deckhand.tables import arrays, wording
from deckhand.tables.annotations import Annotation
from deckhand.tables.arrays import Numbers
from deckhand.tables.assemble import Grid, table_of_records, tables_in
from deckhand.tables.chunks import CHUNK_CELLS, Chunk, rows_of, tidy
from deckhand.tables.options import Options
from deckhand.tables.shapes import kind_of
from deckhand.tables.sheet import Merge, Sheet, SparseRow, address
from deckhand.tables.wording import Places

# A workbook's cells are held as compact text, and these limits keep that within a sandbox.
_MOST_BYTES = 700_000_000
_MOST_CELLS = 60_000_000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    ElementTree.ParseError,
    LookupError,
    ValueError,
    ArithmeticError,
    NotImplementedError,
)


@dataclass
class _Block:
    """Some rows, in just the columns that they use."""

    numbers: Numbers
    columns: dict[int, pa.Array]


def read(path: Path, format: Format, options: Options) -> Reading:
    reading = Reading(format)
    hidden: list[Table] = []
    listings: list[Table] = []
    bare: list[Sheet] = []
    for sheet, blocks, notes in _loaded(path, format, options):
        own = replace(options, epoch_1904=sheet.epoch_1904)
        tables = [t for grid in _grids(sheet, blocks, options) for t in tables_in(grid, own)]
        for position, table in enumerate(tables[1:], 2):
            table.name = f"{sheet.name} ({position})"
        if len(tables) > 1:
            notes.insert(0, f"The sheet holds {len(tables)} tables.")
        if sheet.annotations.outgrow_notes():
            listings.append(_listing(sheet))
            notes.append(
                f"All comments, text boxes and struck text are in sheet={listings[-1].name!r}."
            )
        if not tables:
            bare.append(sheet)
            reading.notes += [f"{sheet.name}: {note}" for note in notes]
            continue
        tables[0].notes[:0] = notes
        for table in tables if sheet.hidden else ():
            table.notes.insert(0, "This sheet is hidden in the workbook.")
        (hidden if sheet.hidden else reading.tables).extend(tables)
    # The first table is the one loaded by default, which a cover sheet should not be.
    reading.tables.sort(key=_is_cover)
    reading.tables += hidden + listings
    if isinstance(options.sheet, str) and options.sheet not in (t.name for t in reading.tables):
        return read(path, format, replace(options, sheet=None))  # to say what there is
    if not reading.tables:
        raise _why_empty(bare)
    return reading


def _listing(sheet: Sheet) -> Table:
    names = Annotation._fields
    as_text = Options(types=dict.fromkeys(names, "text"))
    return table_of_records(
        f"{sheet.name} annotations", names, lambda: rows_of(sheet.annotations.found), as_text
    )


def _why_empty(sheets: Sequence[Sheet]) -> ReadError:
    if any(sheet.uncalculated or sheet.doubtful_zeros for sheet in sheets):
        return ReadError(
            "The workbook seems empty, because its formulas have no stored value. Open and "
            "save it in a spreadsheet program to calculate them."
        )
    if any(sheet.errors for sheet in sheets):
        return ReadError("The workbook has no value in it, only error cells.")
    return ReadError("The workbook is empty: no sheet has a value in it.")


def _is_cover(table: Table) -> bool:
    only_remarks = [column.type for column in table.columns] == ["text"] and table.row_count < 10
    return only_remarks or not table.row_count


def _loaded(
    path: Path, format: Format, options: Options
) -> Iterator[tuple[Sheet, list[_Block], list[str]]]:
    if format == "xlsx":
        from deckhand.tables.xlsx import xlsx_sheets as sheets_of
    elif format == "xls":
        from deckhand.tables.xls import xls_sheets as sheets_of
    elif format == "xlsb":
        from deckhand.tables.xlsb import xlsb_sheets as sheets_of
    elif format == "xml2003":
        from deckhand.tables.xml2003 import xml2003_sheets as sheets_of
    else:
        from deckhand.tables.ods import ods_sheets as sheets_of

    cells = size = 0
    try:
        for sheet in sheets_of(path, options):
            # A second table on a sheet has the sheet's name and a number.
            if isinstance(options.sheet, str) and not options.sheet.startswith(sheet.name):
                continue
            filled, blocks = Places(), []
            for block in _blocks(_with_merges_filled(sheet, options, filled)):
                blocks.append(block)
                cells += len(block.numbers) * len(block.columns)
                size += sum(column.nbytes for column in block.columns.values())
                if cells > _MOST_CELLS or size > _MOST_BYTES:
                    raise ReadError(
                        "The workbook is too large to read (over {cells:,} cells or {megabytes} MB of "
                        "text). Export its sheets as CSV.",
                        cells=_MOST_CELLS,
                        megabytes=_MOST_BYTES // 10**6,
                    )
            yield sheet, blocks, list(_notes(sheet, blocks, filled))
    except _DAMAGE as error:
        raise ReadError(
            "The {format} workbook is damaged or was cut short ({cause}). Save or export it again.",
            format=format,
            cause=error,
        ) from error


def _notes(sheet: Sheet, blocks: Sequence[_Block], filled: Places) -> Iterator[str]:
    if sheet.uncalculated:
        yield f"Formulas with no stored value were read as null: {sheet.uncalculated}. Open and save the workbook in a spreadsheet program to calculate them."
    if sheet.doubtful_zeros:
        yield f"Formulas that are stored as 0, and marked as still to be calculated, were read as null: {sheet.doubtful_zeros}. Open and save the workbook in a spreadsheet program to calculate them."
    yield from sheet.annotations.notes()
    if sheet.calculated:
        yield f"Formulas with no stored value were calculated here: {sheet.calculated}."
    if sheet.errors:
        yield f"Error cells were read as null: {sheet.errors}."
    if sheet.hidden_rows:
        yield f"Hidden or filtered-out rows are included: {sheet.hidden_rows.as_rows()}."
    if columns := sorted(sheet.hidden_columns & {i for block in blocks for i in block.columns}):
        yield f"Hidden columns are included: {wording.some(list(map(wording.column_letters, columns)))}."
    if filled:
        yield f"Labels in merged cells were repeated down their rows: {filled}. fill_merged_cells=False leaves those null."


def _with_merges_filled(sheet: Sheet, options: Options, filled: Places) -> Iterator[SparseRow]:
    """Repeats a label down the rows that it spans. An amount would then be counted twice."""
    everything = options.fill_merged_cells
    active: list[tuple[Merge, str]] = []

    def fill(number: int, cells: dict[int, str]) -> SparseRow:
        for merge, text in active:
            if number <= merge.bottom:
                right = merge.right if everything else merge.left
                cells.update(dict.fromkeys(range(merge.left, right + 1), text))
        return number, cells

    last = 0
    for number, cells in sheet.rows:
        if number <= last:
            raise ValueError(f"row {number} comes after row {last}")
        if active and everything:
            end = min(number, max(merge.bottom for merge, _ in active) + 1)
            yield from (fill(skipped, {}) for skipped in range(last + 1, end))
        last = number
        if active:
            active = [(merge, text) for merge, text in active if merge.bottom >= number]
        for merge in sheet.merges.get(number, ()) if everything is not False else ():
            text = cells.get(merge.left, "")
            is_label = kind_of(text) in ("word", "date") or (
                merge.left == min(cells, default=0) and text.isdigit()
            )
            if text and (everything or (merge.bottom > number and is_label)):
                active.append((merge, text))
                if not everything:
                    filled.add(
                        f"{address(number, merge.left)}:{address(merge.bottom, merge.right)}"
                    )
        yield fill(number, cells) if cells or everything else (number, cells)
    end = max((merge.bottom for merge, _ in active), default=0) if everything else 0
    yield from (fill(skipped, {}) for skipped in range(last + 1, end + 1))


def _blocks(rows: Iterable[SparseRow]) -> Iterator[_Block]:
    held: list[SparseRow] = []
    used: set[int] = set()

    def block() -> _Block:
        columns = {i: tidy(arrays.strings([cells.get(i, "") for _, cells in held])) for i in used}
        numbers = np.array([number for number, _ in held], np.int64)
        return _Block(numbers, {i: c for i, c in columns.items() if arrays.filled(c).any()})

    for row in rows:
        if row[1]:
            held.append(row)
            used.update(row[1])
            if len(held) * len(used) >= CHUNK_CELLS:
                yield block()
                held, used = [], set()
    if held:
        yield block()


def _grids(sheet: Sheet, blocks: Sequence[_Block], options: Options) -> Iterator[Grid]:
    used = sorted({index for block in blocks for index in block.columns})
    guided = options.header is False or options.header_rows or options.keep_rows
    for columns in [used] if guided or not used else _side_by_side(blocks, used):
        yield _grid(sheet, blocks, columns)


def _grid(sheet: Sheet, blocks: Sequence[_Block], columns: Sequence[int]) -> Grid:
    def stream() -> Iterator[Chunk]:
        for block in blocks:
            blank = arrays.blanks(len(block.numbers))
            texts = [block.columns.get(index, blank) for index in columns]
            yield Chunk(block.numbers, texts, np.zeros(len(blank), np.int32)).without_blank_rows()

    spans = {
        row: [
            (bisect_left(columns, merge.left), bisect_right(columns, merge.right) - 1)
            for merge in merges
            if merge.left in columns
        ]
        for row, merges in sheet.merges.items()
    }
    return Grid(sheet.name, stream, spans, sheet_columns=columns)


def _side_by_side(blocks: Sequence[_Block], used: Sequence[int]) -> list[list[int]]:
    """Splits at empty columns, unless they only space out the columns of one table."""
    runs = wording.runs(used)
    groups = runs[:1]
    for run in runs[1:]:
        are_wide = len(run) > 1 and len(groups[-1]) > 1
        if len(groups) < 20 and are_wide and _stand_apart(blocks, groups[-1], run):
            groups.append(run)
        else:
            groups[-1] += run
    return groups


def _stand_apart(blocks: Sequence[_Block], left: list[int], right: list[int]) -> bool:
    first = next(block for block in blocks if any(index in block.columns for index in right))
    ours, theirs = (_grid(Sheet("", False), [first], side).stream() for side in (left, right))
    left_rows, right_rows = (
        [row for row in next(side).slice(0, 2000).rows() if len(row.used) > 1]
        for side in (ours, theirs)
    )
    if len(left_rows) < 2 or len(right_rows) < 2:
        return False
    labelled = kind_of(right_rows[-1].cells[0]) in ("word", "date")
    if not labelled and right_rows[0].cells[0] != left_rows[0].cells[0]:
        return False
    same_rows = [row.number for row in left_rows] == [row.number for row in right_rows]
    return not same_rows or right_rows[0].cells[0] == left_rows[0].cells[0]
