"""Draws planned slides in PowerPoint's own layouts and placeholders."""

import copy
import datetime
import io
from pathlib import Path
from typing import Any

import pptx
from lxml import etree
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn
from pptx.util import Pt

from deckhand.deliver import look, markup, paths, slide_plan
from deckhand.deliver.slide_plan import (
    GAP,
    HEIGHT,
    INDENT,
    LEFT,
    ROOM_ACROSS,
    ROOM_DOWN,
    TOP,
    WIDTH,
)

_COVER, _CONTENT, _TITLE_ONLY = 0, 1, 5  # layouts of python-pptx's template
_TITLE_SIZE, _TITLE_HEIGHT = 28, 76
_COVER_SIZE, _COVER_HEIGHT = 44, 170


def save(document: markup.Document, path: Path) -> None:
    deck = _template()
    for planned in slide_plan.plan(document):
        _draw(deck, planned)
    properties = deck.core_properties
    properties.title = document.title[:255]
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.datetime.now(datetime.UTC)
    with paths.replacing(path) as draft:
        deck.save(str(draft))


def _place(shape: Any, *box: float) -> None:
    shape.left, shape.top, shape.width, shape.height = (Pt(measure) for measure in box)


def _template() -> Any:
    """Restyles the master, so that slides which people add later match."""
    deck: Any = pptx.Presentation()
    master, stretch = deck.slide_master, Pt(WIDTH) / deck.slide_width
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    for page in (master, *deck.slide_layouts):
        for offset in page.element.xpath(".//p:sp//a:off"):
            extent = offset.getnext()
            offset.x, extent.cx = int(offset.x * stretch), int(extent.cx * stretch)

    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    root = etree.fromstring(theme.blob)
    for name, colour in (("dk2", look.NAVY), ("accent1", look.NAVY), ("hlink", look.LINK)):
        root.find(f".//{qn('a:' + name)}")[0].set("val", colour)
    theme._blob = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)

    title, body = master.placeholders[0], master.placeholders[1]
    _place(title, LEFT, 24, ROOM_ACROSS, _TITLE_HEIGHT)
    _place(body, LEFT, TOP, ROOM_ACROSS, ROOM_DOWN)
    for frame in (title.text_frame, body.text_frame):
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        frame.auto_size = MSO_AUTO_SIZE.NONE
    (heading,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
    heading.set("algn", "l")
    heading.find(qn("a:defRPr")).attrib.update({"sz": f"{_TITLE_SIZE}00", "b": "1"})
    heading.find(".//" + qn("a:schemeClr")).set("val", "tx2")
    for depth, level in enumerate(master.element.xpath("p:txStyles/p:bodyStyle/*"), 1):
        level.attrib.update({"marL": str(Pt(INDENT * depth)), "indent": str(-Pt(INDENT))})
        level.find(qn("a:defRPr")).set("sz", "2000")

    cover = deck.slide_layouts[_COVER]
    cover.background.fill.solid()
    cover.background.fill.fore_color.theme_color = MSO_THEME_COLOR.TEXT_2
    _place(cover.placeholders[0], LEFT, 110, ROOM_ACROSS, _COVER_HEIGHT)
    _place(cover.placeholders[1], LEFT, 300, ROOM_ACROSS, 140)
    cover.placeholders[0].text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
    for shape in list(cover.placeholders)[:2]:
        styles = shape.element.find(".//" + qn("a:lstStyle"))
        styles[:] = []
        level = etree.SubElement(styles, qn("a:lvl1pPr"), marL="0", indent="0", algn="l")
        etree.SubElement(level, qn("a:buNone"))
        fill = etree.SubElement(etree.SubElement(level, qn("a:defRPr")), qn("a:solidFill"))
        etree.SubElement(fill, qn("a:schemeClr"), val="bg1")
    return deck


def _draw(deck: Any, planned: slide_plan.Slide) -> None:
    layout = deck.slide_layouts[
        _COVER if planned.is_cover else _CONTENT if planned.lines else _TITLE_ONLY
    ]
    slide = deck.slides.add_slide(layout)
    _write_title(slide.shapes.title, planned)
    left, top = float(LEFT), float(TOP)
    if planned.lines:
        body = slide.placeholders[1]
        _write_lines(body.text_frame, planned.lines, planned.size)
        if planned.is_side_by_side:
            _place(body, LEFT, TOP, slide_plan.BESIDE_PICTURE, ROOM_DOWN)
            left += slide_plan.BESIDE_PICTURE + GAP
        elif planned.exhibit:
            height = slide_plan.text_height(planned.lines, planned.size, ROOM_ACROSS)
            _place(body, LEFT, TOP, ROOM_ACROSS, height)
            top += height + GAP
    elif planned.is_cover:
        slide.shapes.element.remove(slide.placeholders[1].element)

    if isinstance(planned.exhibit, markup.Table):
        _draw_table(slide, planned.exhibit, planned.table_size, top)
    elif planned.exhibit and (picture := planned.exhibit.picture):
        across = LEFT + ROOM_ACROSS - left
        width, height = picture.fitted(across, TOP + ROOM_DOWN - top)
        box = (left + (across - width) / 2, top, width, height)
        shape = slide.shapes.add_picture(io.BytesIO(picture.content), *map(Pt, box))
        shape.element.nvPicPr.cNvPr.set("descr", planned.exhibit.text)

    for shape in layout.placeholders:
        if shape.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER and not planned.is_cover:
            number = copy.deepcopy(shape.element)
            number.nvSpPr.cNvPr.id = 1 + max(other.shape_id for other in slide.shapes)
            slide.shapes.element.append(number)


def _write_title(shape: Any, planned: slide_plan.Slide) -> None:
    size, room = (_COVER_SIZE, _COVER_HEIGHT) if planned.is_cover else (_TITLE_SIZE, _TITLE_HEIGHT)
    while slide_plan.line_count(planned.title, size, ROOM_ACROSS, 0.55) * size * 1.3 > room:
        size -= 2
        if size < 14:
            raise ValueError(f"The heading {planned.title[:40]!r}... is too long for a slide")
    _fill(shape.text_frame.paragraphs[0], [markup.Span(planned.title)], size)


def _write_lines(frame: Any, lines: list[slide_plan.Line], size: int) -> None:
    starts: dict[int, int] = {}  # by depth: a list that began on the slide before counts on
    latest: dict[int, int] = {}
    for position, line in enumerate(lines):
        paragraph = frame.add_paragraph() if position else frame.paragraphs[0]
        is_code, depth = slide_plan.is_code(line), min(line.depth, 5)
        paragraph.level = max(depth - 1, 0)
        paragraph.space_before = Pt(0 if is_code or not position else size * 0.45)
        properties = paragraph._p.get_or_add_pPr()
        if line.number is None:
            properties.attrib.update({"marL": str(Pt(INDENT * depth)), "indent": "0"})
            etree.SubElement(properties, qn("a:buNone"))
        elif line.number:
            if latest.get(depth) != line.number - 1:
                starts[depth] = line.number
            latest[depth] = line.number
            etree.SubElement(properties, qn("a:buFont"), typeface="+mj-lt")
            etree.SubElement(
                properties, qn("a:buAutoNum"), type="arabicPeriod", startAt=str(starts[depth])
            )
            hang = INDENT + size * 0.5 * (line.number > 9)
            properties.attrib.update(
                {"marL": str(Pt(INDENT * (depth - 1) + hang)), "indent": str(-Pt(hang))}
            )
        _fill(paragraph, line.spans, size - 4 if is_code else size)


def _fill(paragraph: Any, spans: list[markup.Span], size: float) -> None:
    if look.is_right_to_left(markup.plain(spans)):
        paragraph._p.get_or_add_pPr().set("rtl", "1")
        paragraph.alignment = PP_ALIGN.RIGHT
    for span in spans:
        if span.text == "\n":
            paragraph.add_line_break()
            continue
        run = paragraph.add_run()
        run.text = span.text
        run.font.size, run.font.bold, run.font.italic = (
            Pt(size),
            span.bold or None,
            span.italic or None,
        )
        if span.struck:
            run.font._element.set("strike", "sngStrike")
        if span.code:
            run.font.name = "Consolas"
        if span.link:
            run.hyperlink.address = span.link
    paragraph._p.get_or_add_endParaRPr().set("sz", str(int(size * 100)))  # sizes an empty cell


def _draw_table(slide: Any, table: markup.Table, size: float, top: float) -> None:
    widths, heights = table.widths(ROOM_ACROSS, size), slide_plan.row_heights(table, size)
    box = map(Pt, (LEFT, top, ROOM_ACROSS, sum(heights)))
    grid = slide.shapes.add_table(len(heights), len(widths), *box).table
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Pt(width)
    for position, (row, cells) in enumerate(zip(grid.rows, table.rows, strict=True)):
        row.height = Pt(heights[position])
        for cell, spans, align in zip(row.cells, cells, table.aligns, strict=True):
            cell.margin_top = cell.margin_bottom = Pt(slide_plan.CELL_PADDING)
            cell.margin_left = cell.margin_right = Pt(size / 2)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN[align.upper()]
            _fill(paragraph, spans, size)
            if position:
                cell.fill.solid()
                cell.fill.fore_color.rgb = RGBColor.from_string(
                    "FFFFFF" if position % 2 else look.TINT
                )
