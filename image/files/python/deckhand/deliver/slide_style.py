"""What text looks like in a template's placeholder, which inherits from its layout and master."""

import copy
import io
import re
from typing import Any

from lxml import etree
from PIL import Image
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import namespaces, qn

from deckhand.deliver import look
from deckhand.deliver.slide_room import Box, Room

POINT = 12700
_PREFIXES = namespaces("a", "p", "r")
# Any other font is measured as if it were as wide as Verdana.
_NARROW = re.compile(r"Calibri|Carlito|Aptos|Arial$|Helvetica|Liberation|Times|Cambria|Garamond")
_INSETS = {"lIns": 7.2, "tIns": 3.6, "rIns": 7.2, "bIns": 3.6}
_NAMED = {"white": "FFFFFF", "black": "000000"}


def find(element: Any, path: str) -> list[Any]:
    return list(etree.XPath(path, namespaces=_PREFIXES)(element))


class Theme:
    """The colours and fonts of a layout."""

    def __init__(self, layout: Any) -> None:
        master = layout.slide_master
        self._pages = (layout.element, master.element)
        self._parts = (layout.part, master.part)
        self._root = etree.fromstring(master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
        maps = find(layout.element, ".//a:overrideClrMapping") + find(master.element, "p:clrMap")
        self._names = dict(maps[0].attrib)

    def font(self, name: str) -> str:
        if role := {"+mj": "major", "+mn": "minor"}.get(name[:3]):
            return "".join(find(self._root, f".//a:{role}Font/a:latin/@typeface"))
        return name

    def rgb(self, colour: Any) -> str:
        """Of an element such as a:schemeClr, with any lightening or darkening left out."""
        if colour.tag == qn("a:schemeClr"):
            return self._named(colour.get("val"))
        value = colour.get("lastClr") or colour.get("val", "")
        return value if re.fullmatch("[0-9A-Fa-f]{6}", value) else _NAMED.get(value, "000000")

    def _named(self, name: str) -> str:
        scheme = find(self._root, f".//a:clrScheme/a:{self._names.get(name, name)}/*")
        return self.rgb(scheme[0]) if scheme else "000000"

    def accents(self) -> list[tuple[str, str]]:
        """The name and colour of each."""
        return [(f"accent{n}", self._named(f"accent{n}")) for n in range(1, 7)]

    def background(self, box: Box) -> str | None:
        """The colour behind a box, or None where a gradient or a shape is."""
        x, y = (box.left + box.width / 2) * POINT, (box.top + box.height / 2) * POINT
        covering = (
            f"p:cSld/p:spTree/*[not(*/p:nvPr/p:ph) or p:spPr/a:solidFill]/*/a:xfrm[a:off/@x < {x}"
            f" and a:off/@y < {y} and a:off/@x + a:ext/@cx > {x} and a:off/@y + a:ext/@cy > {y}]"
        )
        if any(find(page, covering) for page in self._pages):
            return None
        for page, part in zip(self._pages, self._parts, strict=True):
            for background in find(page, "p:cSld/p:bg"):
                # One with no effect on it, such as fading.
                for key in find(background, "p:bgPr/a:blipFill[a:stretch]/a:blip[not(*)]/@r:embed"):
                    return _colour_in(part.related_part(key).blob, box, part.package)
                plain = "(p:bgPr/a:solidFill | p:bgRef[@idx = 1001])/*[not(*)]"
                return next(map(self.rgb, find(background, plain)), None)
        return None


def _colour_in(picture: bytes, box: Box, package: Any) -> str | None:
    """The average of the part of a slide's background picture that lies behind a box."""
    file = package.presentation_part.presentation
    across, down = 100 * POINT / file.slide_width, 100 * POINT / file.slide_height
    try:
        with Image.open(io.BytesIO(picture)) as image:
            image.draft("RGB", (100, 100))
            small = image.convert("RGBA").resize((100, 100))
    except OSError:  # such as a drawing in EMF
        return None
    right, bottom = (box.left + box.width) * across, (box.top + box.height) * down
    behind = small.crop((box.left * across, box.top * down, right + 1, bottom + 1))
    *colour, opacity = behind.resize((1, 1), Image.Resampling.BOX).tobytes()
    return bytes(colour).hex().upper() if opacity > 200 else None


class Placeholder:
    """A layout's place for a title or for text. `shape` is None if the layout has none."""

    def __init__(self, layout: Any, shape: Any, role: str, box: Box) -> None:
        self.shape, self.role, self.box, self.theme = shape, role, box, Theme(layout)
        self.anchor = self.align = ""  # in place of the layout's
        master = layout.slide_master.element
        inherited = find(master, f".//p:sp[p:nvSpPr/p:nvPr/p:ph/@type='{role}']")
        self._shapes = ([] if shape is None else [shape.element]) + inherited[:1]
        self._styles = [style for each in self._shapes for style in find(each, ".//a:lstStyle")]
        self._styles += find(master, f"p:txStyles/p:{role}Style")
        self.insets = [
            next((int(v) / POINT for s in self._shapes for v in find(s, f".//a:bodyPr/@{name}")), d)
            for name, d in _INSETS.items()
        ]
        self._own_ink = self._first(
            "a:defRPr/a:solidFill/*", etree.Element(qn("a:schemeClr"), val="tx1")
        )
        text = self.theme.rgb(self._own_ink)
        # Where the background is not plain, only the text tells whether it is dark.
        self.ground = self.theme.background(box) or (
            "FFFFFF" if look.contrast(text, "FFFFFF") > 2 else "000000"
        )
        # As in a deck whose background was made dark, and whose text was then coloured by hand.
        self.is_unreadable = not len(self._own_ink) and look.contrast(text, self.ground) < 1.8

    def _first(self, path: str, default: Any = None, level: int = 1) -> Any:
        found = (
            value for style in self._styles for value in find(style, f"a:lvl{level}pPr/{path}")
        )
        return next(found, default)

    @property
    def font(self) -> str:
        return str(self._first("a:defRPr/a:latin/@typeface", "+mn-lt"))

    @property
    def ink(self) -> Any:
        """A new element for the colour of its text."""
        return ink_on(self.ground) if self.is_unreadable else copy.deepcopy(self._own_ink)

    @property
    def accents(self) -> list[tuple[str, str]]:
        """The theme's, with those that would not show put last."""
        return sorted(self.theme.accents(), key=lambda a: look.contrast(a[1], self.ground) < 1.8)

    def faint(self, share: float) -> bytes:
        """A colour this far from the ground towards the ink, as red, green and blue."""
        pairs = zip(*map(bytes.fromhex, (self.ground, self.theme.rgb(self.ink))), strict=True)
        return bytes(round(ground + share * (ink - ground)) for ground, ink in pairs)

    @property
    def fill(self) -> Any:
        """A new element for the fill of its box, or None."""
        kinds = "p:spPr/*[self::a:noFill or self::a:solidFill or self::a:gradFill]"
        fills = [fill for shape in self._shapes for fill in find(shape, kinds)]
        return copy.deepcopy(fills[0]) if fills and fills[0].tag != qn("a:noFill") else None

    def has_bullet(self, level: int) -> bool:
        mark = self._first("*[self::a:buNone or self::a:buChar or self::a:buBlip]", level=level)
        return mark is not None and mark.tag != qn("a:buNone")

    @property
    def room(self) -> Room:
        left, top, right, bottom = self.insets
        x, y, width, height = self.box
        size = int(self._first("a:defRPr/@sz", 3200 if self.role == "title" else 1800)) / 100
        letter = 0.52 if _NARROW.match(self.theme.font(self.font)) else 0.58
        letter *= 1.07 if self._first("a:defRPr/@b") in ("1", "true") else 1
        letter *= 1.25 if self._first("a:defRPr/@cap") == "all" else 1
        letter += max(int(self._first("a:defRPr/@spc", 0)), 0) / 100 / size
        leading = int(self._first("a:lnSpc/a:spcPct/@val", 100_000)) / 100_000
        hang = -int(self._first("@indent", 0)) / POINT
        inner = Box(x + left, y + top, width - left - right, height - top - bottom)
        return Room(inner, size, letter, leading, min(max(hang, 22), 36))

    def around(self, inner: Box) -> Box:
        """The box that leaves `inner` for text."""
        left, top, right, bottom = self.insets
        x, y, width, height = inner
        return Box(x - left, y - top, width + left + right, height + top + bottom)


def solid_fill(colour: Any, opacity: int = 100) -> Any:
    """Takes a colour's element, or its name in the theme."""
    fill = etree.Element(qn("a:solidFill"))
    fill.append(etree.Element(qn("a:schemeClr"), val=colour) if isinstance(colour, str) else colour)
    if opacity < 100:
        etree.SubElement(fill[0], qn("a:alpha"), val=f"{opacity}000")
    return fill


def ink_on(fill: str) -> Any:
    return etree.Element(qn("a:srgbClr"), val=look.ink_on(fill))


def paint(font: Any, colour: Any, name: str) -> None:
    """Colours and names a font of python-pptx, for text that is in no placeholder."""
    font._element._remove_eg_fillProperties()
    font._element.insert(0, solid_fill(colour))
    font.name = name
