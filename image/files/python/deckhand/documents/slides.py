"""Reads a PowerPoint deck: each slide's text, tables, chart data, notes and comments."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from deckhand.documents import grid, office
from deckhand.documents.budget import Budget
from deckhand.documents.office import Element, Package, attribute, drawing_text, find, find_all, tag
from deckhand.documents.options import Options, spans, unread_note
from deckhand.files import errors
from deckhand.files.model import Message
from deckhand.tables.wording import counted

_TITLES = ("title", "ctrTitle")


def read(path: Path, options: Options) -> grid.Document:
    with errors.parsing(path, Message("PowerPoint deck")), ZipFile(path) as archive:
        package = Package(archive)
        main = package.main_part()
        parts = [package.target(main, id) for id in find_all(package.xml(main), "sldIdLst/sldId")]
        numbers, notes = options.selected(len(parts), "slide")
        reading = grid.Document(
            "pptx", notes=notes, extent=counted(len(parts), "slide"), table_options=options.tables
        )
        budget = Budget(options.quick)
        texts: list[str] = []
        illustrated = []
        for index, number in enumerate(numbers):
            if index and budget.is_spent():
                notes.insert(0, unread_note(numbers[index:], "slide"))
                break
            slide = _Slide(package, parts[number - 1], reading)
            texts.append(slide.markdown(number))
            illustrated += [number] if slide.has_pictures else []
    if illustrated:
        notes.append(
            f"Pictures on {spans(illustrated, 'slide')} were not read. unpack(path) extracts "
            "pictures and embedded files."
        )
    if not parts:
        notes.append("The deck has no slides.")
    reading.text = grid.paragraphs(texts)
    reading.explain_marks()
    return reading


@dataclass
class _Slide:
    package: Package
    part: str
    reading: grid.Document
    has_pictures: bool = False

    def markdown(self, number: int) -> str:
        root = self.package.xml(self.part)
        hidden = ", hidden" if root.get("show") in ("0", "false") else ""
        shapes = [text for tree in find_all(root, "cSld/spTree") for text in self._shapes(tree)]
        return grid.paragraphs([f"[Slide {number}{hidden}]", *shapes, *self._remarks()])

    def _shapes(self, group: Element) -> Iterator[str]:
        for shape in sorted(group, key=_reading_order):
            if tag(shape) in ("grpSp", "AlternateContent", "Choice"):
                yield from self._shapes(shape)
            elif tag(shape) == "sp":
                yield _shape_text(shape)
            elif (table := find(shape, ".//tbl")) is not None:
                yield self.reading.add_cells(_cells(table))
            elif tag(shape) in ("pic", "graphicFrame"):
                content = office.graphic(self.package, self.part, shape, self.reading)
                self.has_pictures |= not content
                description = attribute(find(shape, ".//cNvPr"), "descr")
                yield content or (f"[Picture: {description}]" if description else "[Picture]")

    def _remarks(self) -> Iterator[str]:
        for part in self.package.linked(self.part, "notesSlide"):
            for shape in self.package.xml(part).iter("{*}sp"):
                text = "\n".join(map(drawing_text, shape.iter("{*}p"))).strip()
                if text and attribute(find(shape, ".//ph"), "type") in ("body", ""):
                    yield f"[Speaker notes: {text}]"
        for part in self.package.linked(self.part, "comments"):
            for comment in self.package.xml(part).iter("{*}text", "{*}p"):
                if text := drawing_text(comment) or comment.text:
                    yield f"[Comment: {text}]"


def _reading_order(shape: Element) -> tuple[bool, int, int]:
    """The title, then by rows of about a centimetre. Shapes placed by the layout come early."""
    is_title = tag(shape) == "sp" and attribute(find(shape, ".//ph"), "type") in _TITLES
    place = find(shape, ".//xfrm/off")
    down, across = (int(attribute(place, axis) or 0) for axis in "yx")
    return not is_title, round(down / 360_000), across


def _shape_text(shape: Element) -> str:
    placeholder = find(shape, ".//ph")
    role = attribute(placeholder, "type")
    if role == "sldNum":
        return ""
    lines = []
    for paragraph in shape.iter("{*}p"):
        if text := drawing_text(paragraph):
            is_body = placeholder is not None and role in ("", "body", "obj")
            marks = {tag(mark) for style in find_all(paragraph, "pPr") for mark in style}
            bulleted = marks & {"buChar", "buAutoNum"} or (is_body and "buNone" not in marks)
            depth = min(int(attribute(find(paragraph, "pPr"), "lvl") or 0), 8)
            lines.append("  " * depth + "- " + text if bulleted else text)
    text = "\n".join(lines)
    return "## " + " ".join(text.split()) if text and role in _TITLES else text


def _cells(table: Element) -> Iterator[grid.Cell]:
    for number, row in enumerate(find_all(table, "tr")):
        cells = find_all(row, "tc")
        for column, cell in enumerate(cells):
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                text = "\n".join(map(drawing_text, cell.iter("{*}p"))).strip()
                across = min(int(cell.get("gridSpan") or 1), len(cells) - column)
                yield grid.Cell(text, number, column, int(cell.get("rowSpan") or 1), across)
