"""Streams an xlsx workbook's cells.

The libraries at hand either allocate the whole used range, which one stray cell can make vast,
or do not tell hidden rows and formulas with no stored value.
"""

import re
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from xml.etree.ElementTree import Element

from deckhand.tables.formats import BUILT_IN, number_text
from deckhand.tables.options import Options
from deckhand.tables.parts import LAST_COLUMN, THREAD_PREFACE, Parts
from deckhand.tables.rich_text import Font, Run, join_runs
from deckhand.tables.sheet import Merge, Sheet, SparseRow, address

_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_TRUE = ("1", "true")


def xlsx_sheets(path: Path, options: Options) -> Iterator[Sheet]:
    with zipfile.ZipFile(path) as archive:
        yield from _Workbook(path, Parts(archive), options).sheets()


@cache
def _column(letters: str) -> int:
    index = 0
    for letter in letters:
        index = index * 26 + ord(letter) - 64
    return index - 1


def _text(node: Element) -> str | list[Run]:
    """Returns a string, or its runs, without the pronunciation that Japanese Excel adds."""
    if len(node) == 1 and node[0].tag.endswith("}t"):
        return _unescaped(node[0].text or "")
    runs = []
    for child in node:
        if child.tag.endswith("}t"):
            runs.append(Run(_unescaped(child.text or ""), None))
        elif child.tag.endswith("}r"):
            font = child.find("{*}rPr")
            text = _unescaped(child.findtext("{*}t") or "")
            runs.append(Run(text, None if font is None else _font(font)))
    return runs


def _unescaped(text: str) -> str:
    if "_x" in text:
        return re.sub(r"_x(00[01][\dA-F]|005F)_", lambda match: chr(int(match[1], 16)), text)
    return text


def _font(node: Element) -> Font:
    strike, align = node.find("{*}strike"), node.find("{*}vertAlign")
    position = "" if align is None else align.get("val")
    return Font(
        strike is not None and strike.get("val", "1") in _TRUE,
        "raised" if position == "superscript" else "lowered" if position == "subscript" else "",
    )


def _format_codes(styles: Element) -> dict[str, str]:
    codes = BUILT_IN | {
        int(node.get("numFmtId", 0)): node.get("formatCode", "")
        for node in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    nodes = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(i): codes.get(int(node.get("numFmtId", 0)), "") for i, node in enumerate(nodes)}


def _struck_styles(styles: Element) -> set[str]:
    fonts = styles.iterfind("{*}fonts/{*}font")
    struck = {str(i) for i, node in enumerate(fonts) if _font(node).struck}
    nodes = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(i) for i, node in enumerate(nodes) if node.get("fontId") in struck}


class _Workbook:
    def __init__(self, path: Path, parts: Parts, options: Options) -> None:
        self._path, self._parts = path, parts
        self._calculate = options.calculate
        self._as_displayed = options.preserve_formatting
        main = dict(parts.links("").values()).get("officeDocument", "xl/workbook.xml")
        self._book = parts.parse(main)
        self._links = parts.links(main)
        by_kind = dict(self._links.values())
        settings = self._book.find("{*}workbookPr")
        self._epoch_1904 = settings is not None and settings.get("date1904") in _TRUE
        self._strings = self._shared_strings(by_kind.get("sharedStrings", "xl/sharedStrings.xml"))
        part = by_kind.get("styles", "xl/styles.xml")
        styles = parts.parse(part) if part in parts else Element("styleSheet")
        self._codes, self._struck_styles = _format_codes(styles), _struck_styles(styles)
        # XlsxWriter, and so pandas, stores 0 for every formula and asks Excel to calculate them.
        calculation = self._book.find("{*}calcPr")
        self._zeros_in_doubt = (
            calculation is not None and calculation.get("fullCalcOnLoad") in _TRUE
        )

    def sheets(self) -> Iterator[Sheet]:
        for node in self._book.iterfind("{*}sheets/{*}sheet"):
            link = next((value for key, value in node.items() if key.endswith("}id")), "")
            kind, part = self._links[link]
            if kind == "worksheet":
                sheet = Sheet(node.get("name", ""), node.get("state", "visible") != "visible")
                sheet.rows, sheet.epoch_1904 = self._rows(part, sheet), self._epoch_1904
                yield sheet

    def _shared_strings(self, part: str) -> list[str | list[Run]]:
        if part not in self._parts:
            return []
        return [_text(node) for node in self._parts.elements(part, "}si")]

    def _find_merges(self, part: str, sheet: Sheet) -> None:
        """They are listed after the rows, but are needed with them."""
        with self._parts.open(part) as file:
            rest = b""
            while block := file.read(1 << 20):
                whole, _, rest = (rest[-200:] + block).rpartition(b">")
                for left, top, right, bottom in _MERGE.findall(whole):
                    merge = Merge(int(bottom), _column(left.decode()), _column(right.decode()))
                    sheet.merges[int(top)].append(merge)

    def _rows(self, part: str, sheet: Sheet) -> Iterator[SparseRow]:
        self._find_merges(part, sheet)
        self._annotate(part, sheet)
        number, struck_styles = 0, self._struck_styles
        for node in self._parts.elements(part, "}row", "}col"):
            hidden = node.get("hidden") in _TRUE
            if node.tag.endswith("col"):
                last = min(int(node.get("max", 0)), LAST_COLUMN) if hidden else 0
                sheet.hidden_columns.update(range(int(node.get("min", 1)) - 1, last))
                continue
            number = int(node.get("r", number + 1))
            cells, column = {}, -1
            struck: dict[int, str] = {}
            for cell in node:
                place = cell.get("r")
                column = _column(place.rstrip("0123456789")) if place else column + 1
                if not len(cell) or not (text := self._cell(cell, sheet, number, column)):
                    continue
                if not isinstance(text, str):
                    text, old = join_runs(text, Font(cell.get("s") in struck_styles))
                    struck |= {column: old} if old else {}
                elif struck_styles and cell.get("s") in struck_styles:
                    struck[column] = text
                cells[column] = text
            if struck:
                sheet.annotations.add_struck(number, cells, struck)
            if cells and hidden:
                sheet.hidden_rows.add(number)
            yield number, cells

    def _annotate(self, part: str, sheet: Sheet) -> None:
        for text in self._parts.text_boxes(part):
            sheet.annotations.add("text box", "", text)
        for linked in self._parts.linked(part, "comments"):
            for node in self._parts.elements(linked, "}comment"):
                text = "".join(one.text or "" for one in node.iterfind(".//{*}t"))
                sheet.annotations.add("comment", node.get("ref", ""), THREAD_PREFACE.sub("", text))

    def _cell(self, cell: Element, sheet: Sheet, row: int, column: int) -> str | list[Run]:
        value, formula = None, False
        for child in cell:
            tag = child.tag[-2:]
            if tag == "}v":
                value = child.text
            elif tag == "is":
                return _text(child)
            formula |= tag == "}f"
        kind = cell.get("t", "n")
        if formula and (
            value == "0" and self._zeros_in_doubt if value else kind != "str" or len(cell) == 1
        ):
            kind, value = self._result(sheet, address(row, column), value) or (kind, "")
        if not value:
            return ""
        if kind == "n":
            code = self._codes.get(cell.get("s", "0"), "")
            if not code and len(value) > 15 and value.isdigit():
                return value  # an id with more digits than a float holds
            return number_text(float(value), code, self._epoch_1904, self._as_displayed)
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "true" if value in _TRUE else "false"
        if kind == "e":
            sheet.errors.add(f"{address(row, column)} {value}")
            return ""
        return value.removesuffix("T00:00:00") if kind == "d" else value

    def _result(self, sheet: Sheet, place: str, stored: str | None) -> tuple[str, str] | None:
        result = self._results.get(f"{sheet.name}!{place}")
        if result is None:
            (sheet.doubtful_zeros if stored else sheet.uncalculated).add(place)
        elif result[1] != stored:
            sheet.calculated.add(place)
        return result

    @cached_property
    def _results(self) -> Mapping[str, tuple[str, str]]:
        return self._calculate(self._path) if self._calculate else {}
