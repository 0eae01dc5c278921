"""Keeps track of the charts that a cell shows and saves.

Nothing here imports matplotlib until a cell has: it would double the kernel's start.
"""

import importlib
import os
import sys
import uuid
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BACKEND = "module://deckhand.backend"


class Report(TypedDict):
    """What happened to one figure: the gateway's store.Figure."""

    id: str
    shown: str
    saved: list[str]


_folder = ""
_reports: dict[str, Report] = {}
last_shown: "Figure | None" = None


class _PyplotLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        importlib.import_module("deckhand.backend")


class _PyplotFinder:
    """Loads our backend, and so the style, along with pyplot.

    Left alone, pyplot would load it after seaborn has picked its first colours, and never
    after matplotlib.use("Agg").
    """

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "matplotlib.pyplot" else None
        if spec and spec.origin:
            spec.loader = _PyplotLoader(name, spec.origin)
        return spec


def install(folder: str) -> None:
    global _folder
    _folder = os.path.join(folder, ".figures")
    os.environ["MPLBACKEND"] = BACKEND
    sys.meta_path.insert(0, _PyplotFinder())


def _report(figure: "Figure") -> Report:
    name = vars(figure).setdefault("_deckhand_id", uuid.uuid4().hex[:8])
    return _reports.setdefault(name, {"id": name, "shown": "", "saved": []})


def note_saved(figure: "Figure", path: str) -> None:
    path = os.path.abspath(path)
    if _folder and os.path.dirname(path) != _folder:
        report = _report(figure)
        report["saved"] = [*report["saved"][-4:], path]  # an animation saves thousands


def show(figure: "Figure") -> None:
    global last_shown
    if not _folder or not figure.axes:
        return  # a script run from a cell has nobody to show it to
    report = _report(figure)
    path = os.path.join(_folder, report["id"] + ".png")
    os.makedirs(_folder, exist_ok=True)
    figure.savefig(path)
    report["shown"], last_shown = path, figure


def finish_cell(succeeded: bool) -> None:
    """Shows the figures that are still open, as a notebook does. A failed cell's are half drawn."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return
    try:
        if succeeded:
            for number in pyplot.get_fignums():
                show(pyplot.figure(number))
    except Exception as error:
        print(f"A figure could not be drawn: {type(error).__name__}: {error}")
    finally:
        pyplot.close("all")


def take_report() -> list[Report]:
    reports = list(_reports.values())
    _reports.clear()
    return reports[-100:]
