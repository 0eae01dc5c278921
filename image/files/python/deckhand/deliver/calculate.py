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
    """The file must be a copy, since it may be changed."""
    values: dict[str, object] = {}
    errors: dict[str, object] = {}
    package = Package(path)
    if _has_unusual_settings(package):
        doubt = "the workbook uses iteration, the 1904 calendar or precision as displayed"
        return {"values": values, "errors": errors, "doubt": doubt}
    doubt, unsure = "they could not be calculated for sure", set()
    if unknown := _unknown_functions(package):
        from deckhand.deliver.dependents import resting_on  # slow to load, and seldom needed

        doubt = f"the function {min(unknown)} is not known here (is it spelled right?)"
        # Through IFERROR or COUNT, its failure would pass for a result in both engines.
        unsure = resting_on(unknown, package)
        for node in _formula_nodes(package):
            if functions_in(node.text or "") & unknown:
                node.text = "0"  # or an engine may refuse the whole workbook
        package.save(path)
    first = Package(io.BytesIO(formualizer.recalculate_xlsx_bytes(path.read_bytes())["bytes"]))
    second = ironcalc.load_from_xlsx(str(path))
    second.evaluate()
    positions = {sheet["name"]: n for n, sheet in enumerate(second.get_worksheets_properties())}
    for address, cell in formula_cells(first):
        sheet, _, coordinate = address.rpartition("!")
        value, (row, column) = _stored(cell), xl_cell_to_rowcol(coordinate)
        other = second.get_cell_value(positions[sheet], row + 1, column + 1)
        if address not in unsure and _agree(value, other):
            (errors if cell.get("t") == "e" else values)[address] = value
    return {"values": values, "errors": errors, "doubt": doubt}


def _has_unusual_settings(package: Package) -> bool:
    """These would mislead both engines alike."""
    return any(
        settings.get("iterate") in ("1", "true")
        or settings.get("date1904") in ("1", "true")
        or settings.get("fullPrecision") in ("0", "false")
        for settings in package.xml(package.workbook).iter(MAIN + "calcPr", MAIN + "workbookPr")
    )


def _formula_nodes(package: Package) -> list[Any]:
    in_cells = [node for _, cell in formula_cells(package) for node in cell.iter(MAIN + "f")]
    return [*in_cells, *package.xml(package.workbook).iter(MAIN + "definedName")]


def _unknown_functions(package: Package) -> set[str]:
    probe = formualizer.Workbook()
    probe.add_sheet("probe")
    unknown = set()
    for function in {
        name for node in _formula_nodes(package) for name in functions_in(node.text or "")
    }:
        probe.set_formula("probe", 1, 1, f"={function}()")
        result = probe.evaluate_cell("probe", 1, 1)
        if isinstance(result, dict) and result.get("kind") == "Name":
            unknown.add(function)
    return unknown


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
