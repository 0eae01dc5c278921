"""Sets aside the rows under a header that describe its columns: units, questions, numbering."""

import re
from collections.abc import Sequence

from deckhand.tables.cells import shown
from deckhand.tables.chunks import Row
from deckhand.tables.header import (
    UNKNOWN,
    Header,
    describe_all,
    is_footnote,
    is_rule,
    series_facts,
    typed_columns,
)
from deckhand.tables.numerals import is_currency, is_measure
from deckhand.tables.shapes import is_qualified, is_value, kind_of

_LOOK_AHEAD = 40
_MOST_ROWS = 3
_COLUMN_NUMBER = re.compile(r"[(\[](\d\d?)[)\]](?: ?=.*)?|-?(\d\d?)")


def skip_descriptions(header: Header, body: Sequence[Row]) -> None:
    skipped = list(series_facts(body))
    for row in skipped:
        if row.cells[0].lower() in ("unit", "units"):
            header.units = ["", *(shown(cell) if cell != "%" else "" for cell in row.cells[1:])]
    in_words = 0
    for position, row in enumerate(() if skipped else body[:_MOST_ROWS]):
        below = body[position + 1 : position + _LOOK_AHEAD]
        if not _numbers_the_columns(row, below):
            if in_words == 2 or not _describes(row, below, header):
                break
            in_words += 1
        skipped.append(row)
    if skipped:
        header.body = skipped[-1].number + 1
        header.notes.append(
            f"Set aside as describing the columns: {describe_all(skipped)}. keep_rows=True keeps such rows."
        )


def _numbers_the_columns(row: Row, below: Sequence[Row]) -> bool:
    """Recognises (1), (2), (3), which official tables print so that a text can refer to them."""
    matches = [_COLUMN_NUMBER.fullmatch(cell) for cell in row.texts]
    numbers = [int(match[1] or match[2]) for match in matches if match]
    if not below or len(numbers) < 2 or numbers != list(range(1, len(matches) + 1)):
        return False
    if all(match and match[1] for match in matches):
        return not all(below[0].cells[index].startswith("(") for index in row.used)
    # Bare numbers are data, unless one stands over a column of words or dates.
    return (
        len(numbers) > 2
        and len(below) > 1
        and any(
            all(kind_of(other.cells[index]) in ("word", "date") for other in below[:5])
            and not any(re.fullmatch(r"\d+\w{1,2}", other.cells[index]) for other in below[:5])
            for index in row.used
        )
    )


def _describes(row: Row, below: Sequence[Row], header: Header) -> bool:
    """Recognises units or question texts, as laboratories and surveys export them."""
    typed = typed_columns(below)
    over_values = [row.cells[index] for index in typed if row.cells[index]]
    if not over_values or any(map(is_value, row.cells)) or is_rule(row):
        return False
    if any(UNKNOWN.fullmatch(cell) or is_qualified(cell) for cell in over_values):
        return False
    bare = [cell.strip("()[]") for cell in row.cells]
    units = [cell if cell == "%" or is_currency(cell) or is_measure(cell) else "" for cell in bare]
    only_over_values = len(row.used) == len(over_values) and (row.used != [0] or not row.cells[1:])
    unitless = set(over_values) == {"-"} and len(row.used) < len(below[0].used)
    if only_over_values and (any(units) or unitless):
        header.units = [unit if unit != "%" else "" for unit in units]
        return True
    words = sum(kind_of(cell) == "word" for cell in over_values)
    labelled = all(other.cells[0] for other in below if not is_footnote(other))
    if only_over_values and words == len(over_values) and labelled and not row.cells[0]:
        return True  # such as "2002=100" or "Persons", on the one row that has no label
    if len(set(over_values)) == 1 and not any(units) and len(row.used) > len(over_values):
        return False  # such as a name, and "absent" for each mark
    return words >= max(2, len(typed) * 0.6)
