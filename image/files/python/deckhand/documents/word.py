"""Reads a Word document in its own order, with all that lies outside the main text."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from deckhand.documents import equations, grid, marks, office
from deckhand.documents.budget import Budget
from deckhand.documents.office import Element, Package, attribute, find, find_all, tag
from deckhand.documents.options import Options
from deckhand.documents.word_styles import Styles
from deckhand.files import errors
from deckhand.files.model import Message
from deckhand.tables.wording import counted

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REFERENCES = {"footnote": "[^{}]", "endnote": "[^end{}]", "comment": "[^comment{}]"}
_MAX_COLUMNS = 63  # Word's own limit


def read(path: Path, options: Options) -> grid.Document:
    with errors.parsing(path, Message("Word document")), ZipFile(path) as archive:
        return _Walker(Package(archive), options).read(Budget(options.quick))


class _Walker:
    def __init__(self, package: Package, options: Options) -> None:
        self._package = package
        self._main = self._part = package.main_part()
        self._styles = Styles(package, self._main)
        self._reading = grid.Document("docx", table_options=options.tables)
        self._seen: Counter[str] = Counter()

    def read(self, budget: Budget) -> grid.Document:
        blocks: list[str] = []
        body = list(_children(self._package.xml(self._main), "p", "tbl", "altChunk"))
        for done, element in enumerate(body):
            if done and budget.is_spent():
                self._reading.notes.append(
                    f"Only the first {done:,} of {len(body):,} paragraphs and tables were read. "
                    "load_file reads them all."
                )
                break
            blocks.append(self._block(element))
        text = grid.paragraphs([*self._margins("header"), *blocks, *self._margins("footer")])
        self._reading.text = grid.paragraphs([text, *self._annotations()])
        self._reading.extent = counted(
            len(re.findall(r"[\u3400-\u9fff]|\w[^\s\u3400-\u9fff]*", text)), "word"
        )
        self._reading.notes += self._notes()
        self._reading.explain_marks()
        return self._reading

    def _margins(self, kind: str) -> list[str]:
        texts = []
        for part in self._package.linked(self._main, kind):
            self._part = part
            texts.append(self._flat(self._package.xml(part)))
        return [f"[Page {kind}: {text}]" for text in dict.fromkeys(texts) if text]

    def _annotations(self) -> Iterator[str]:
        for kind, mark in _REFERENCES.items():
            for part in self._package.linked(self._main, kind + "s"):
                self._part = part
                for note in find_all(self._package.xml(part), kind):
                    if text := self._flat(note):
                        self._seen[kind] += 1
                        author = attribute(note, "author")
                        label = mark.format(attribute(note, "id"))
                        yield f"{label}: {author + ': ' if author else ''}{text}"

    def _notes(self) -> Iterator[str]:
        seen = self._seen
        if seen["inserted"] or seen["deleted"]:
            yield (
                f"It has tracked changes: {counted(seen['inserted'], 'insertion')} and "
                f"{counted(seen['deleted'], 'deletion')}. The text marks them {{++so++}} and "
                "{--so--}; tables are read as if they were accepted."
            )
        if seen["comment"]:
            yield f"It has {counted(seen['comment'], 'comment')}, given after the text."
        if seen["picture"]:
            yield (
                f"Not read: {counted(seen['picture'], 'picture')}. "
                "unpack(path) extracts pictures and embedded files."
            )
        if seen["altChunk"]:
            yield "Not read: content embedded in another format. unpack(path) extracts it."
        if not self._reading.text:
            yield "The document has no text."

    def _block(self, element: Element) -> str:
        if tag(element) == "altChunk":
            self._seen["altChunk"] += 1
            return ""
        if tag(element) == "p":
            text = self._inline(element, marked=True).strip()
            prefix = self._styles.prefix(element)
            return prefix + text if text else ""
        if find(element, "tr/tc/tbl") is not None:  # a frame that lays out the real tables
            cells = [cell for row in _children(element, "tr") for cell in _children(row, "tc")]
            return grid.paragraphs(self._block(b) for c in cells for b in _children(c, "p", "tbl"))
        return self._reading.add_cells(self._cells(element))

    def _cells(self, table: Element) -> list[grid.Cell]:
        cells = []
        above: dict[int, grid.Cell] = {}
        rows = list(_children(table, "tr"))
        kept = [row for row in rows if find(row, "trPr/del") is None]
        self._seen["deleted"] += len(rows) - len(kept)
        for number, row in enumerate(kept):
            column = min(int(attribute(find(row, "trPr/gridBefore")) or 0), _MAX_COLUMNS)
            for element in _children(row, "tc"):
                across = min(int(attribute(find(element, "tcPr/gridSpan")) or 1), _MAX_COLUMNS)
                merge = find(element, "tcPr/vMerge")
                if merge is not None and attribute(merge) != "restart" and column in above:
                    above[column].rows += 1
                else:
                    above[column] = grid.Cell(self._flat(element), number, column, 1, across)
                    cells.append(above[column])
                column += across
        return cells

    def _flat(self, holder: Element) -> str:
        """All the paragraphs in a cell, a note or a text box, with changes accepted."""
        texts = (
            (self._styles.prefix(paragraph).lstrip("# ") + self._inline(paragraph, False)).strip()
            for paragraph in _children(holder, "p")
        )
        return "\n".join(filter(None, texts))

    def _inline(self, element: Element, marked: bool) -> str:
        name = tag(element)
        if name in ("t", "delText"):
            return element.text or ""
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        if name.endswith("Pr"):  # properties, among them tab stops
            return ""
        if (kind := name.removesuffix("Reference")) in _REFERENCES:
            # In a cell, the mark would turn an amount into text.
            return _REFERENCES[kind].format(attribute(element, "id")) if marked else ""
        if name in ("drawing", "pict", "object"):
            return self._drawing(element)
        if name in equations.STRUCTURES and "/math" in str(element.tag):
            return equations.written(element, lambda part: self._inline(part, marked))
        text = "".join(self._inline(child, marked) for child in element)
        if name in ("ins", "moveTo") and text:
            self._seen["inserted"] += 1
            return f"{{++{text}++}}" if marked else text
        if name in ("del", "moveFrom") and text:
            self._seen["deleted"] += 1
            return f"{{--{text}--}}" if marked else ""
        # A note's mark is raised too, and what is drawn in a run has styles of its own.
        if name == "r" and not text.startswith(("[^", "[Picture", "\n\n")):
            return self._styles.as_shown(element, text)
        if name == "p":
            return marks.tidied(text)
        if name == "hyperlink" and marked and (url := self._package.target(self._part, element)):
            return text if url == text else f"[{text}]({url})"
        return text

    def _drawing(self, element: Element) -> str:
        blocks = [office.graphic(self._package, self._part, element, self._reading)]
        for box in _children(element, "txbxContent"):
            blocks += map(self._block, _children(box, "p", "tbl"))
        if text := grid.paragraphs(blocks):
            return f"\n\n{text}\n\n"
        if next(element.iter("{*}blip", "{*}imagedata", "{*}OLEObject"), None) is None:
            return ""
        self._seen["picture"] += 1
        description = attribute(find(element, ".//docPr"), "descr")
        return f"[Picture: {description}]" if description else "[Picture]"


def _children(parent: Element, *names: str) -> Iterator[Element]:
    """The nearest elements of these names, looking through wrappers such as content controls."""
    for child in parent:
        if tag(child) in names:
            yield child
        else:
            yield from _children(child, *names)
