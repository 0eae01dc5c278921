"""A document's tables: merged cells spread out, written as Markdown, and typed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from deckhand.files.model import Reading
from deckhand.tables.options import Options

_AMOUNT = re.compile(r"\W{0,4}(?:[A-Z]{1,3}\W{0,2})?\d[\d\s.,'’]*\W{0,3}(?:[A-Z]{2,3}|元)?")
_HEADER_ROWS = 2


@dataclass
class Cell:
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1


def is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text.strip()))


def spread(cells: Iterable[Cell]) -> list[list[str]]:
    """Repeats a merged label over its rows or columns, but never an amount, which would be summed."""
    cells = list(cells)
    height = max((cell.row + 1 for cell in cells), default=0)
    width = max((cell.column + cell.columns for cell in cells), default=0)
    rows = [[""] * width for _ in range(height)]
    for cell in cells:
        amount = is_amount(cell.text)
        heads_columns = cell.row < (1 if amount else _HEADER_ROWS) and cell.columns < width
        down = cell.rows if cell.column == 0 or not amount else 1
        across = cell.columns if heads_columns else 1
        for row in rows[cell.row : cell.row + down]:
            row[cell.column : cell.column + across] = [cell.text] * across
    return rows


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

        tables = from_rows("Table", rows, self.table_options)
        for table in tables:
            table.name = f"Table {len(self.tables) + 1}"
            table.notes[:0] = notes
            self.tables.append(table)
        return ", ".join(table.name for table in tables)


def paragraphs(blocks: Iterable[str]) -> str:
    return "\n\n".join(block for block in blocks if block.strip())
