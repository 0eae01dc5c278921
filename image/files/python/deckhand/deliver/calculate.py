"""Prints, as JSON, the formula results on which two independent engines agree.

Either alone gets a few everyday formulas wrong, and no value is better than a wrong one.
"""

import io
import json
import math
import re
import sys
from pathlib import Path
from typing import Any

import formualizer
import ironcalc
from xlsxwriter.utility import xl_cell_to_rowcol  # openpyxl is slow to load

from deckhand.deliver.formula import functions_in
from deckhand.deliver.package import MAIN, Package
from deckhand.deliver.stored_values import formula_cells

# Both engines turn 1/3 into text with more digits than Excel's 15.
_TOO_PRECISE = re.compile(r"\d\.\d{13,}")


def calculate(path: Path) -> dict[str, Any]:
    values: dict[str, object] = {}
    errors: dict[str, object] = {}
    if doubt := _obstacle(Package(path)):
        return {"values": values, "errors": errors, "doubt": doubt}
    first = Package(io.BytesIO(formualizer.recalculate_xlsx_bytes(path.read_bytes())["bytes"]))
    second = ironcalc.load_from_xlsx(str(path))
    second.evaluate()
    positions = {sheet["name"]: n for n, sheet in enumerate(second.get_worksheets_properties())}
    for address, cell in formula_cells(first):
        sheet, _, coordinate = address.rpartition("!")
        value, (row, column) = _stored(cell), xl_cell_to_rowcol(coordinate)
        if _agree(value, second.get_cell_value(positions[sheet], row + 1, column + 1)):
            (errors if cell.get("t") == "e" else values)[address] = value
    return {"values": values, "errors": errors, "doubt": "they could not be calculated for sure"}


def _obstacle(package: Package) -> str | None:
    """Finds what would mislead both engines alike."""
    book = package.xml(package.workbook)
    for settings in book.iter(MAIN + "calcPr", MAIN + "workbookPr"):
        if (
            settings.get("iterate") in ("1", "true")
            or settings.get("date1904") in ("1", "true")
            or settings.get("fullPrecision") in ("0", "false")
        ):
            return "the workbook uses iteration, the 1904 calendar or precision as displayed"
    # Inside IFERROR, a function that neither knows would pass for a result.
    formulas = [cell.findtext(MAIN + "f") for _, cell in formula_cells(package)]
    formulas += [name.text for name in book.iter(MAIN + "definedName")]
    probe = formualizer.Workbook()
    probe.add_sheet("probe")
    for function in sorted({name for text in formulas for name in functions_in(text or "")}):
        probe.set_formula("probe", 1, 1, f"={function}()")
        result = probe.evaluate_cell("probe", 1, 1)
        if isinstance(result, dict) and result.get("kind") == "Name":
            return f"the function {function} is not known here (is it spelled right?)"
    return None


def _stored(cell: Any) -> str | float | bool | None:
    text: str | None = cell.findtext(MAIN + "v")
    kind = cell.get("t", "n")
    if kind in ("str", "e"):
        return text
    if not text or kind not in ("n", "b"):
        return None
    return text == "1" if kind == "b" else float(text)


def _agree(first: object, second: object) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-9)
    if first is None or (isinstance(first, str) and _TOO_PRECISE.search(first)):
        return False
    return type(first) is type(second) and first == second


if __name__ == "__main__":
    print(json.dumps(calculate(Path(sys.argv[1]))))
