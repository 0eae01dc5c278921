"""Reads the values in a binary Excel workbook."""

import datetime
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from deckhand.tables.cells import STORED, cell_text
from deckhand.tables.formats import clock, number_text
from deckhand.tables.options import Options
from deckhand.tables.sheet import Sheet, SparseRow

UNSEEN = (
    "Of an xlsb workbook only the values are read: error cells are null, and comments, merged "
    "cells, hidden rows, and units or leading zeros in number formats go unnoticed. For those, "
    "read a copy made by: soffice --headless --convert-to xlsx FILE"
)


def xlsb_sheets(path: Path, options: Options) -> Iterator[Sheet]:
    try:
        # Given a path, calamine would go by its extension.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for about in book.sheets_metadata:
                is_wanted = not isinstance(options.sheet, str) or options.sheet.startswith(
                    about.name
                )
                if about.typ == SheetTypeEnum.WorkSheet and is_wanted:
                    rows = _rows(book.get_sheet_by_name(about.name))
                    yield Sheet(about.name, about.visible != SheetVisibleEnum.Visible, rows)
    except (GeneratorExit, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in its Rust is no Exception
        raise ValueError(str(error)) from error


def _rows(source: CalamineSheet) -> Iterator[SparseRow]:
    if source.start is None:
        return
    # Rows come from the sheet's first, but columns from the first that is used.
    for number, row in enumerate(source.iter_rows(), 1):
        cells = enumerate(row, source.start[1])
        yield number, {column: _text(value) for column, value in cells if value != ""}


def _text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value, "", epoch_1904=False, as_displayed=False)
    if isinstance(value, datetime.timedelta):
        return STORED + clock(value.total_seconds())
    return cell_text(value)
