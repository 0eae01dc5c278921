"""Reads HTML, be it a saved page or the table that a web application calls an Excel export."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lxml.html
from lxml.html import HtmlElement

from deckhand.documents import grid, marks
from deckhand.documents.options import Options
from deckhand.files import errors, limits
from deckhand.files.decoding import Text, sample_of
from deckhand.files.model import Message, ReadError

QUICK_BYTES = 1_000_000
# Cells are far quicker to read than prose, and an export's row count matters.
QUICK_TABLE_BYTES = 8_000_000
_MAX_DEPTH = 100
_MAX_COLUMN_SPAN = 200
_UNSEEN = "//script|//style|//template|//svg|//comment()|//xml"
_DECLARES_ENCODING = re.compile(rb"(?i)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=[^>]*>")
_LEVELS: dict[str, marks.Level] = {"sup": "raised", "sub": "lowered"}
_STRIKES = ("s", "strike", "del")
_MARKED = (
    "//sup|//sub|//s|//strike|//del"
    "|//@style[contains(., 'line-through') or contains(., 'vertical-align')]/.."
)
_PLACE = "\ue000{}\ue001"


def read(path: Path, options: Options) -> grid.Document:
    size = path.stat().st_size
    if size > limits.MAX_MARKUP_BYTES:
        raise ReadError(
            "{name} is a web page over the limit of {limit}. Export its data as CSV instead.",
            name=path.name,
            limit=limits.in_units(limits.MAX_MARKUP_BYTES),
        )
    reading = grid.Document("html", table_options=options.tables)
    with path.open("rb") as file:
        data = file.read(QUICK_BYTES if options.quick else -1)
        if options.quick and data.lower().count(b"<td") > len(data) // 200:
            data += file.read(QUICK_TABLE_BYTES - len(data))
    cut = len(data) < size
    text = Text(lambda: [data], options.encoding, whole=not cut)
    # chardet follows a page's declaration of any encoding, unless the bytes contradict it.
    if not options.encoding and (declaration := _DECLARES_ENCODING.search(data, 0, 8192)):
        text.detect_encoding(declaration[0] + sample_of([data]), among=None)
    source = "".join(text.strings())
    reading.notes = text.notes
    if cut:
        reading.notes.insert(
            0,
            f"Only the first {limits.in_units(len(data))} were read, so tables may lack rows. "
            "load_file reads it all.",
        )
    elif len(re.findall("(?i)<table", source)) > len(re.findall("(?i)</table", source)):
        reading.notes.append("A table is never closed: the file may be truncated and lack rows.")
    with errors.parsing(path, Message("web page")):
        parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
        reading.text = _markdown(lxml.html.document_fromstring(source.encode(), parser), reading)
    reading.explain_marks()
    if not reading.text:
        reading.notes.append("The page has no text; scripts, which are not run, may supply it.")
    return reading


def _markdown(root: HtmlElement, reading: grid.Document) -> str:
    from markdownify import markdownify

    title = " ".join((root.findtext("head/title") or "").split())
    if classes := _struck_classes(root):
        for element in root.xpath("//*[@class]"):
            if classes.intersection(element.classes):
                element.set("style", element.get("style", "") + ";text-decoration:line-through")
    for element in root.xpath(f"{_UNSEEN}|/html/head"):
        if element.getparent() is not None:
            element.drop_tree()
    for image in list(root.iter("img")):  # its address may be megabytes of base64
        _replace(image, "span", f"[Picture: {image.get('alt')}]" if image.get("alt") else "")
    _mark(root)
    tables: list[str] = []
    for table in list(root.iter("table")):
        if _is_layout(table):
            for part in [table, *table.xpath("./*|./tr/*|./*/tr|./*/tr/*")]:
                part.tag = "div"
        else:
            caption = "".join(_text(caption) for caption in table.findall("caption"))
            tables.append(grid.paragraphs([caption, reading.add_cells(_cells(table))]))
            _replace(table, "p", _PLACE.format(len(tables) - 1))
    # Tags that are never closed nest deeper than markdownify can recurse.
    for deep in root.xpath("/*" * _MAX_DEPTH):
        _replace(deep, "div", " ".join(deep.itertext()))
    text = markdownify(
        lxml.html.tostring(root, encoding="unicode"),
        heading_style="ATX",
        bullets="-",
        escape_underscores=False,
        escape_asterisks=False,
    )
    text = re.sub(_PLACE.format(r"(\d+)"), lambda place: tables[int(place[1])], marks.tidied(text))
    text = re.sub(r"\n\s*\n", "\n\n", text).strip()
    return grid.paragraphs([f"# {title}" if title and title not in text[:500] else "", text])


def _mark(root: HtmlElement) -> None:
    """Writes into the text itself what is raised, lowered, stacked or struck out."""
    for fraction in root.xpath("//mfrac[count(*) = 2]"):
        fraction[0].tag, fraction[0].tail = "sup", "⁄"
    for power in root.xpath("//msup[count(*) = 2]|//msub[count(*) = 2]"):
        power[1].tag = power.tag[1:]
    for element in root.xpath(_MARKED):
        style = element.get("style") or ""
        shift = re.search(r"vertical-align:\s*(sup|sub)", style)
        if level := _LEVELS.get(shift[1] if shift else element.tag):
            _rewrite(element, partial(marks.shifted, level=level))
        if element.tag in _STRIKES or "line-through" in style:
            _rewrite(element, marks.struck)
        if element.tag in _STRIKES:
            element.tag = "span"  # or markdownify would mark it again


def _rewrite(element: HtmlElement, change: Callable[[str], str]) -> None:
    for part in element.iter():
        part.text = part.text and change(part.text)
        if part is not element:
            part.tail = part.tail and change(part.tail)


def _struck_classes(root: HtmlElement) -> set[str]:
    """The classes that a page's own styles strike out, as shops do for an old price."""
    rules = (
        rule.rpartition("{")
        for style in root.iter("style")
        for rule in (style.text or "").split("}")
    )
    selectors = (s for head, _, body in rules if "line-through" in body for s in head.split(","))
    return {m[1] for s in selectors if (m := re.fullmatch(r"\w*\.([\w-]+)", s.strip()))}


def _replace(element: HtmlElement, tag: str, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _is_layout(table: HtmlElement) -> bool:
    """Older pages and e-mail use tables to place things, among them the real tables."""
    return table.get("role") == "presentation" or table.find(".//table") is not None


def _cells(table: HtmlElement) -> list[grid.Cell]:
    # A footer may be written before the body.
    rows = [
        row
        for part in ("thead//tr", "tr|tbody//tr|form//tr", "tfoot//tr")
        for row in table.xpath(part)
    ]
    cells = []
    free_from: dict[int, int] = {}  # by column, the first row that no cell from above covers
    for number, row in enumerate(rows):
        column = 0
        for element in row.iter("td", "th"):
            while free_from.get(column, 0) > number:
                column += 1
            across = min(_span(element, "colspan") or 1, _MAX_COLUMN_SPAN)
            down = _span(element, "rowspan") or len(rows)
            cells.append(grid.Cell(_text(element), number, column, down, across))
            if down > 1:
                free_from.update(dict.fromkeys(range(column, column + across), number + down))
            column += across
    # A title is often told to span more columns than there are.
    width = max((cell.column + 1 for cell in cells), default=0)
    for cell in cells:
        cell.columns = min(cell.columns, width - cell.column)
    return cells


def _span(cell: HtmlElement, name: str) -> int:
    value = (cell.get(name) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else 1


def _text(cell: HtmlElement) -> str:
    if len(cell):
        for element in list(cell.iterdescendants()):
            if re.search(r"display:\s*none", element.get("style") or ""):
                element.drop_tree()  # a sort key, whose digits would join the number
            elif element.tag in ("br", "p", "div", "li"):
                element.text, element.tail = " " + (element.text or ""), " " + (element.tail or "")
        return marks.tidied(" ".join(cell.text_content().split()))
    return " ".join((cell.text or "").split())
