"""Finds a table's header among its first rows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from deckhand.files.model import CallError
from deckhand.tables import wording
from deckhand.tables.cells import shown
from deckhand.tables.chunks import Row
from deckhand.tables.options import Options
from deckhand.tables.shapes import Kind, is_qualified, is_value, kind_of

# For a row number, the first and last column of each merged range that starts in that row.
Spans = Mapping[int, Sequence[tuple[int, int]]]

# What people write in a row of data, in place of a value.
UNKNOWN = re.compile(r"unknown|pending|tb[acd]|not \w+|see .*|cancell?ed", re.IGNORECASE)
_LOOK_AHEAD = 40
_DATE_LABEL = re.compile(r"(?i)date|datum|fecha|day|month|year|period|time(stamp)?|日期|日付")
_USUAL_NAME = re.compile(
    r"(?i)(\b|_)(name|id|key|code|type|title|text|label|value|status|category|description|comment"
    r"|note|question|answer|e-?mail|phone|address|city|country|region|item|product|customer|url"
    r"|department|task|owner|nom|nombre|nome)s?$|^(first|last|sur|user|vor|nach)name$|姓名|名称|名前"
)
_YEAR = re.compile(r"(1[89]|20|21)\d\d")


@dataclass
class Header:
    # As written; "" where a column has no name.
    names: list[str]
    # The number of the first row that may be data.
    body: int
    rows: list[Row] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Set if nothing but its place shows the row to be a header.
    assumed: bool = False


def describe(row: Row, limit: int = 70) -> str:
    return f"row {row.number} " + wording.quoted(" | ".join(map(shown, row.texts)), limit)


def describe_all(rows: Sequence[Row]) -> str:
    return wording.some([describe(row) for row in rows[:6]], len(rows), 6)


def typed_columns(rows: Sequence[Row]) -> dict[int, Kind]:
    """Returns the columns that mostly hold numbers, dates or the like, and which."""
    typed = {}
    rows = [row for row in rows if not is_footnote(row)] or rows
    for index, cells in enumerate(zip(*(row.cells for row in rows), strict=False)):
        kinds = Counter(kind_of(cell) for cell in cells if not is_qualified(cell))
        del kinds["blank"], kinds["marker"]
        if kinds and kinds["word"] * 2 <= kinds.total():
            del kinds["word"]
            typed[index] = kinds.most_common(1)[0][0]
    return typed


def is_comment(row: Row) -> bool:
    """Tells "# Exported on Monday" from a column that is called "#" or "# of items"."""
    return row.cells[0].startswith(("#", "```", "//")) and len(row.used) == 1


def is_footnote(row: Row) -> bool:
    """Recognises a footnote's number or mark, with its sentence in the next cell."""
    return (
        len(row.cells) > 1
        and 0 < len(row.cells[0]) <= 3
        and row.cells[1].count(" ") > 2
        and row.cells[1].endswith(".")
        and not any(row.cells[2:])
    )


def is_rule(row: Row) -> bool:
    """Recognises the lines of dashes that reports and Markdown draw."""
    return all(re.fullmatch(r"[-=_+: |]{2,}", cell) for cell in row.texts)


def heads(row: Row, below: Sequence[Row]) -> bool:
    """Says whether a row stands out as names over the values below it."""
    below = below[:_LOOK_AHEAD]
    typed = typed_columns(below)
    kinds = {index: kind_of(row.cells[index]) for index in row.used}
    words = [index for index in typed if kinds.get(index) == "word"]
    values = [index for index in kinds if is_value(row.cells[index])]
    alike = [index for index in values if typed.get(index) == kinds[index]]
    if not alike:
        return bool(words) or any(index in typed for index in values)
    return _are_periods(row, alike, below) or len(words) > len(alike)


def _are_periods(row: Row, columns: list[int], below: Sequence[Row]) -> bool:
    """Recognises columns that are named 2023, 2024 or 1, 2, 3."""
    cells = [shown(row.cells[index]) for index in columns]
    if not all(cell.isascii() and cell.isdigit() and len(cell) < 5 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    if all(map(_YEAR.fullmatch, cells)):
        under = [shown(other.cells[index]) for other in below for index in columns]
        in_order = len(steps) <= 1 or min(steps) > 0 or max(steps) < 0 or len(cells) > 3
        return in_order and sum(bool(_YEAR.fullmatch(cell)) for cell in under) < 0.8 * len(under)
    labelled = any(kind_of(cell) == "word" for cell in row.cells) or not row.cells[0]
    return labelled and len(cells) >= 4 and steps == {1} and int(cells[0]) <= 1


def find_header(rows: Sequence[Row], spans: Spans, options: Options) -> Header:
    """The rows are the first that are not blank, and all have one width."""
    if options.header is False:
        return Header([], rows[0].number)
    if options.header_rows:
        wanted = [row for row in rows if row.number in options.header_rows]
        if not wanted:
            raise CallError(
                f"header_rows={list(options.header_rows)} names no row that has text in it."
            )
        body = max(options.header_rows) + 1
        above = [row for row in rows if row.number < body and row not in wanted]
        return Header(_joined(wanted, spans), body, wanted, notes=_preamble_notes(above))

    rows = _first_table(rows)
    top = bottom = _among_facts(rows, _main_row(rows))
    row, below = rows[top], rows[top + 1 :]
    if not options.header and not heads(row, below) and _looks_like_data(row, below):
        note = f"Row {row.number} looks like data, so the columns were numbered; header=True takes it as their names."
        return Header([], row.number, notes=[*_preamble_notes(rows[:top]), note])

    while top and bottom - top < 3 and _groups(rows[top - 1], rows[top], spans):
        top -= 1
    while bottom - top < 3 and _completes(rows, bottom, spans):
        bottom += 1
    own = list(rows[top : bottom + 1])
    header = Header(_joined(own, spans), own[-1].number + 1, own, notes=_preamble_notes(rows[:top]))
    if len(own) > 1:
        header.notes.append(
            f"Rows {own[0].number} to {own[-1].number} were joined as the header; header_rows=[…] overrides."
        )
    elif below and not top and not options.header:
        header.assumed = not heads(row, below) and not _reads_as_names(row, below[:_LOOK_AHEAD])
    return header


def _reads_as_names(row: Row, below: Sequence[Row]) -> bool:
    """Looks for what tells a header from the rows of a table that is all text."""
    if any(_USUAL_NAME.search(cell) for cell in row.texts):
        return True
    for index in row.used:
        cells = [other.cells[index] for other in below if other.cells[index]]
        if len(cells) > 3 and len(set(cells)) * 2 <= len(cells) and row.cells[index] not in cells:
            return True
        marked = [bool(re.search(r"[\d@]", cell)) for cell in (row.cells[index], *cells)]
        if len(cells) > 1 and not marked[0] and all(marked[1:]):
            return True
    return False


def _above_dates(rows: Sequence[Row]) -> tuple[Sequence[Row], Sequence[Row]]:
    """Returns the first rows that begin with a word and the next, if those begin with dates."""
    count = next((i for i, row in enumerate(rows) if kind_of(row.cells[0]) != "word"), 0)
    series = rows[count : count + _LOOK_AHEAD]
    dated = [row for row in series if kind_of(row.cells[0]) == "date" or is_year(row.cells[0])]
    return (
        (rows[:count], dated)
        if count <= 20 and len(dated) >= max(2, len(series) * 0.8)
        else ([], [])
    )


def _among_facts(rows: Sequence[Row], top: int) -> int:
    """Facts such as "Currency, EUR" may be as wide as the header, and above it or below."""
    labelled, dated = _above_dates(rows[top:])
    if len(labelled) > 2 and _DATE_LABEL.fullmatch((last := labelled[-1]).cells[0]):
        is_full = len(last.used) >= len(dated[0].used) and not any(map(is_value, last.cells))
        if is_full and last.cells[0] != labelled[0].cells[0]:
            return top + len(labelled) - 1
    if top and rows[top - 1].used == rows[top].used[1:] and len(series_facts(rows[top:])) > 2:
        return top - 1  # the name of a lone series, with no name over its dates
    return top


def series_facts(rows: Sequence[Row]) -> Sequence[Row]:
    """Returns the labelled rows above a time series' first date, such as "Frequency, Monthly"."""
    facts, dated = _above_dates(rows)
    if (count := len(facts)) < 2:
        return []
    amounts = [index for index, kind in typed_columns(dated).items() if kind == "number" and index]
    # Rows such as "Pending, Shop, 12.50" are data that has no date yet.
    wordy = [
        all(
            kind_of(cell) == "word" and not is_qualified(cell)
            for cell in (row.cells[i] for i in amounts)
        )
        for row in facts
    ]
    if (
        not amounts
        or not wordy[0]
        or sum(wordy) * 3 < count
        or UNKNOWN.fullmatch(facts[0].cells[amounts[0]])
    ):
        return []
    # After a blank row or a title, the last of them is another table's header.
    joined = facts[-1].number == facts[-2].number + 1 and len(facts[-2].used) > 1
    return facts if joined and len({row.cells[0] for row in facts}) == count else []


def _preamble_notes(rows: Sequence[Row]) -> list[str]:
    return [f"Set aside above the table: {describe_all(rows)}."] if rows else []


def _first_table(rows: Sequence[Row]) -> Sequence[Row]:
    """Leaves out what follows a first small table, lest a wider one below make a title of it."""
    start = 0
    for end in range(1, len(rows)):
        if rows[end].number > rows[end - 1].number + 1:
            block = [row for row in rows[start:end] if len(row.used) > 1]
            labels = any(row.texts[0].endswith(":") for row in block)
            if len(block) > 2 and not labels and heads(block[0], block[1:]):
                kinds = typed_columns(block[1:])
                uniform = all(
                    kind_of(r.cells[i]) in (k, "blank", "marker")
                    for r in block[1:]
                    for i, k in kinds.items()
                )
                if uniform:
                    return rows[:end]
            start = end
    return rows


def _main_row(rows: Sequence[Row]) -> int:
    """Returns the position of the first row that is as wide as the table."""
    counts = [0 if is_comment(row) or is_rule(row) else len(row.used) for row in rows]
    # One overlong row does not make a title of the header.
    ranked = sorted(counts, reverse=True)
    wide = ranked[1] if len(ranked) > 2 else ranked[0]
    first = next((i for i, count in enumerate(counts) if count * 2 > wide), 0)
    if wide == 1 and rows[first + 2 :] and rows[first + 1].number > rows[first].number + 1:
        title = kind_of(rows[first + 1].texts[0]) == "word"
        first += title and heads(rows[first + 1], rows[first + 2 :])

    for later in range(first + 1, min(first + _LOOK_AHEAD, len(rows))):
        wider = counts[later] > max(counts[first:later])
        apart = rows[later].number > rows[later - 1].number + 1
        if not wider and not (apart and later == first + 1 and counts[later] == counts[first]):
            continue
        below = rows[later + 1 :]
        wordy = not any(map(is_value, rows[later].cells))
        between = rows[first + 1 : later]
        if heads(rows[later], below):
            # Under a real header, one wider row is a fault: a value with a separator in it.
            goes_on = max(len(row.used) for row in below[:_LOOK_AHEAD]) >= counts[later] * 0.7
            early = len(between) < 3 or not heads(rows[first], between)
            if apart or (goes_on and early and not _has_amount(rows[later])):
                first = later
        elif wider and wordy and apart and below and not typed_columns(below[:_LOOK_AHEAD]):
            first = later

    if first and not heads(rows[first], rows[first + 1 :]):
        # A header that names few of its columns is narrower than its data.
        for above in range(first - 1, -1, -1):
            if rows[above].number + 1 != rows[above + 1].number or is_comment(rows[above]):
                break
            # A lone first cell is a title, or the heading of a section.
            if rows[above].used != rows[first].used[:1]:
                return above if heads(rows[above], rows[first:]) else first
    return first


def _has_amount(row: Row) -> bool:
    return any(kind_of(cell) == "number" and not is_year(cell) for cell in row.cells)


def is_year(cell: str) -> bool:
    return _YEAR.fullmatch(shown(cell)) is not None


def _looks_like_data(row: Row, below: Sequence[Row]) -> bool:
    if not below:
        values = list(filter(is_value, row.cells))
        if len(values) > 2 and all(map(is_year, values)) and len(set(values)) == len(values):
            return False
        return len(values) * 2 >= len(row.used) or not all(map(str.isdigit, values))
    typed = typed_columns(below[:_LOOK_AHEAD])
    if any(is_value(row.cells[index]) for index in typed):
        return True
    others = [other.cells for other in below if other.cells != row.cells]
    recurring = [i for i in row.used if any(cells[i] == row.cells[i] for cells in others)]
    return not typed and len(recurring) * 2 >= len(row.used) > 1


def _groups(upper: Row, lower: Row, spans: Spans) -> bool:
    """Says whether a row names groups of the columns that the next row names."""
    cells, columns = upper.used, lower.used
    if upper.number + 1 != lower.number or is_comment(upper) or is_rule(upper):
        return False
    if any(re.search(r"[:：]( |$)", cell) for cell in upper.cells):
        return False
    merged = [span for span in spans.get(upper.number, ()) if span[0] < span[1]]
    if merged:
        return len(cells) > 1 or merged[0][0] > columns[0] or columns[0] > merged[0][0] + 1
    names = lower.texts
    repeats = len(set(names)) < len(names)
    if len(cells) == 1:
        return repeats and cells[0] > columns[0]
    # "Account, 12345" is a label and its value.
    return repeats or (
        cells[-1] > columns[0] + 1 and not any(is_value(c) and not is_year(c) for c in upper.cells)
    )


def _completes(rows: Sequence[Row], position: int, spans: Spans) -> bool:
    """Says whether the next row names the columns that this one only groups."""
    upper, below = rows[position], rows[position + 2 :]
    if not below or (lower := rows[position + 1]).number != upper.number + 1:
        return False
    names = upper.texts
    gaps = [index for index in lower.used if not upper.cells[index] and index > upper.used[0]]
    if len(lower.used) < 2 or not (gaps or len(set(names)) < len(names)):
        return False
    merged = any(first < last for first, last in spans.get(upper.number, ()))
    all_text = not typed_columns(below[:_LOOK_AHEAD]) and not any(map(is_value, lower.cells))
    if not merged and _has_amount(lower):
        return False
    return heads(lower, below) or (merged and all_text)


def _joined(rows: Sequence[Row], spans: Spans) -> list[str]:
    levels = []
    width = len(rows[0].cells)
    boundaries: set[int] = set()
    for position, row in enumerate(rows):
        cells = [" ".join(shown(cell).split()) for cell in row.cells]
        last = position == len(rows) - 1
        for first, final in spans.get(row.number, ()):
            for index in range(first + 1, min(final + 1, width)):
                cells[index] = cells[first]
        if not last and not any(first < final for first, final in spans.get(row.number, ())):
            # Text has no merged cells: a group's name stands over its first column alone.
            for index in range(1, width):
                named_below = all(
                    any(r.cells[i] for r in rows[position + 1 :]) for i in (index - 1, index)
                )
                if not cells[index] and named_below and index not in boundaries:
                    cells[index] = cells[index - 1]
        boundaries.update(row.used)
        levels.append(cells)
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]


def unique_names(written: Sequence[str]) -> list[str]:
    """Numbers the blank and the repeated. Case does not tell names apart, as in SQL."""
    reserved = {name.casefold() for name in written}
    taken: set[str] = set()
    names = []
    for position, name in enumerate(written, 1):
        base = candidate = name or f"column_{position}"
        copy = 1
        while candidate.casefold() in taken or (
            candidate != name and candidate.casefold() in reserved
        ):
            copy += 1
            candidate = f"{base}_{copy}"
        taken.add(candidate.casefold())
        names.append(candidate)
    return names
