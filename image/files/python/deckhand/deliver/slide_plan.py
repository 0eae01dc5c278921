"""Divides a Markdown document into slides on which everything fits. Measures are in points."""

import math
import re
from dataclasses import dataclass, field, replace

from markdown_it.tree import SyntaxTreeNode

from deckhand.deliver import look, markup
from deckhand.deliver.markup import Span, Table

WIDTH, HEIGHT = 960, 540
LEFT, TOP, ROOM_ACROSS, ROOM_DOWN = 48, 112, 864, 384
GAP = 14
INDENT = 24
CELL_PADDING = 4
BESIDE_PICTURE = 310
_SIZES = (22, 20, 18, 16)
_LEADING = 1.25
_LAST_NUMBER = 32767  # PowerPoint numbers a list from 1 to this


@dataclass
class Line:
    """A paragraph. `number` is None for prose, 0 for a bullet, or else its number in a list."""

    spans: list[Span]
    depth: int = 0
    number: int | None = None


@dataclass
class Slide:
    title: str
    is_cover: bool = False
    lines: list[Line] = field(default_factory=list)
    size: int = _SIZES[0]
    exhibit: Span | Table | None = None
    is_side_by_side: bool = False
    table_size: float = 0


def plan(document: markup.Document) -> list[Slide]:
    sections: list[tuple[str, str, list[Line | Span | Table]]] = []
    headings = [block.tag for block in document.blocks if block.type == "heading"]
    # Lower headings under a slide's own are subheadings on it; a lone # is the cover.
    lowest = max("h2", min((tag for tag in headings if tag != "h1"), default="h2"))
    for block in document.blocks:
        if block.type == "heading" and block.tag <= lowest:
            sections.append((block.tag, markup.plain(markup.spans(block)), []))
        elif block.type == "hr" and sections:
            sections.append(("", sections[-1][1], []))
        else:
            sections = sections or [("", "", [])]
            sections[-1][2].extend(_items(block, 0))

    slides: list[Slide] = []
    for tag, title, items in sections:
        lines = [item for item in items if isinstance(item, Line)]
        is_brief = len(lines) == len(items) and text_height(lines, 20, ROOM_ACROSS) < 130
        is_prose = all(line.number is None for line in lines)
        if tag == "h1" and is_brief and is_prose and (not slides or not items):
            slides.append(Slide(title, is_cover=True, lines=lines, size=20))
        elif tag or items:
            slides += _section(title, items)
    return slides


def _items(node: SyntaxTreeNode, depth: int) -> list[Line | Span | Table]:
    match node.type:
        case "table":
            return [markup.table(node)]
        case "fence" | "code_block":
            return [Line([Span(line, code=True)]) for line in node.content.splitlines()]
        case "heading":
            return [Line([replace(span, bold=True) for span in markup.spans(node)])]
        case "paragraph":
            spans = markup.spans(
                node, Span("", italic=node.parent is not None and node.parent.type == "blockquote")
            )
            words = [span for span in spans if not span.picture]
            lines = [Line(words, depth)] if markup.plain(words).strip() else []
            return [*lines, *(span for span in spans if span.picture)]
        case "bullet_list" | "ordered_list":
            items: list[Line | Span | Table] = []
            numbers = [int(entry.attrs.get("value", 0)) for entry in node.children]
            # PowerPoint can only count up by one. Other numbers are written as text.
            counted = list(range(max(numbers[0], 1), _LAST_NUMBER + 1)[: len(numbers)])
            for number, entry in zip(numbers, node.children, strict=True):
                parts = [item for child in entry.children for item in _items(child, depth + 1)]
                if parts and isinstance(parts[0], Line):
                    if node.type == "bullet_list" or numbers == counted:
                        parts[0].number = number
                    else:
                        parts[0].spans = [Span(f"{number}. "), *parts[0].spans]
                items += parts
            return items
    return [item for child in node.children for item in _items(child, depth)]


def _section(title: str, items: list[Line | Span | Table]) -> list[Slide]:
    """Gives each picture or table a slide, with the text before it. The last gets the rest too."""
    groups: list[tuple[list[Line], Span | Table | None]] = []
    lines: list[Line] = []
    for item in items:
        if isinstance(item, Line):
            lines.append(item)
        else:
            groups.append((lines, item))
            lines = []
    if groups and (not lines or _together(title, groups[-1][0] + lines, groups[-1][1])):
        groups[-1][0].extend(lines)
    else:
        groups.append((lines, None))

    slides = []
    for lines, exhibit in groups:
        if slide := _together(title, lines, exhibit):
            slides.append(slide)
            continue
        # A short lead-in stays above the start of a long table.
        is_lead_in = isinstance(exhibit, Table) and text_height(lines, 18, ROOM_ACROSS) < 90
        if lines and not is_lead_in:
            slides += _text_slides(title, lines)
        if isinstance(exhibit, Table):
            slides += _table_slides(title, lines if is_lead_in else [], exhibit)
        elif exhibit:
            slides.append(Slide(title, exhibit=exhibit))
    if len(slides) > 1:
        for number, slide in enumerate(slides, 1):
            slide.title = f"{title} ({number}/{len(slides)})"
    return slides


def _together(title: str, lines: list[Line], exhibit: Span | Table | None) -> Slide | None:
    for size in _SIZES:
        slide = Slide(title, lines=lines, size=size, exhibit=exhibit)
        height = text_height(lines, size, ROOM_ACROSS)
        if isinstance(exhibit, Table):
            slide.table_size = exhibit.type_size(ROOM_ACROSS, min(size - 2, 18), smallest=7)
            height += GAP + sum(row_heights(exhibit, slide.table_size))
        elif exhibit and (len(lines) > 1 or height > 70):
            slide.is_side_by_side = True
            height = text_height(lines, size, BESIDE_PICTURE)
        if height <= ROOM_DOWN:
            return slide
    return None


def _text_slides(title: str, lines: list[Line]) -> list[Slide]:
    if slide := _together(title, lines, None):
        return [slide]
    slides = [Slide(title, size=18)]
    for line in (piece for whole in lines for piece in _pieces(whole)):
        if slides[-1].lines and text_height([*slides[-1].lines, line], 18, ROOM_ACROSS) > ROOM_DOWN:
            slides.append(Slide(title, size=18))
        slides[-1].lines.append(line)
    return slides


def _pieces(line: Line) -> list[Line]:
    """Cuts a paragraph that is longer than a slide, between words."""
    if text_height([line], 18, ROOM_ACROSS) <= ROOM_DOWN:
        return [line]
    words = [
        replace(span, text=word)
        for span in line.spans
        for word in re.findall(r"\S{1,40} ?|\s", span.text)
    ]
    half = len(words) // 2
    return _pieces(replace(line, spans=words[:half])) + _pieces(Line(words[half:], line.depth))


def _table_slides(title: str, lines: list[Line], table: Table) -> list[Slide]:
    size = table.type_size(ROOM_ACROSS, largest=14, smallest=7)
    while size > 7 and sum(sorted(row_heights(table, size))[-2:]) > ROOM_DOWN - 90 - GAP:
        size -= 1
    heading, *heights = row_heights(table, size)
    if heading + max(heights, default=0) > ROOM_DOWN:
        raise ValueError(f"A row of the table under {title!r} is too long for a slide. Shorten it")
    widths = table.widths(ROOM_ACROSS, size)
    slides: list[Slide] = []
    part, left = Table([table.rows[0]], table.aligns, widths), 0.0
    for row, height in zip(table.rows[1:], heights, strict=True):
        if height > left:
            above = [] if slides else lines
            part = Table([table.rows[0]], table.aligns, widths)
            slides.append(Slide(title, lines=above, size=18, exhibit=part, table_size=size))
            left = ROOM_DOWN - heading - text_height(above, 18, ROOM_ACROSS) - GAP * bool(above)
        part.rows.append(row)
        left -= height
    return slides or [Slide(title, lines=lines, size=18, exhibit=part, table_size=size)]


def line_count(text: str, size: float, room: float, letter: float = 0.52) -> int:
    """Wraps as a viewer would, with letters wider than Calibri's in case it has another font."""
    fit, count = max(room / (size * letter), 1), 0
    for line in text.split("\n"):
        count, used = count + 1, 0.0
        for word in re.findall(r"[\u2e80-\ud7af]|[^\s\u2e80-\ud7af]+|\s", line):
            width = look.width(word) + 0.25 * sum(map(str.isupper, word))
            if used and used + width > fit and not word.isspace():
                count, used = count + 1, 0
            used += width
            if not word.isspace() and used > fit:
                count, used = count + math.ceil(used / fit) - 1, used % fit
    return count


def is_code(line: Line) -> bool:
    return line.number is None and all(span.code for span in line.spans)


def text_height(lines: list[Line], size: float, room: float) -> float:
    height = 0.0
    for line in lines:
        text, width = markup.plain(line.spans), room - INDENT * min(line.depth, 5)
        if is_code(line):
            height += line_count(text, size - 4, width, 0.62) * (size - 4) * _leading(text)
        else:
            height += (line_count(text, size, width) * _leading(text) + 0.45) * size
    return height


def row_heights(table: Table, size: float) -> list[float]:
    widths = table.widths(ROOM_ACROSS, size)
    return [
        2 * CELL_PADDING
        + max(
            line_count(text, size, width - size) * size * _leading(text)
            for text, width in zip(map(markup.plain, row), widths, strict=True)
        )
        for row in table.rows
    ]


def _leading(text: str) -> float:
    return 1.5 if look.cjk_language(text) else _LEADING  # CJK fonts have taller lines
