"""Draws a deck in its template's own layouts and placeholders."""

import copy
import io
import re
from pathlib import Path
from typing import Any

from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn
from pptx.util import Pt

from deckhand.deliver import (
    look,
    markup,
    paths,
    slide_charts,
    slide_outline,
    slide_plan,
    slide_template,
    slide_text,
    templates,
)
from deckhand.deliver.chart_data import Chart
from deckhand.deliver.slide_artwork import box_of
from deckhand.deliver.slide_outline import Line, Section
from deckhand.deliver.slide_room import SPACING, Box, Room, place
from deckhand.deliver.slide_style import Placeholder, find
from deckhand.deliver.slide_template import Layout

_SMALLEST_TITLE, _SMALLEST_SUBTITLE, _LEGIBLE_TABLE = 14, 11, 10
_SPARSE = 0.3
_SAMPLE_FOOTER = re.compile(r"(?i)footer|sample|presentation title|^\s*([<\[‹].*)?$")


def save(
    document: markup.Document, path: Path, template: templates.Template | None
) -> tuple[str, list[str]]:
    """Returns what it made, and remarks on that. They name slides by number and quote nothing,
    since the gateway would take a figure in them for one that was computed."""
    writer = _Writer(slide_template.load(template))
    for number, section in enumerate(slide_outline.sections(document), 1):
        try:
            writer.add(section)
        except ValueError as error:
            raise ValueError(f"Section {number} does not fit. {error}") from None
    file = writer.deck.file
    templates.describe(file.core_properties, document.title)
    with paths.replacing(path) as draft:
        file.save(str(draft))

    made = [look.count(len(file.slides), "slide")]
    if charts := sum(shape.has_chart for slide in file.slides for shape in slide.shapes):
        made.append(look.count(charts, "editable chart"))
    if noted := sum(slide.has_notes_slide for slide in file.slides):
        made.append(f"speaker notes on {noted}")
    remarks = [
        f"{remark}: slide{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}."
        for remark, numbers in writer.remarks.items()
    ]
    return ", ".join(made), remarks


class _Writer:
    def __init__(self, deck: slide_template.Deck) -> None:
        self.deck = deck
        content = deck.content
        self.planner = slide_plan.Planner(content.body.room, content.title.room.size, deck.scale)
        self.remarks: dict[str, list[int]] = {}

    def add(self, section: Section) -> None:
        first = len(self.deck.file.slides)
        if not self._add_cover(section):
            # More exhibits than one take more slides by design.
            exhibits = sum(not isinstance(item, Line) for item in section.items)
            planned = self.planner.slides(section)
            for position, slide in enumerate(planned):
                self._add_content(slide)
                if position and len(planned) > max(exhibits, 1):
                    self._remark("Overflowed from the slide before")
        if section.notes:
            self._add_notes(self.deck.file.slides[first], section.notes)

    def _remark(self, remark: str) -> None:
        self.remarks.setdefault(remark, []).append(len(self.deck.file.slides))

    def _add_cover(self, section: Section) -> bool:
        """Adds the cover or a divider, if the section is one."""
        is_first = not len(self.deck.file.slides)
        lines = [item for item in section.items if isinstance(item, Line) and item.number is None]
        if section.tag != "h1" or lines != section.items or (lines and not is_first):
            return False
        layout = self.deck.cover if is_first else self.deck.divider
        size = _fitting(layout.body.room, lines, _SMALLEST_SUBTITLE * self.deck.scale)
        if size is None or sum(look.width(markup.plain(line.spans)) for line in lines) > 400:
            return False
        slide = self._add_slide(layout, section.title)
        if lines:
            frame = _add_placeholder(slide, layout.body).text_frame
            heading = _fitting(layout.title.room, [Line([markup.Span(section.title)])], 1)
            size = min(size, round(0.7 * (heading or size)))
            slide_text.write_lines(frame, lines, size, SPACING * size, layout.body)
            _set_text(frame, layout.body)
            if layout.body.shape is None:  # the master's colour for text may not show on a cover
                slide_text.recolour(frame, layout.title)
        return True

    def _add_content(self, planned: slide_plan.Slide) -> None:
        layout, arranged = self.deck.content, self.planner.arrange(planned)
        slide, body, box = self._add_slide(layout, planned.title), layout.body, arranged.exhibit
        has_panel = planned.exhibit is not None and body.fill is not None
        if has_panel:
            _draw_panel(slide, body)
        if planned.lines:
            shape = _add_placeholder(slide, body)
            frame = shape.text_frame
            slide_text.write_lines(frame, planned.lines, planned.size, arranged.spacing, body)
            if planned.exhibit:
                place(shape, body.around(arranged.text))
            if has_panel:
                shape.fill.background()
        match planned.exhibit:
            case markup.Table() as table:
                slide_text.draw_table(
                    slide, table, planned.table_size, box, arranged.row_heights, body
                )
                if planned.table_size < _LEGIBLE_TABLE * self.deck.scale:
                    self._remark("The table's type is tiny, so give it fewer columns or words")
            case Chart() as chart:
                slide_charts.draw(slide, chart, box, body, self.deck.scale)
            case markup.Span(text=description, picture=markup.Picture() as picture):
                _draw_picture(slide, picture, description, box)
        if arranged.filled < _SPARSE:
            self._remark("Mostly empty")
        _add_footers(slide, layout, self.deck.old_title)

    def _add_slide(self, layout: Layout, title: str) -> Any:
        slide = self.deck.file.slides.add_slide(layout.source)
        for unused in list(slide.placeholders):
            slide.shapes.element.remove(unused.element)
        if title:
            room, spans = layout.title.room, [markup.Span(title)]
            size = _fitting(room, [Line(spans)], _SMALLEST_TITLE * self.deck.scale)
            if size is None:
                raise ValueError("Its heading is too long for a slide. Shorten it")
            if size < min(0.7 * room.size, 24 * self.deck.scale):
                self._remark("The heading had to shrink, so shorten it")
            frame = _add_placeholder(slide, layout.title).text_frame
            slide_text.fill(frame.paragraphs[0], spans, size if size < room.size else None)
            _set_text(frame, layout.title)
            if layout.title.is_unreadable:
                slide_text.recolour(frame, layout.title)
        return slide

    def _add_notes(self, slide: Any, notes: list[str]) -> None:
        slide.notes_slide.notes_text_frame.text = "\n".join(notes)
        file = self.deck.file
        if not find(file.element, "p:notesMasterIdLst"):  # python-pptx leaves it out
            listing = etree.Element(qn("p:notesMasterIdLst"))
            key = file.part.relate_to(file.part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
            etree.SubElement(listing, qn("p:notesMasterId"), {qn("r:id"): key})
            find(file.element, "p:sldMasterIdLst")[0].addnext(listing)


def _fitting(room: Room, lines: list[Line], smallest: float) -> float | None:
    """The largest type, up to the template's, in which the lines fit."""
    sizes = [room.size, *range(int(room.size) - 1, int(smallest) - 1, -1)]
    # Templates make a box for one line as low as its letters, with none of the space around them.
    fitting = [size for size in sizes if room.height(lines, size) <= room.box.height + 0.4 * size]
    whole = (size for size in fitting if not room.breaks_words(lines, size))
    return next(whole, fitting[-1] if fitting else None)


def _add_placeholder(slide: Any, wanted: Placeholder) -> Any:
    if wanted.shape is not None:
        slide.shapes.clone_placeholder(wanted.shape)
        shape, own = slide.shapes[-1], wanted.shape
        # LibreOffice gives a body the title's index.
        is_misled = wanted.role == "body" and not own.placeholder_format.idx
        if is_misled or wanted.box != box_of(own):
            place(shape, wanted.box)
            shape.rotation = own.rotation
        return shape
    # One that its layout lacks takes its style from the master.
    kind, index = (
        (PP_PLACEHOLDER.TITLE, 0) if wanted.role == "title" else (PP_PLACEHOLDER.BODY, 999)
    )
    number = slide.shapes._next_shape_id
    slide.shapes.element.add_placeholder(number, wanted.role.title(), kind, "horz", "full", index)
    place(slide.shapes[-1], wanted.box)
    return slide.shapes[-1]


def _set_text(frame: Any, wanted: Placeholder) -> None:
    if wanted.anchor:
        frame._bodyPr.set("anchor", wanted.anchor)
    if wanted.align:
        for paragraph in frame._element.p_lst:
            settings = paragraph.get_or_add_pPr()
            settings.set("algn", settings.get("algn", wanted.align))


def _draw_panel(slide: Any, body: Placeholder) -> None:
    """The fill that the template's text is legible on, which an exhibit needs behind it too."""
    panel = slide.shapes.add_textbox(*map(Pt, body.box)).element
    panel.remove(panel.txBody)
    panel.spPr.replace(panel.spPr.find(qn("a:noFill")), body.fill)


def _draw_picture(slide: Any, picture: markup.Picture, description: str, box: Box) -> None:
    width, height = picture.fitted(box.width, box.height, pixel=1.5)
    left, top = box.left + (box.width - width) / 2, box.top + (box.height - height) / 2
    shape = slide.shapes.add_picture(
        io.BytesIO(picture.content), *map(Pt, (left, top, width, height))
    )
    shape.element.nvPicPr.cNvPr.set("descr", description)


def _add_footers(slide: Any, layout: Layout, old_title: str) -> None:
    """A layout's page number and footer show only on slides that have their own."""
    for shape in layout.source.placeholders:
        kind = slide_template.kind(shape)
        is_wanted = kind == "sldNum"
        if kind == "ftr" and not _SAMPLE_FOOTER.search(shape.text):
            is_wanted = shape.text.casefold().split() != old_title.casefold().split()
        # What it links to is related to the layout, and not to the slide.
        if is_wanted and not shape.element.xpath(".//@r:id | .//@r:embed"):
            footer = copy.deepcopy(shape.element)
            footer.nvSpPr.cNvPr.id = slide.shapes._next_shape_id
            slide.shapes.element.insert_element_before(footer, "p:extLst")
