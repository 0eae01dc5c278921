"""A worksheet as each workbook format hands it over."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from deckhand.tables.annotations import Annotations
from deckhand.tables.wording import Places, column_letters

# A row's number from 1, and its cells that hold something, by column from 0.
SparseRow = tuple[int, dict[int, str]]


class Merge(NamedTuple):
    """A merged range, by its last row and its columns. Sheet.merges has its first row."""

    bottom: int
    left: int
    right: int


@dataclass
class Sheet:
    name: str
    hidden: bool
    # Read once. The other fields may fill as it is, but a merge is known by its first row.
    rows: Iterable[SparseRow] = ()
    epoch_1904: bool = False
    merges: dict[int, list[Merge]] = field(default_factory=lambda: defaultdict(list))
    hidden_rows: Places = field(default_factory=Places)
    hidden_columns: set[int] = field(default_factory=set)
    errors: Places = field(default_factory=Places)
    uncalculated: Places = field(default_factory=Places)
    # Formulas that were calculated here, and those that could not be and whose 0 may be no result.
    calculated: Places = field(default_factory=Places)
    doubtful_zeros: Places = field(default_factory=Places)
    annotations: Annotations = field(default_factory=Annotations)


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"
