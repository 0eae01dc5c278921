"""A matplotlib backend whose show() hands figures to the person."""

import functools
import os
from typing import Any

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from deckhand import figures
from deckhand.deliver import style


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        figures.show(self.canvas.figure)

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        figures.finish_cell(succeeded=True)


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager


_savefig = Figure.savefig


@functools.wraps(_savefig)
def _noted_savefig(figure: Figure, fname: Any, **options: Any) -> None:
    # plt.savefig() after plt.show() means the figure just shown, not a blank page.
    if len(figure.get_children()) == 1 and figures.last_shown is not None:
        figure = figures.last_shown
    _savefig(figure, fname, **options)
    if isinstance(fname, str | os.PathLike):
        path = os.fspath(fname)
        figures.note_saved(figure, path if os.path.exists(path) else path + ".png")


Figure.savefig = _noted_savefig  # type: ignore[method-assign,assignment]
style.apply()
