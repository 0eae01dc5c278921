"""A document's tables: merged cells spread out, written as Markdown, and typed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from deckhand.documents import marks
from deckhand.files.model import Reading
from deckhand.tables.options import Options
from deckhand.tables.wording import quoted, some

_AMOUNT = re.compile(r"\W{0,4}(?:[A-Z]{1,3}\W{0,2})?\d[\d\s.,'’]*\W{0,3}(?:[A-Z]{2,3}|元)?")
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_FIGURE = re.compile(
    rf"(?:[^\w]{{0,4}}|[A-Z]{{1,2}}[$€£¥] ?|[A-Z]{{3}} )\d[\d .,'’]*\W{{0,3}}(?:[A-Z]{{2,3}}|元)?|{_DATE}"
)
_PERIOD = re.compile(rf"(?:19|20)\d\d\W?|{_DATE}")
_PLACEHOLDER = re.compile(r"[-–—.…*]{1,3}|\(?(?:n[./]?a\.?|nil|x)\)?", re.IGNORECASE)
_FOOTNOTE = re.compile(f"[{marks.RAISED_DIGITS}⁽⁾ᵃᵇᶜᵈᵉ]+$")
_HEADER_ROWS = 3


@dataclass
class Cell:
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1


@dataclass
class Grid:
    """A table as it lies on one page."""

    rows: list[list[str]]
    columns: list[tuple[float, float]]
    top: float
    ruled: bool = False
    # Text that may have been put in the wrong cell.
    doubts: list[str] = field(default_factory=list)
    # Amounts that span several rows.
    shared: list[str] = field(default_factory=list)
    # The row that numbers its columns.
    set_aside: str = ""


def _bare(text: str) -> str:
    return _FOOTNOTE.sub("", marks.standing(text)).strip()


def is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(_bare(text)))


@lru_cache(maxsize=4096)
def is_figure(text: str) -> bool:
    """A number or a date. Unlike an amount, it is never a name such as Q1."""
    return bool(_FIGURE.fullmatch(_bare(text)))


def is_period(text: str) -> bool:
    return bool(_PERIOD.fullmatch(_bare(text)))


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def spread(cells: Iterable[Cell]) -> list[list[str]]:
    """Repeats a merged label over its rows or columns, but never an amount, which would be summed."""
    cells = list(cells)
    height = max((cell.row + 1 for cell in cells), default=0)
    width = max((cell.column + cell.columns for cell in cells), default=0)
    rows = [[""] * width for _ in range(height)]
    first_rows = (cell for cell in cells if 0 < cell.row < _HEADER_ROWS)
    body = min(
        (cell.row for cell in first_rows if is_figure(cell.text) and not is_period(cell.text)),
        default=_HEADER_ROWS - 1,
    )
    for cell in cells:
        amount = is_amount(cell.text)
        heads_columns = cell.row < (1 if amount else body) and cell.columns < width
        down = cell.rows if cell.column == 0 or not amount else 1
        across = cell.columns if heads_columns else 1
        for row in rows[cell.row : cell.row + down]:
            row[cell.column : cell.column + across] = [cell.text] * across
    return rows


def shared_amounts(cells: Iterable[Cell]) -> list[str]:
    return [
        c.text
        for c in cells
        if c.rows > 1 and c.row and c.column and is_figure(c.text) and is_amount(c.text)
    ]


def shared_notes(amounts: Sequence[str]) -> Iterator[str]:
    if amounts:
        texts = some([quoted(text) for text in amounts])
        yield f"Amounts that span several rows are given in the first only, and hold for those below it too: {texts}."


def markdown(rows: Sequence[Sequence[object]]) -> str:
    width = max(map(len, rows))

    def line(row: Sequence[object]) -> str:
        cells = ["" if cell is None else str(cell).strip() for cell in row]
        cells = [re.sub(r"\s*\n\s*", "<br>", cell.replace("|", "\\|")) for cell in cells]
        return "| " + " | ".join(cells + [""] * (width - len(row))) + " |"

    return "\n".join([line(rows[0]), line(["---"] * width), *map(line, rows[1:])])


@dataclass(repr=False)
class Document(Reading):
    """A reading that gains tables as they are come across."""

    table_options: Options = field(kw_only=True)

    def explain_marks(self) -> None:
        if marks.is_struck(self.text):
            self.notes.append("Text marked ~~so~~ is struck out.")

    def add_cells(self, cells: Iterable[Cell]) -> str:
        """As add_table, for cells that may be merged."""
        cells = list(cells)
        return self.add_table(spread(cells), *shared_notes(shared_amounts(cells)))

    def add_table(self, rows: Sequence[Sequence[object]], *notes: str) -> str:
        """Adds a table, and returns its Markdown under the name that loads it."""
        if not any(cell not in (None, "") for row in rows for cell in row):
            return ""
        name = self.register(rows, *notes)
        return f"[{name}]\n{markdown(rows)}" if name else markdown(rows)

    def register(self, rows: Sequence[Sequence[object]], *notes: str) -> str:
        """Adds a table and returns its name, or "" if it is only a box or a strip."""
        if len(rows) < 2:
            return ""
        from deckhand.tables.assemble import from_rows  # prose needs no Arrow, which loads slowly

        struck = [cell for row in rows for cell in row if marks.is_struck(cell)]
        if struck:
            notes = (*_struck_notes(list(map(str, struck))), *notes)
            rows = [[marks.standing(c) if isinstance(c, str) else c for c in row] for row in rows]
        tables = from_rows("Table", rows, self.table_options)
        for table in tables:
            table.name = f"Table {len(self.tables) + 1}"
            table.notes[:0] = notes
            self.tables.append(table)
        return ", ".join(table.name for table in tables)


def _struck_notes(cells: list[str]) -> Iterator[str]:
    whole = [cell for cell in cells if marks.standing(cell) == cell.replace("~~", "")]
    if whole:
        texts = some([quoted(marks.standing(cell)) for cell in whole])
        yield f"Struck out but kept, since nothing replaces them: {texts}. They may not count."
    if amended := [quoted(cell) for cell in cells if cell not in whole]:
        yield f"What is struck out was left out of {some(amended)}."


def paragraphs(blocks: Iterable[str]) -> str:
    return "\n\n".join(block for block in blocks if block.strip())
