"""Keeps track of the charts and other pictures that a cell shows and saves.

Nothing here imports matplotlib until a cell has: it would double the kernel's start.
"""

import contextlib
import importlib
import os
import sys
import uuid
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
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


def restore_backend() -> None:
    """With any other, show() would show nothing, or fail for want of a screen."""
    os.environ["MPLBACKEND"] = BACKEND
    if matplotlib := sys.modules.get("matplotlib"):
        with contextlib.suppress(Exception):  # an install may have broken it, which cells will see
            matplotlib.use(BACKEND)


def _new_id() -> str:
    return uuid.uuid4().hex[:8]


def _place(name: str) -> str:
    os.makedirs(_folder, exist_ok=True)
    return os.path.join(_folder, name)


def _report(figure: "Figure") -> Report:
    name = vars(figure).setdefault("_deckhand_id", _new_id())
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
    path = _place(report["id"] + ".png")
    figure.savefig(path)
    report["shown"], last_shown = path, figure


def show_picture(png: bytes, source: str | None = None) -> None:
    """Shows a picture that is no chart. It is not sent twice if its source is sent too."""
    name = _new_id()
    path = _place(name + ".png")
    Path(path).write_bytes(png)
    _reports[name] = {"id": name, "shown": path, "saved": [source] if source else []}


def keep_page(text: str, suffix: str) -> str:
    """Saves what only a browser could draw, and returns its path within the folder."""
    path = Path(_place(_new_id() + suffix))
    path.write_text(text, encoding="utf-8")
    return str(path.relative_to(path.parent.parent))


def are_open() -> bool:
    pyplot = sys.modules.get("matplotlib.pyplot")
    try:
        return pyplot is not None and bool(pyplot.get_fignums())
    except Exception:  # the cell has broken it, which drawing will report
        return True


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
