"""Writes a whole reading out, a row at a time."""

import datetime
import json
import math
from typing import TextIO

from deckhand.files.model import Reading
from deckhand.tables.cells import cell_text

# Past this, rows are for code to work on, and not for anyone to read.
MAX_TEXT_ROWS = 2000


def _as_json(value: object) -> object:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)  # JSON has no infinity
    if value is None or isinstance(value, str | int | float):
        return value
    return cell_text(value) if isinstance(value, datetime.timedelta) else str(value)


def as_text(value: object) -> str:
    value = _as_json(value)
    return "" if value is None else str(value)


def write_json(reading: Reading, out: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    out.write('{"tables": [')
    for index, table in enumerate(reading.tables):
        columns = [{"name": column.name, "type": column.type} for column in table.columns]
        out.write("," if index else "")
        out.write(f'\n{{"name": {encode(table.name)}, "columns": {encode(columns)}, "rows": [')
        for number, row in enumerate(table.rows()):
            out.write((",\n" if number else "\n") + encode([_as_json(value) for value in row]))
        out.write("]}")
    out.write(f'],\n"text": {encode(reading.text)},\n"notes": {encode(reading.all_notes())}}}\n')


def write_text(reading: Reading, out: TextIO) -> None:
    for note in reading.all_notes():
        out.write(f"Note: {note}\n")
    if reading.text:  # a document's tables are in its text
        out.write(reading.text.rstrip("\n") + "\n")
        return
    for table in reading.tables:
        out.write(f"Table {table.name!r}, {table.row_count:,} rows:\n")
        out.write(" | ".join(f"{column.name} ({column.type})" for column in table.columns) + "\n")
        for row in table.rows(MAX_TEXT_ROWS):
            out.write(" | ".join(as_text(value).replace("\n", "\\n") for value in row) + "\n")
        if table.row_count > MAX_TEXT_ROWS:
            out.write(f"[{table.row_count - MAX_TEXT_ROWS:,} more rows: use Python for them]\n")
