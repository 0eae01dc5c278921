"""Describes a reading in a bounded number of characters, for a model's first look at a file."""

import json
from collections import Counter
from collections.abc import Sequence

from deckhand.files.model import Column, Reading, Table
from deckhand.reader.present import as_text
from deckhand.reader.told import Note, notes_of

SAMPLE_ROWS = 4
# A table this short is shown whole, if it fits.
_WHOLE_ROWS = 12
# With more different values than this, a column is not one of categories.
_CATEGORIES = 12
# A table that cannot have this much is only named.
LEAST_PER_TABLE = 450


def profile(reading: Reading, name: str, budget: int, sample_rows: int = SAMPLE_ROWS) -> str:
    """Where not all fits, notes outrank columns, and columns outrank their values and sample rows."""
    path = json.dumps(name, ensure_ascii=False)
    extent = f", {reading.extent}" if reading.extent else ""
    count = f", {len(reading.tables)} tables" if len(reading.tables) > 1 else ""
    lines = [f"Format: {reading.format}{extent}{count}."]
    if reading.format in ("zip", "tar"):
        lines.append(f"Unpack it with: paths = unpack({path})")
    elif reading.text:
        lines.append(f"Load it with: text = load_file({path}).text")
    lines += _notes([*reading.surprises, *reading.notes], budget // 3)

    if reading.text:
        room = (budget - _size(lines)) // (2 if reading.tables else 1) - 60
        whole = len(reading.text) <= room
        if reading.format == "text" and (records := _records(reading.text, room, sample_rows)):
            lines += records
        else:
            lines.append("Its text:" if whole else "Its text begins (read_file gives the rest):")
            lines.append(_clip(reading.text.strip(), room))

    for index, table in enumerate(reading.tables):
        room, later = budget - _size(lines), len(reading.tables) - index - 1
        reserve = min(40 * later, budget // 6)
        if index and (room - reserve < LEAST_PER_TABLE or table.is_appendix):
            lines.append(_names_only(reading.tables[index:], room))
            break
        sharers = 1 + sum(not other.is_appendix for other in reading.tables[index + 1 : index + 4])
        share = max(LEAST_PER_TABLE, (room - reserve) // sharers)
        several = len(reading.tables) > 1
        lines += _table(table, path, several, share, sample_rows)
    return _clip("\n".join(lines), budget)


def notes_shown(reading: Reading, text: str) -> list[Note]:
    """Returns the notes that a profile has whole. If tables share one, all must have it."""
    lines, notes = Counter(text.splitlines()), list(notes_of(reading))
    wanted = Counter(note.text for note in notes)
    return [note for note in notes if lines[f"Note: {note.text}"] >= wanted[note.text]]


def _records(text: str, budget: int, count: int) -> list[str]:
    """Samples a file of fixed-width records like a table. Its other lines may give the layout."""
    rows = [(number, row) for number, row in enumerate(text.splitlines(), 1) if row.strip()]
    if len(rows) <= _WHOLE_ROWS:
        return []
    width, equal = Counter(len(row) for _, row in rows).most_common(1)[0]
    records = [row for _, row in rows if len(row) == width]
    # Prose that is padded or justified has even lines too, but few digits.
    sample = "".join(records[:200]).replace(" ", "")
    if equal < 0.8 * len(rows) or sum(map(str.isdigit, sample)) < len(sample) / 5:
        return []
    lines = [
        f"Its lines are records of {width:,} characters; cut them by position. First records:",
        *(_clip(row, budget // 2 // count) for row in records[:count]),
    ]
    if others := [f"{number}: {_clip(row, 500)}" for number, row in rows if len(row) != width]:
        lines.append("Lines of another length, by number:")
        lines += _fit(others, min(budget - _size(lines), budget // 2))
    return lines


def _table(table: Table, path: str, several: bool, budget: int, sample_rows: int) -> list[str]:
    name = json.dumps(table.name, ensure_ascii=False)
    arguments = f"{path}, sheet={name}" if several else path
    load = f"df = load_table({arguments})"
    if table.large:
        load = f"rel = scan_table({arguments})  # too large for pandas; query it: duckdb.sql('… from rel').df()"
    shape = f"{table.row_count:,} rows, {len(table.columns)} columns"
    lines = [f"{f'Table {name}: ' if several else ''}{shape}. Load it with: {load}"]
    notes = _notes(table.notes, (budget - _size(lines)) * 3 // 5)
    columns = [_column(column) for column in table.columns]
    lines.append("Columns: " + ", ".join(_fit(columns, budget - _size(lines + notes) - 10)))

    room = budget - _size(lines + notes) - 14
    return lines + (_sample(table, sample_rows, room) if sample_rows else []) + notes


def _sample(table: Table, count: int, budget: int) -> list[str]:
    cells = list(table.rows(_WHOLE_ROWS if table.row_count <= _WHOLE_ROWS else count))
    rows = [" | ".join(_clip(" ".join(as_text(v).split()), 40) for v in row) for row in cells]
    if rows and len(rows) == table.row_count and _size(rows) <= budget:
        return ["First rows:" if "…" in "".join(rows) else "All the rows:", *rows]
    lines, rows = _values(table, budget * 2 // 3), rows[:count]
    while rows and _size(lines + rows) > budget:
        rows.pop()
    return lines + (["First rows:", *rows] if rows else [])


def _values(table: Table, budget: int) -> list[str]:
    """Lists categories and a statement's lines, since the first rows may lack "Cancelled"."""
    wanted = [
        column
        for index, column in enumerate(table.columns)
        if column.values
        and (not index or len(column.values) <= min(_CATEGORIES, table.row_count // 2))
    ]
    lines: list[str] = []
    for column in sorted(wanted, key=lambda column: len(column.values)):
        listed = ", ".join(repr(_clip(value, 40)) for value in column.values)
        line = f"All the values of {_clip(column.name, 100)!r}: {listed}"
        if _size([*lines, line]) <= budget:
            lines.append(line)
    return lines


def _column(column: Column) -> str:
    facts = [column.type, column.unit, f"{column.missing:,} missing" if column.missing else ""]
    facts += [repr(_clip(column.label, 60))] if column.label else []
    return f"{_clip(column.name, 100)!r} ({', '.join(filter(None, facts))})"


def _notes(notes: list[str], budget: int) -> list[str]:
    notes = [_clip(note, max(budget - 60, 80)) for note in notes]
    return [f"Note: {note}" for note in _fit(notes, budget - 6 * min(len(notes), 8))]


def _names_only(tables: Sequence[Table], budget: int) -> str:
    names = [
        f"{table.name!r} ({table.row_count:,} rows{', has notes' if table.notes else ''})"
        for table in tables
    ]
    return "Other tables: " + ", ".join(_fit(names, budget - 16))


def _fit(items: list[str], budget: int) -> list[str]:
    """Keeps as many items as fit, and counts the rest, so that none goes unmentioned."""
    used = 0
    if _size(items) + len(items) > budget:
        for index, item in enumerate(items):
            used += len(item) + 2
            if used > budget - 40:
                return [*items[:index], f"and {len(items) - index} more, shown on loading"]
    return items


def _size(lines: Sequence[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: max(length - 1, 0)] + "…"
