"""Makes a finished figure's labels readable, just before it is saved."""

import itertools
import math
import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.collections import QuadMesh
from matplotlib.text import Text

from deckhand.deliver import look

SIZE = (8, 4.8)
GRID = "#E4E4E4"
_TALLEST_INCHES = 24


def amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


class GroupedFormatter(ticker.ScalarFormatter):
    """Writes 2,500,000 where matplotlib would write 2.5 and put 1e6 in a corner."""

    def __init__(self) -> None:
        super().__init__(useOffset=False, useMathText=False)
        self.set_powerlimits((-7, 13))

    def __call__(self, x: float, pos: int | None = None) -> str:
        label = super().__call__(x, pos)
        if _shows_years(self.axis):
            return label.partition(".")[0] if float(x).is_integer() else label
        whole, point, fraction = label.removeprefix("−").partition(".")
        if not whole.isdigit():
            return label
        return f"{'−' * label.startswith('−')}{int(whole):,}{point}{fraction}"


def tidy(figure: Any) -> None:
    if language := look.cjk_language("".join(text.get_text() for text in figure.findobj(Text))):
        for text in figure.findobj(Text):
            if hasattr(text, "set_language") and not text.get_language():
                text.set_language(language)
    plots = [axes for axes in figure.axes if axes.name == "rectilinear" and axes.axison]
    for axes in plots:
        _format_numbers(axes.xaxis)
        _format_numbers(axes.yaxis)
        _aim_grid(axes)
    _space_plots(figure)
    for axes in plots:
        _fit_side_labels(axes)
        _fit_bottom_labels(axes)
    _space_plots(figure)


def _shows_years(axis: Any) -> bool:
    low, high = sorted(axis.get_data_interval())
    if not math.isfinite(low):  # an axis that is shared, or a colour bar
        low, high = sorted(axis.get_view_interval())
    return bool(low >= 1700 and high <= 2200)


def _format_numbers(axis: Any) -> None:
    if type(axis.get_major_formatter()) is not ticker.ScalarFormatter:
        return
    axis.set_major_formatter(GroupedFormatter())
    if _shows_years(axis) and type(axis.get_major_locator()) is ticker.AutoLocator:
        axis.get_major_locator().set_params(integer=True, steps=[1, 2, 5, 10])


def _aim_grid(axes: Any) -> None:
    """Our own grid runs across the bars, and is left off heat maps and second axes."""
    lines = axes.get_ygridlines()
    if not lines or not lines[0].get_visible() or lines[0].get_color() != GRID:
        return
    is_twin = axes.yaxis.get_ticks_position() == "right"
    if is_twin or axes.images or any(isinstance(part, QuadMesh) for part in axes.collections):
        axes.grid(False)
    elif any(getattr(bars, "orientation", "") == "horizontal" for bars in axes.containers):
        axes.yaxis.grid(False)
        axes.xaxis.grid(True)
    elif any(getattr(bars, "orientation", "") == "vertical" for bars in axes.containers):
        axes.xaxis.grid(False)  # pandas draws both


def _space_plots(figure: Any) -> None:
    """Keeps one plot's labels out of the next, unless the figure has a layout of its own."""
    sides = ("left", "right", "top", "bottom", "wspace", "hspace")
    is_untouched = figure.get_layout_engine() is None and all(
        getattr(figure.subplotpars, side) == matplotlib.rcParams[f"figure.subplot.{side}"]  # type: ignore[index]
        for side in sides
    )
    is_grid = len(figure.axes) > 1 and all(axes.get_subplotspec() for axes in figure.axes)
    if is_grid and vars(figure).setdefault("_deckhand_spaces", is_untouched):
        if tuple(figure.get_size_inches()) == SIZE:
            grid = figure.axes[0].get_subplotspec().get_topmost_subplotspec().get_gridspec()
            width, height = min(5 * grid.ncols, 15), min(3.4 * grid.nrows, _TALLEST_INCHES)
            figure.set_size_inches(max(SIZE[0], width), max(SIZE[1], height))
        with warnings.catch_warnings(action="ignore"):  # it warns where it has to give up
            figure.tight_layout()


def _shown(axis: Any) -> list[Any]:
    low, high = sorted(axis.get_view_interval())
    along = 0 if axis.axis_name == "x" else 1
    return [
        label
        for label in axis.get_majorticklabels()
        if label.get_text() and low <= label.get_position()[along] <= high
    ]


def _collide(axis: Any) -> bool:
    labels = _shown(axis)
    if len(labels) < 2:
        return False
    if axis.axis_name == "x" and labels[0].get_rotation() % 180:
        # Slanted labels are parallel, so it is the gap across them that counts.
        across = abs(math.sin(math.radians(labels[0].get_rotation())))
        gap = axis.axes.bbox.width / len(labels) * across
        return bool(gap < labels[0].get_size() * axis.figure.dpi / 72 * 1.1)
    padding = (3, 0) if axis.axis_name == "x" else (0, 0)
    boxes = [label.get_window_extent().padded(*padding) for label in labels]
    return any(one.overlaps(other) for one, other in itertools.pairwise(boxes))


def _fit_side_labels(axes: Any) -> None:
    """A long ranking gets a taller figure, since every name in it matters."""
    if not _collide(axes.yaxis):
        return
    labels, figure = _shown(axes.yaxis), axes.get_figure(root=True)
    needed = len(labels) * max(label.get_window_extent().height for label in labels) * 1.35
    growth = max(needed / axes.bbox.height, 1)
    figure.set_figheight(
        min(figure.get_figheight() * growth, max(_TALLEST_INCHES, figure.get_figheight()))
    )
    _thin(axes.yaxis)


def _fit_bottom_labels(axes: Any) -> None:
    axis = axes.xaxis
    labels = _shown(axis)
    if not labels:
        return
    # pandas stands every bar's label on end, however short.
    if labels[0].get_rotation() == 90 and axes.containers:
        _turn(axis, 0)
    if not _collide(axis):
        return
    if isinstance(axis.get_major_locator(), ticker.MaxNLocator):
        for bins in (6, 4, 3, 2):
            axis.get_major_locator().set_params(nbins=bins)
            if not _collide(axis):
                return
    if labels[0].get_rotation() == 0 and not _wrap(axis):
        _turn(axis, 45)
        if _collide(axis):
            _turn(axis, 90)
    if _collide(axis):
        axis.set_tick_params(labelsize=min(labels[0].get_size(), 9))
    _thin(axis)


def _turn(axis: Any, degrees: int) -> None:
    axis.set_tick_params(labelrotation=degrees)
    is_slanted = degrees == 45 and axis.get_ticks_position() != "top"
    for label in axis.get_majorticklabels():
        label.set_horizontalalignment("right" if is_slanted else "center")
        label.set_rotation_mode("anchor" if is_slanted else "default")


def _wrap(axis: Any) -> bool:
    """Tries the labels on up to three lines, and reports whether they then fit."""
    ticks = axis.get_majorticklocs()
    texts = [text.get_text() for text in axis.get_majorticklabels()]
    if not any(" " in text for text in texts):
        return False
    formatter = axis.get_major_formatter()
    for width in (18, 14, 10, 7):
        lines = [textwrap.wrap(text, width, break_long_words=False) for text in texts]
        if max(map(len, lines)) > 3:
            break
        _label(axis, ticks, ["\n".join(label) for label in lines])
        if not _collide(axis):
            return True
    axis.set_major_formatter(formatter)
    return False


def _thin(axis: Any) -> None:
    """The last resort: every second label, then every third, and so on."""
    ticks = axis.get_majorticklocs()
    texts = [text.get_text() for text in axis.get_majorticklabels()]
    step = max(2, len(ticks) // 100)
    while step <= len(ticks) and _collide(axis):
        axis.set_major_locator(ticker.FixedLocator(ticks[::step]))
        _label(axis, ticks, texts)
        step += 1 + step // 4


def _label(axis: Any, ticks: Any, texts: list[str]) -> None:
    by_tick = dict(zip(ticks, texts, strict=False))
    axis.set_major_formatter(ticker.FuncFormatter(lambda tick, _: by_tick.get(tick, "")))
