"""Gives formulas the stored values that previews and readers show in place of calculating."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from deckhand.deliver.package import MAIN, Package
from deckhand.tables.wording import some

_SECONDS = 45
_BLANK_SHEET = f'<worksheet xmlns="{MAIN[1:-1]}"><sheetData/></worksheet>'.encode()
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"


def refresh(path: Path) -> list[str]:
    """Stores each value that is sure and clears the rest. Returns notes for the model."""
    package = Package(path)
    cells = dict(formula_cells(package))
    if not cells:
        return []
    with tempfile.TemporaryDirectory() as folder:
        bare = Path(folder, "bare.xlsx")
        _cells_only(Package(path)).save(bare)
        result = _calculate(bare)
    for address, cell in cells.items():
        _store(cell, result["values"].get(address))
    package.save(path)

    notes = []
    if errors := result["errors"]:
        listed = [f"{address} is {error}" for address, error in errors.items()]
        notes.append(f"Check these formulas: {some(listed)}.")
    if blank := [name for name in cells if name not in result["values"] and name not in errors]:
        notes.append(
            f"No value is stored for {some(blank)}, since {result['doubt']}. Excel calculates"
            " them on opening, but a preview shows them empty."
        )
    return notes


def formula_cells(package: Package) -> Iterator[tuple[str, Any]]:
    """Each cell that a formula fills, with an address such as Sales!B2."""
    for sheet, part in package.sheets().items():
        if b"<f>" not in package.parts[part] and b"<f " not in package.parts[part]:
            continue
        filled: set[str] = set()
        for cell in package.xml(part).iter(MAIN + "c"):
            formula = cell.find(MAIN + "f")
            if formula is not None and formula.get("t") in ("array", "dataTable"):
                from openpyxl.utils import rows_from_range  # slow to load, and seldom needed

                filled.update(*rows_from_range(formula.get("ref")))
            if formula is not None or cell.get("r") in filled:
                yield f"{sheet}!{cell.get('r')}", cell


def _cells_only(package: Package) -> Package:
    """Leaves out notes, drawings and rules, which change no value and trip the engines."""
    extras = ("drawing", "legacyDrawing", "hyperlinks", "conditionalFormatting", "extLst")
    for relation in package.relations(package.workbook):
        if relation.get("Type").endswith("/chartsheet"):  # emptied, since names count the sheets
            blank = package.add("xl/worksheets/sheet1.xml", _BLANK_SHEET, _SHEET_TYPE)
            relation.set("Type", relation.get("Type").replace("/chartsheet", "/worksheet"))
            relation.set("Target", "/" + blank)
    for part in package.sheets().values():
        etree.strip_elements(package.xml(part), *(MAIN + tag for tag in extras))
        relations = package.relations(part)
        for relation in list(relations):
            if relation.get("Type").endswith("/table"):
                relation.set("Target", relation.get("Target").replace("/xl/", "../"))
            else:
                relations.remove(relation)
    return package


def _calculate(path: Path) -> Any:
    """The engines are native code on a stranger's file, so they get a process and a deadline."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "deckhand.deliver.calculate", path],
            env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])},
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
        return json.loads(done.stdout.splitlines()[-1])
    except subprocess.TimeoutExpired:
        doubt = f"calculating took over {_SECONDS} seconds"
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        doubt = f"the workbook could not be calculated here ({cause or 'the engine stopped'})"
    return {"values": {}, "errors": {}, "doubt": doubt}


def _store(cell: Any, value: str | float | bool | None) -> None:
    cell.attrib.pop("t", None)
    for old in cell.findall(MAIN + "v") + cell.findall(MAIN + "is"):
        cell.remove(old)
    if value is None:
        return
    stored = etree.SubElement(cell, MAIN + "v")
    if isinstance(value, str):
        cell.set("t", "str")
        stored.text = value
    elif isinstance(value, bool):
        cell.set("t", "b")
        stored.text = str(int(value))
    else:
        stored.text = f"{value:.15g}"  # Excel's own precision
