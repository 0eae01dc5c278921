"""Finds the cells whose results may rest on certain functions. In doubt, a cell does.

Formualizer's own list of dependents leaves out those that go through a name or a table.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from openpyxl.formula.translate import Translator
from openpyxl.utils import range_boundaries, rows_from_range

from deckhand.deliver.formula import functions_in
from deckhand.deliver.package import MAIN, Package

_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_TOKEN = re.compile(
    rf"""
    "(?:[^"]|"")*" | \#[\w/]+[!?]? |
    (?:(?P<sheet>'(?:[^']|'')+'|[\w.]+(?::[\w.]+)?)!)?
    (?: (?P<area>{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w.(\[])
      | (?P<name>[\w.\\]+)(?P<columns>\[(?:[^][]|\[[^]]*\])*\])? ) |
    (?P<odd>[:[])""",
    re.VERBOSE | re.IGNORECASE,
)
_FAR = 1 << 21


class _Area(NamedTuple):
    sheet: int
    left: int
    top: int
    right: int
    bottom: int


class _Unsure(Exception):
    """A formula calls one of the functions, or what it refers to is known only by running it."""


def resting_on(functions: set[str], package: Package) -> set[str]:
    """Returns addresses such as Sales!B2."""
    references = _References(functions, package)
    found: dict[str, _Area] = {}
    readers: dict[_Area, dict[str, _Area]] = defaultdict(dict)
    for number, (sheet, part) in enumerate(package.sheets().items()):
        for place, formula in _formulas(package.xml(part)):
            address, cell = f"{sheet}!{place}", _area(number, place)
            try:
                for area in references.of(formula, cell):
                    readers[area][address] = cell
            except _Unsure:
                found[address] = cell
    ranges = [area for area in readers if area[1:3] != area[3:]]
    sheets, lefts, tops, rights, bottoms = np.array(ranges, np.int32).reshape(-1, 5).T.copy()
    waiting = list(found.values())
    while waiting:
        cell = waiting.pop()
        around = (sheets == cell.sheet) & (lefts <= cell.left) & (rights >= cell.left)
        around &= (tops <= cell.top) & (bottoms >= cell.top)
        sheets[around] = -1  # each range is followed once
        for area in (cell, *(ranges[index] for index in np.flatnonzero(around))):
            new = {key: value for key, value in readers.pop(area, {}).items() if key not in found}
            found |= new
            waiting += new.values()
    return set(found)


def _formulas(sheet: Any) -> Iterator[tuple[str, str]]:
    """Each cell's formula, though the file writes a shared one or an array's only once."""
    shared: dict[str, Translator] = {}
    for node in sheet.iter(MAIN + "f"):
        places, text = [node.getparent().get("r")], node.text or ""
        if node.get("t") == "shared" and text:
            shared[node.get("si")] = Translator("=" + text, places[0])
        elif node.get("t") == "shared":
            text = shared[node.get("si")].translate_formula(places[0])
        elif node.get("t") in ("array", "dataTable"):
            places = [place for row in rows_from_range(node.get("ref")) for place in row]
        yield from ((place, text) for place in places)


def _area(sheet: int, text: str) -> _Area:
    left, top, right, bottom = range_boundaries(text)
    left, right = sorted((left or 1, right or _FAR))
    top, bottom = sorted((top or 1, bottom or _FAR))
    return _Area(sheet, left, top, right, bottom)


class _References:
    def __init__(self, functions: set[str], package: Package) -> None:
        self._unsure = {name.upper() for name in functions} | {"INDIRECT", "OFFSET"}
        self._sheets = {name.upper(): number for number, name in enumerate(package.sheets())}
        # Each sheet may give a name its own meaning.
        self._names: dict[str, list[str]] = defaultdict(list)
        for node in package.xml(package.workbook).iter(MAIN + "definedName"):
            self._names[node.get("name").upper()].append(node.text or "")
        self._tables: dict[str, tuple[_Area, list[str]]] = {}
        for number, part in enumerate(package.sheets().values()):
            for table in map(package.xml, package.related(part, "table")):
                columns = [node.get("name").upper() for node in table.iter(MAIN + "tableColumn")]
                area = _area(number, table.get("ref"))
                self._tables[table.get("displayName").upper()] = area, columns

    def of(self, formula: str, cell: _Area, depth: int = 0) -> list[_Area]:
        """The depth counts the names that led here."""
        called = {name.upper() for name in functions_in(formula)}
        if called & self._unsure or depth > 10:
            raise _Unsure
        areas: list[_Area] = []
        for token in _TOKEN.finditer(formula):
            name = (token["name"] or "").upper()
            if token["area"]:
                title = (token["sheet"] or "").strip("'").replace("''", "'").upper()
                sheet = self._sheets.get(title) if title else cell.sheet
                # In a name, a reference without $ moves with the cell that uses it.
                if sheet is None or (
                    depth and re.search(r"(^|:|[A-Z])\d|(^|:)[A-Z]", token["area"])
                ):
                    raise _Unsure
                areas.append(_area(sheet, token["area"]))
                if called & {"SUMIF", "AVERAGEIF"} and formula.startswith(")", token.end()):
                    areas.append(_stretched(areas))
            elif name in self._tables:
                areas.append(self._in_table(name, (token["columns"] or "").upper(), cell))
            elif token["odd"] or token["columns"]:
                raise _Unsure
            else:
                for meaning in self._names.get(name, ()):
                    areas += self.of(meaning, cell, depth + 1)
        return areas

    def _in_table(self, name: str, wanted: str, cell: _Area) -> _Area:
        area, columns = self._tables[name]
        used = [at for at, column in enumerate(columns, area.left) if f"[{column}]" in wanted]
        if used and "'" not in wanted:  # which escapes a character in a column's name
            area = area._replace(left=min(used), right=max(used))
        return area._replace(top=cell.top, bottom=cell.top) if "#THIS ROW" in wanted else area


def _stretched(areas: list[_Area]) -> _Area:
    """SUMIF adds up a range of the size of the one that it tests, whatever size is written."""
    width = max(area.right - area.left for area in areas)
    height = max(area.bottom - area.top for area in areas)
    return areas[-1]._replace(right=areas[-1].left + width, bottom=areas[-1].top + height)
