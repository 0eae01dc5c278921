"""Reads the cells of a workbook from Excel 2003 or before."""

import io
from collections.abc import Iterator
from pathlib import Path

import xlrd

from deckhand.files.model import ReadError
from deckhand.tables.formats import BUILT_IN, number_text
from deckhand.tables.options import Options
from deckhand.tables.sheet import Merge, Sheet, SparseRow, address


def xls_sheets(path: Path, options: Options) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(
            path,
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            encoding_override=options.encoding,
        )
    except Exception as error:  # xlrd meets a damaged file with almost any exception
        raise ReadError(
            "The xls workbook is damaged or was cut short. Save or export it again."
        ) from error
    for source in book.sheets():
        sheet = Sheet(source.name, source.visibility != 0)
        sheet.hidden_columns = {index for index, info in source.colinfo_map.items() if info.hidden}
        for top, bottom, left, right in source.merged_cells:
            sheet.merges[top + 1].append(Merge(bottom, left, right - 1))
        sheet.rows = _rows(book, source, sheet, options)
        yield sheet


def _rows(
    book: xlrd.Book, source: xlrd.sheet.Sheet, sheet: Sheet, options: Options
) -> Iterator[SparseRow]:
    codes = [
        BUILT_IN.get(style.format_key)
        or getattr(book.format_map.get(style.format_key), "format_str", "")
        or ""
        for style in book.xf_list
    ]
    for index in range(source.nrows):
        cells = {}
        for column, cell in enumerate(source.row(index)):
            if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                code = codes[cell.xf_index] if cell.xf_index < len(codes) else ""
                cells[column] = number_text(
                    float(cell.value), code, bool(book.datemode), options.preserve_formatting
                )
            elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                cells[column] = "true" if cell.value else "false"
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                error = xlrd.error_text_from_code.get(cell.value, "")
                sheet.errors.add(f"{address(index + 1, column)} {error}")
            elif cell.value:
                cells[column] = cell.value
        if cells and index in source.rowinfo_map and source.rowinfo_map[index].hidden:
            sheet.hidden_rows.add(index + 1)
        yield index + 1, cells
