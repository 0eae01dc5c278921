"""Streams an OpenDocument spreadsheet's cells, without expanding its runs of empty ones."""

import re
import zipfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from deckhand.tables.cells import STORED
from deckhand.tables.formats import clock, number_text
from deckhand.tables.options import Options
from deckhand.tables.sheet import Merge, Sheet, SparseRow, address

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "text", "style")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_LAST_COLUMN = 16_384
Events = Iterator[tuple[str, Element]]


def ods_sheets(path: Path, options: Options) -> Iterator[Sheet]:
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as file:
        hidden_styles = set()
        events = ElementTree.iterparse(file, ("start", "end"))
        for event, node in events:
            if event == "end" and node.tag == f"{_STYLE}style":
                if any(child.get(f"{_TABLE}display") == "false" for child in node):
                    hidden_styles.add(node.get(f"{_STYLE}name"))
            elif event == "start" and node.tag == f"{_TABLE}table":
                hidden = node.get(f"{_TABLE}style-name") in hidden_styles
                sheet = Sheet(node.get(f"{_TABLE}name", ""), hidden)
                sheet.rows = _rows(events, node, sheet, options)
                yield sheet
                deque(sheet.rows, 0)  # frees those of a sheet that was not wanted


def _count(node: Element, what: str) -> int:
    return int(node.get(f"{_TABLE}number-{what}", 1))


def _is_hidden(node: Element) -> bool:
    return node.get(f"{_TABLE}visibility", "visible") != "visible"


def _rows(events: Events, table: Element, sheet: Sheet, options: Options) -> Iterator[SparseRow]:
    number, columns = 1, 0
    for event, node in events:
        if node is table:
            return
        if event == "end" and node.tag == f"{_TABLE}table-column":
            first, columns = columns, min(columns + _count(node, "columns-repeated"), _LAST_COLUMN)
            sheet.hidden_columns.update(range(first, columns) if _is_hidden(node) else ())
        elif event == "end" and node.tag == f"{_TABLE}table-row":
            cells, repeats = _cells(node, number, sheet, options), _count(node, "rows-repeated")
            for repeat in range(number, number + (repeats if cells else 1)):
                if cells and _is_hidden(node):
                    sheet.hidden_rows.add(repeat)
                yield repeat, dict(cells)
            number += repeats
            node.clear()


def _cells(row: Element, number: int, sheet: Sheet, options: Options) -> dict[int, str]:
    cells: dict[int, str] = {}
    column = 0
    for node in row:
        end = min(column + _count(node, "columns-repeated"), _LAST_COLUMN)
        down, across = _count(node, "rows-spanned"), _count(node, "columns-spanned")
        if down * across > 1:
            sheet.merges[number].append(Merge(number + down - 1, column, column + across - 1))
        displayed = "\n".join(map(_text, node.iterfind(f"{_TEXT}p")))
        formula = node.get(f"{_TABLE}formula")
        if node.get(_CALC_TYPE) == "error" or (formula and re.match("#[A-Z]|Err:", displayed)):
            sheet.errors.add(f"{address(number, column)} {displayed}")
        elif text := _value(node, displayed, options):
            cells.update(dict.fromkeys(range(column, end), text))
        elif formula and not len(node):
            sheet.uncalculated.add(address(number, column))
        column = end
    return cells


def _value(node: Element, displayed: str, options: Options) -> str:
    kind = node.get(f"{_OFFICE}value-type")
    if kind in ("float", "percentage", "currency") and (stored := node.get(f"{_OFFICE}value")):
        if re.fullmatch(r"0\d\d+", displayed) or (options.preserve_formatting and displayed):
            return displayed
        number = number_text(float(stored), "", epoch_1904=False, as_displayed=False)
        unit = "%" if kind == "percentage" else node.get(f"{_OFFICE}currency")
        return f"{STORED}{number.lstrip(STORED)}{STORED}{unit}" if unit else number
    if kind == "date":
        return node.get(f"{_OFFICE}date-value", displayed).removesuffix("T00:00:00")
    if kind == "boolean":
        return node.get(f"{_OFFICE}boolean-value", displayed)
    if span := re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", node.get(f"{_OFFICE}time-value", "")):
        return clock(int(span[1]) * 3600 + int(span[2]) * 60 + float(span[3]))
    return displayed or node.get(f"{_OFFICE}string-value", "")


def _text(node: Element) -> str:
    if node.tag == f"{_TEXT}s":
        return " " * min(int(node.get(f"{_TEXT}c", 1)), 1000)
    own = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}.get(node.tag, node.text or "")
    return own + "".join(_text(child) + (child.tail or "") for child in node)
