"""Where a layout's artwork lies, and how a place for text is kept clear of it."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from PIL import Image, ImageDraw

from deckhand.deliver.slide_room import Box
from deckhand.deliver.slide_style import POINT, find

# Artwork that covers this much of a place is a panel behind it.
_PANEL = 0.85
_MARGIN = 8


def box_of(shape: Any) -> Box:
    return Box(
        *((value or 0) / POINT for value in (shape.left, shape.top, shape.width, shape.height))
    )


class Artwork:
    def __init__(self, layout: Any) -> None:
        shows_master = layout.element.get("showMasterSp") not in ("0", "false")
        behind = layout.slide_master.shapes if shows_master else []
        self._shapes = list(_drawn([*behind, *layout.shapes]))
        self._boxes = list(map(box_of, self._shapes))

    def clutter(self, box: Box) -> float:
        """The share of a place that artwork is in. A panel behind all of it is none."""
        shares = (_share(box, art) for art in self._boxes)
        return sum(share for share in shares if share < _PANEL)

    def within_panel(self, box: Box) -> Box:
        """Text that is a little larger than the panel behind it would hang over its edges."""
        for art in self._boxes:
            if _PANEL <= _share(box, art) < 0.97:
                inner = Box(
                    *(edge + _MARGIN for edge in art[:2]), *(side - 2 * _MARGIN for side in art[2:])
                )
                return _common(box, inner)
        return box

    def clear_heading(self, box: Box, rotation: float) -> Box:
        """Moves a heading's place, so that it neither runs into artwork nor tilts off the slide."""
        tilt = math.sin(math.radians(rotation))
        if tilt < -0.05:
            # It turns around its middle. What is cut from its upper end moves that down.
            over = -tilt * box.width / 2 - box.top - box.height / 4
            cut = min(max(over / -tilt, 0), box.width / 2)
            # A second line would rise off the slide all the same.
            trim = box.height / 4 if cut else 0
            top = box.top - tilt * cut / 2 + trim
            return Box(box.left, top, box.width - cut, box.height - 2 * trim)
        middle = box.top + box.height / 2
        for art in self._boxes:
            right, bottom = art.left + art.width, art.top + art.height
            is_short = art.left <= box.left and right < box.left + box.width / 2
            if is_short and art.top < middle and _share(box, art) > 0.1:
                if bottom > middle:
                    right += _MARGIN
                    return box._replace(left=right, width=box.left + box.width - right)
                return box._replace(top=bottom, height=box.top + box.height - bottom)
        return box

    def between_slants(self, box: Box) -> Box:
        """Cuts off the ends of a place that a polygon's edge crosses, if most of it is left."""
        if not 0 < box.width * box.height < 1e7:
            return box
        ground = Image.new("I", (math.ceil(box.width), math.ceil(box.height)))
        for number, shape in enumerate(self._shapes, 1):
            if len(corners := _corners(shape)) > 2:
                points = [(x - box.left, y - box.top) for x, y in corners]
                ImageDraw.Draw(ground).polygon(points, number)
        columns = [
            ground.crop((x, 0, x + 1, ground.height)).getextrema() for x in range(ground.width)
        ]
        middle = columns[ground.width // 2]
        crossed = [x for x, column in enumerate(columns) if column != middle]
        left = max((x + _MARGIN for x in crossed if x < box.width / 2), default=0)
        right = min((x - _MARGIN for x in crossed if x > box.width / 2), default=box.width)
        if middle[0] != middle[1] or right - left < 0.7 * box.width:
            return box
        return box._replace(left=box.left + left, width=right - left)


def _drawn(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in shapes:
        # The members of a group that was never moved or resized have the slide's own measures.
        if find(shape.element, "p:grpSpPr/a:xfrm[a:off/@x = a:chOff/@x][a:ext/@cx = a:chExt/@cx]"):
            yield from _drawn(shape.shapes)
        elif not shape.is_placeholder:
            yield shape


def _corners(shape: Any) -> list[tuple[float, float]]:
    """Of an opaque shape that was drawn with straight lines, and neither turned nor flipped."""
    opaque = "p:spPr[a:solidFill/*[not(a:alpha)]][a:xfrm[not(@*)]]"
    straight = "a:path[@w > 0][@h > 0][not(*/a:pt[2] | a:arcTo | */a:pt[not(@x * @y >= 0)])]"
    box = box_of(shape)
    return [
        (
            box.left + box.width * float(point.get("x")) / float(path.get("w")),
            box.top + box.height * float(point.get("y")) / float(path.get("h")),
        )
        for path in find(shape.element, f"{opaque}/a:custGeom/a:pathLst/{straight}")[:1]
        for point in find(path, "*/a:pt")
    ]


def _common(one: Box, other: Box) -> Box:
    left, top = max(one.left, other.left), max(one.top, other.top)
    right = min(one.left + one.width, other.left + other.width)
    bottom = min(one.top + one.height, other.top + other.height)
    return Box(left, top, max(right - left, 0), max(bottom - top, 0))


def _share(box: Box, art: Box) -> float:
    common = _common(box, art)
    return common.width * common.height / box.width / box.height
