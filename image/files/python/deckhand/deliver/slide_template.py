"""Opens a template for slides: picks its layouts, and takes its samples out.

Layouts are known by their placeholders, since they come in any order and are named in any language.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pptx
from pptx.opc.constants import RELATIONSHIP_TYPE

from deckhand.deliver import plain_deck, templates
from deckhand.deliver.slide_artwork import Artwork, box_of
from deckhand.deliver.slide_room import Box
from deckhand.deliver.slide_style import POINT, Placeholder, find

_TITLES, _TEXTS = ("title", "ctrTitle"), ("obj", "body", "subTitle")
_FOOTERS = ("dt", "ftr", "sldNum", "hdr")


@dataclass
class Layout:
    source: Any
    title: Placeholder
    body: Placeholder


@dataclass
class Deck:
    file: Any
    cover: Layout
    divider: Layout
    content: Layout
    # That of the template's own first slide, which its footer may repeat.
    old_title: str = ""

    @property
    def scale(self) -> float:
        return float(self.file.slide_height / POINT / 540)


def load(template: templates.Template | None) -> Deck:
    if template is None:
        return _prepared(plain_deck.build())
    with template.opened() as content:
        return _prepared(pptx.Presentation(content))


def _prepared(file: Any) -> Deck:
    page = Box(0, 0, file.slide_width / POINT, file.slide_height / POINT)
    samples = [slide.slide_layout for slide in file.slides]
    offers = [
        _Offer(layout, page, samples)
        for master in file.slide_masters
        for layout in master.slide_layouts
    ]
    content = max(offers, key=_Offer.as_content)
    cover = max(offers, key=lambda offer: offer.as_cover(content))
    dividers = (
        offer
        for offer in offers
        if (offer.type == "secHead" or offer.kinds == {"ctrTitle"})
        and offer.title
        and offer.master == content.master
    )
    shown = file.slides[0].placeholders if samples[:1] == [cover.source] else []
    opening, divider = cover.cover_like(list(shown)), next(dividers, cover)
    deck = Deck(
        file, opening, opening if divider is cover else divider.layout(), content.layout(roomy=True)
    )
    if samples and (title := file.slides[0].shapes.title) is not None and title.has_text_frame:
        deck.old_title = title.text
    _remove_samples(file)
    return deck


def kind(shape: Any) -> str:
    return str(find(shape.element, "*/p:nvPr/p:ph")[0].get("type", "obj"))


def _area(shape: Any) -> float:
    return math.prod(box_of(shape)[2:])


class _Offer:
    """A layout, as a candidate for each kind of slide."""

    def __init__(self, source: Any, page: Box, samples: list[Any]) -> None:
        self.source, self.page, self.samples = source, page, samples
        self.type, self.master = source.element.get("type"), source.slide_master
        shapes = [shape for shape in source.placeholders if kind(shape) not in _FOOTERS]
        # Measures are slow to look up, since they are inherited.
        measured = [(shape, box_of(shape)) for shape in shapes]
        usable = [
            (shape, box.width * box.height)
            for shape, box in measured
            if box.width * box.height
            and box.top + box.height / 2 > 0  # a title may be hidden above the slide
            and not find(shape.element, ".//a:bodyPr[@vert != 'horz']")
        ]
        self.title = next((shape for shape, _ in usable if kind(shape) in _TITLES), None)
        texts = (offered for offered in usable if kind(offered[0]) in _TEXTS)
        self.body: Any
        self.body, area = max(texts, key=lambda offered: offered[1], default=(None, 0))
        self._body_share = area / page.width / page.height
        self._is_roomy = self._body_share > 0.25
        # Left empty, these would be holes in the slide.
        self.spare = [shape for shape in shapes if shape not in (self.title, self.body)]
        self.kinds = set(map(kind, shapes))

    @cached_property
    def _art(self) -> Artwork:
        return Artwork(self.source)

    @property
    def _clutter(self) -> float:
        is_photograph = bool(self.source.element.xpath("p:cSld/p:bg//a:blipFill"))
        return 0.2 * is_photograph + self._art.clutter(
            box_of(self.body) if self.body else self.page
        )

    def as_content(self) -> tuple[object, ...]:
        is_cover = self.type in ("title", "secHead") or "ctrTitle" in self.kinds
        is_clear = sum(map(_area, self.spare)) < 0.1 * self.page.width * self.page.height
        return (
            self.title is not None,
            not is_cover,
            is_clear,
            self._is_roomy,
            -round(self._clutter, 1),
            self.type in ("obj", "tx"),
            self.samples[1:].count(self.source),
            self.master in [sample.slide_master for sample in self.samples],
            not self.spare,
            self.type == "titleOnly",
            round(self._body_share, 1),
        )

    def as_cover(self, content: "_Offer") -> tuple[object, ...]:
        opens = self.samples[:1] == [self.source] and self is not content
        is_cover = self.type == "title" or "ctrTitle" in self.kinds
        return (
            self.title is not None,
            "pic" not in self.kinds,
            opens and (is_cover or self.master != content.master),
            is_cover,
            opens,
            self.master == content.master,
            self.type == "title",
            self is content,
        )

    def layout(self, roomy: bool = False) -> Layout:
        """Makes up a place for a title or for text, where the layout has none."""
        _, _, width, height = self.page
        title = Box(0.05 * width, 0.05 * height, 0.9 * width, 0.15 * height)
        title = box_of(self.title) if self.title else title
        top = min(title.top + title.height + 0.02 * height, 0.85 * height)
        below = Box(title.left, top, title.width, max(0.9 * height - top, 0.1 * height))
        body = self.body if self._is_roomy or not roomy else None
        if roomy and body is None:
            below = below._replace(left=0.06 * width, width=0.88 * width)
        text = box_of(body) if body else below
        if roomy:
            title = self._art.clear_heading(title, self.title.rotation if self.title else 0)
            text = self._art.between_slants(self._art.within_panel(text))
        return Layout(
            self.source,
            Placeholder(self.source, self.title, "title", title),
            Placeholder(self.source, body, "body", text),
        )

    def cover_like(self, shown: list[Any]) -> Layout:
        """Designers often set the cover's text among its artwork on their sample slide, and
        leave the layout's own places lying over it. `shown` is that slide's placeholders."""
        plain, page = self.layout(), self.page
        usable = [
            s for s in shown if s.has_text_frame and _area(s) > 0.03 * page.width * page.height
        ]
        usable = [s for s in usable if 0 <= box_of(s).top < page.height - box_of(s).height]
        titles = [shape for shape in usable if kind(shape) in _TITLES]
        texts = [shape for shape in usable if kind(shape) in _TEXTS]
        if len(titles) != 1 or self.title is None or self.title.rotation:
            return plain
        box, body = box_of(titles[0]), plain.body
        title = Placeholder(self.source, self.title, "title", self._art.between_slants(box))
        title.anchor, title.align = _setting(titles[0])
        if len(texts) == 1:
            body = Placeholder(self.source, self.body, "body", box_of(texts[0]))
            body.anchor, body.align = _setting(texts[0])
        elif box != plain.title.box:  # the subtitle follows a title that was moved
            top = box.top + 1.1 * box.height
            if top > 0.8 * page.height:
                return plain
            below = box._replace(top=top, height=0.18 * page.height)
            body = Placeholder(self.source, self.body, "body", below)
            body.anchor, body.align = "t", title.align
        return Layout(self.source, title, body)


def _setting(shape: Any) -> tuple[str, str]:
    """How a sample's text is anchored and aligned. Each is empty if it is as its layout has it."""
    anchor, align = ".//a:bodyPr/@anchor", ".//a:p[1]/a:pPr/@algn"
    return "".join(find(shape.element, anchor)), "".join(find(shape.element, align))


def _remove_samples(file: Any) -> None:
    package = file.part.package
    for listing in find(
        file.element, "p:sldIdLst/* | p:custShowLst | p:extLst/*[*[local-name()='sectionLst']]"
    ):
        listing.getparent().remove(listing)
    templates.drop_relations(package._rels, *templates.ABOUT_SAMPLES)
    templates.drop_relations(file.part.rels, "slide", *templates.ABOUT_SAMPLES)
    for master in file.slide_masters:
        for page in (master, *master.slide_layouts):  # a button on one may lead to a sample
            for link in page.element.xpath(".//a:hlinkClick[contains(@action, 'hlinksldjump')]"):
                link.getparent().remove(link)
            templates.drop_relations(page.part.rels, "slide")
    has_notes = any(r.reltype == RELATIONSHIP_TYPE.NOTES_MASTER for r in file.part.rels.values())
    if has_notes and "body" not in map(kind, file.notes_master.placeholders):
        templates.drop_relations(file.part.rels, "notesMaster")  # for one with a place for notes
        for listing in find(file.element, "p:notesMasterIdLst"):
            file.element.remove(listing)
