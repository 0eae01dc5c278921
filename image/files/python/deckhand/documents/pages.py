"""Writes laid-out pages as Markdown, joining a table that runs from one page to the next."""

import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field

from deckhand.documents import grid
from deckhand.documents.grid import Grid
from deckhand.documents.layout import Block
from deckhand.documents.options import spans
from deckhand.documents.words import Line, overlap
from deckhand.tables.wording import quoted, some

OCR_CAUTION = "digits and punctuation may be misread, so check figures against the picture"
_PAGE_LABEL = re.compile(
    r"^\W*(page\s*)?#(\s*(of|/)\s*#)?\W*$|\bpage #|第\s*#\s*页|\bcont(inued|'d)\b|续表",
    re.IGNORECASE,
)


@dataclass
class Page:
    number: int
    blocks: list[Block]
    by_ocr: bool = False
    # What has no place in the flow of text: form fields, comments, watermarks.
    asides: list[str] = field(default_factory=list)


@dataclass
class _Joined:
    """A whole table, and the pages that it is on."""

    first: Grid
    last: Grid
    rows: list[list[str]]
    pages: list[Page]
    repeated_header: bool = False
    name: str = ""
    doubts: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)


def write(reading: grid.Document, pages: list[Page], count: int, marks: bool = True) -> None:
    """Sets the reading's text and tables from these of its `count` pages."""
    unread = set(range(1, count + 1)) - {page.number for page in pages}
    owners: dict[int, _Joined] = {}
    for before, page in zip([None, *pages], pages, strict=False):
        if before and before.number == page.number - 1:
            _continue_table(before, page, owners)
        for block in page.blocks:
            if isinstance(block, Grid) and id(block) not in owners:
                owners[id(block)] = _Joined(
                    block,
                    block,
                    list(block.rows),
                    [page],
                    doubts=list(block.doubts),
                    shared=list(block.shared),
                )
    for table in {id(table): table for table in owners.values()}.values():
        table.name = reading.register(table.rows, *_notes(table, unread))
    reading.text = grid.paragraphs(_markdown(page, owners, marks) for page in pages)


def _continue_table(before: Page, page: Page, owners: dict[int, _Joined]) -> None:
    ending = [block for block in before.blocks if not _is_furniture(block, page)]
    if not ending or id(ending[-1]) not in owners:
        return
    table = owners[id(ending[-1])]
    for index, block in enumerate(page.blocks):
        is_first = table.pages[-1] is not page
        rows = _in_columns(block, table.first)
        repeats = rows is not None and rows[0] == table.first.rows[0]
        if is_first and not repeats and _is_furniture(block, before):
            continue
        if rows is None or (repeats and not is_first):
            return
        header = _shared_header(rows, table.first.rows) if repeats else 0
        if not repeats and not _is_like(rows[0], table.rows[1:]):
            return
        if not repeats and _has_own_header(rows):
            return
        part = page.blocks[index] = Grid(rows, table.first.columns, block.top)
        owners[id(part)], table.last = table, part
        table.rows += rows[header:]
        table.repeated_header |= repeats
        table.pages += [page] if is_first else []
        if isinstance(block, Grid):
            table.doubts += block.doubts
            table.shared += block.shared
            return


def _shared_header(rows: list[list[str]], first: list[list[str]]) -> int:
    second_too = rows[1:2] == first[1:2] and not any(map(grid.is_amount, first[1]))
    return 2 if second_too else 1


def _is_furniture(block: Block, neighbour: Page) -> bool:
    """Whether this is a running header or footer, which may stand between a table's parts."""
    if isinstance(block, Grid):
        return False
    if _PAGE_LABEL.search(re.sub(r"\d+", "#", block.text)):
        return True
    return any(
        isinstance(other, Line) and other.text == block.text and abs(other.top - block.top) < 5
        for other in neighbour.blocks
    )


def _in_columns(block: Block, table: Grid) -> list[list[str]] | None:
    """The block's rows in the table's columns, if it has those columns or some of them."""
    if isinstance(block, Line):
        rows = [[phrase.text for phrase in block.phrases]]
        columns = [phrase.span for phrase in block.phrases]
    else:
        rows, columns = block.rows, block.columns
    if rows[0] == table.rows[0]:
        return rows
    indexes = range(len(table.columns))
    places = [max(indexes, key=lambda at: overlap(span, table.columns[at])) for span in columns]
    if len(set(places)) < max(len(places), 2) or 2 * len(places) < len(indexes):
        return None
    return [[row[places.index(at)] if at in places else "" for at in indexes] for row in rows]


def _is_like(row: list[str], body: list[list[str]]) -> bool:
    """A row of words above a column of amounts is another table's header."""
    amounts = [
        cell
        for at, cell in enumerate(row)
        if cell
        and 2 * sum(grid.is_amount(old[at]) for old in body) > sum(bool(o[at]) for o in body)
    ]
    return not amounts or any(map(grid.is_amount, amounts))


def _has_own_header(rows: list[list[str]]) -> bool:
    """Whether the first row is all words, above rows that all have digits in some column."""
    digits = [[any(map(str.isdigit, cell)) for cell in row] for row in rows]
    named = (cell and all(row[at] for row in digits[1:]) for at, cell in enumerate(rows[0]) if at)
    return len(rows) > 2 and not any(digits[0]) and sum(map(bool, named)) > 1


def _notes(table: _Joined, unread: set[int]) -> Iterator[str]:
    first, last = ([b for b in table.pages[at].blocks if isinstance(b, Grid)] for at in (0, -1))
    if (following := table.pages[-1].number + 1) in unread and last[-1] is table.last:
        yield f"It may go on to page {following}, which was not read, so it may lack rows."
    if (preceding := table.pages[0].number - 1) in unread and first[0] is table.first:
        yield f"It may begin on page {preceding}, which was not read, so it may lack rows."
    if any(page.by_ocr for page in table.pages):
        yield f"It was read by OCR: {OCR_CAUTION}."
    if len(table.pages) > 1:
        header = ", keeping the repeated header once" if table.repeated_header else ""
        yield f"It was joined from {spans(page.number for page in table.pages)}{header}."
    if table.doubts:
        texts = some([quoted(text) for text in table.doubts])
        yield f"Check against the page: {texts} may belong in other cells."
    yield from grid.shared_notes(table.shared)
    if table.first.set_aside:
        yield f"Set aside the row that numbers its columns: {quoted(table.first.set_aside)}."
    if not table.first.ruled:
        yield "Its columns were inferred from how the text lines up."


def _markdown(page: Page, owners: dict[int, _Joined], marks: bool) -> str:
    sizes = [word.size for block in page.blocks if isinstance(block, Line) for word in block.words]
    heading_size = 1.25 * statistics.median(sizes or [0])
    reach = 2.1 if page.by_ocr else 1.7  # OCR measures letters, which are less than the type size
    text = f"[Page {page.number}{', by OCR' if page.by_ocr else ''}]" if marks else ""
    for above, block in zip([None, *page.blocks], page.blocks, strict=False):
        if isinstance(block, Line):
            near = isinstance(above, Line) and 0 < block.top - above.top < reach * block.size
            mark = "## " if block.size > heading_size and not page.by_ocr else ""
            text += ("\n" if near else "\n\n") + mark + block.text
        elif above and owners.get(id(above)) is owners[id(block)]:
            text += "".join("\n" + grid.markdown([row]).split("\n")[0] for row in block.rows)
        else:
            table = owners[id(block)]
            header = [] if block.rows[0] == table.rows[0] else table.rows[:1]
            label = table.name + ("" if block is table.first else ", continued")
            text += f"\n\n[{label}]\n" if table.name else "\n\n"
            text += grid.markdown(header + block.rows)
    return grid.paragraphs([text.strip(), *page.asides])
