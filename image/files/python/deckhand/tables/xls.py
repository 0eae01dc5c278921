"""Reads the cells of a workbook from Excel 2003 or before."""

import io
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import xlrd

from deckhand.files.model import ReadError
from deckhand.tables.formats import BUILT_IN, number_text
from deckhand.tables.options import Options
from deckhand.tables.rich_text import Font, Run, join_runs
from deckhand.tables.sheet import Merge, Sheet, SparseRow, address

# The kinds of record that matter to text boxes, and the kind of object that is a comment.
_BEGIN, _END, _OBJECT, _TEXT, _CONTINUE = 0x809, 0xA, 0x5D, 0x1B6, 0x3C
_CELL_FONT = -1
_COMMENT = b"\x19\0"


def xls_sheets(path: Path, options: Options) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(
            path,
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            encoding_override=options.encoding,
            on_demand=True,  # which keeps the records, for their text boxes
        )
        with book:
            sources = [book.sheet_by_index(index) for index in range(book.nsheets)]
            boxes = [list(_text_boxes(book, index)) for index in range(book.nsheets)]
    except Exception as error:  # xlrd meets a damaged file with almost any exception
        raise ReadError(
            "The xls workbook is damaged or was cut short. Save or export it again."
        ) from error
    for source, texts in zip(sources, boxes, strict=True):
        sheet = Sheet(source.name, source.visibility != 0, epoch_1904=bool(book.datemode))
        for text in texts:
            sheet.annotations.add("text box", "", text)
        for (row, column), note in sorted(source.cell_note_map.items()):
            sheet.annotations.add("comment", address(row + 1, column), note.text)
        sheet.hidden_columns = {index for index, info in source.colinfo_map.items() if info.hidden}
        for top, bottom, left, right in source.merged_cells:
            sheet.merges[top + 1].append(Merge(bottom, left, right - 1))
        sheet.rows = _rows(book, source, sheet, options)
        yield sheet


def _text_boxes(book: xlrd.Book, index: int) -> Iterator[str]:
    """xlrd reads these, but keeps only the ones that are comments."""
    if book.biff_version < 80:
        return
    data, position = book.mem, book._sh_abs_posn[index]
    depth, wanted, text, is_comment = 0, 0, "", False
    while position + 4 <= len(data):
        code, size = struct.unpack_from("<HH", data, position)
        start, position = position + 4, position + 4 + size
        depth += (code == _BEGIN) - (code == _END)  # a chart is a sheet within the sheet
        if not depth:
            return
        if code == _OBJECT:
            is_comment = data[start + 4 : start + 6] == _COMMENT
        elif code == _TEXT and not is_comment:
            wanted, text = int.from_bytes(data[start + 10 : start + 12], "little"), ""
        elif code == _CONTINUE and len(text) < wanted:
            text += data[start + 1 : position].decode(
                "utf-16-le" if data[start] else "latin-1", "replace"
            )
            if len(text) >= wanted:
                yield text


def _rows(
    book: xlrd.Book, source: xlrd.sheet.Sheet, sheet: Sheet, options: Options
) -> Iterator[SparseRow]:
    codes = [
        BUILT_IN.get(style.format_key)
        or getattr(book.format_map.get(style.format_key), "format_str", "")
        or ""
        for style in book.xf_list
    ]
    fonts = {
        number: Font(
            bool(font.struck_out),
            "raised" if font.escapement == 1 else "lowered" if font.escapement else "",
        )
        for number, font in enumerate(book.font_list)
    }
    struck_styles = {
        i for i, style in enumerate(book.xf_list) if fonts.get(style.font_index, Font()).struck
    }
    for index in range(source.nrows):
        cells = {}
        struck: dict[int, str] = {}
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
            if (
                cell.ctype == xlrd.XL_CELL_TEXT
                and cell.value
                and (starts := source.rich_text_runlist_map.get((index, column)))
            ):
                edges = [(0, _CELL_FONT), *starts, (len(cell.value), _CELL_FONT)]
                runs = (
                    Run(cell.value[a:b], fonts.get(font)) for (a, font), (b, _) in pairwise(edges)
                )
                cells[column], old = join_runs(runs, Font(cell.xf_index in struck_styles))
                struck |= {column: old} if old else {}
            elif cell.xf_index in struck_styles and column in cells:
                struck[column] = cells[column]
        if struck:
            sheet.annotations.add_struck(index + 1, cells, struck)
        if cells and index in source.rowinfo_map and source.rowinfo_map[index].hidden:
            sheet.hidden_rows.add(index + 1)
        yield index + 1, cells
