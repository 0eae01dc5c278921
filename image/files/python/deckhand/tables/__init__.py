"""Reads tables as people really save them. Heavy libraries load only when a file is read.

Each format gives its cells as chunks of text. Start at assemble.py, which finds the header
(header.py), sets aside what is not data (screen.py, totals.py), counts what each column holds
(survey.py), picks its type (choose.py), and converts the rows when asked (convert.py).
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deckhand.files.model import CallError, Format, ReadError, Reading, Table
from deckhand.tables import wording
from deckhand.tables.options import Options, parse_options


def read(path: Path, format: Format, **options: Any) -> Reading:
    """Reads every table in a file. Options lists what may be said about how."""
    chosen = parse_options(options)
    try:
        reading = _read(path, format, chosen)
    except OSError as error:
        raise ReadError(
            "The file cannot be read: {cause}.", cause=error.strerror or error
        ) from error
    _name_apart(reading.tables)
    narrow(reading, chosen)
    return reading


def narrow(reading: Reading, options: Options) -> None:
    """Keeps just the table that was asked for, and refuses a type for a column that is not there."""
    if options.sheet is not None:
        reading.tables = [reading.table(options.sheet)]
    columns = [column.name for table in reading.tables for column in table.columns]
    if unknown := [name for name in options.types if name not in columns]:
        known = wording.some([wording.quoted(name) for name in columns], shown=30)
        raise CallError(f"types names no column: {wording.names(unknown)}. There are {known}.")


def _read(path: Path, format: Format, options: Options) -> Reading:
    match format:
        case "csv":
            from deckhand.tables.delimited import read_delimited

            return read_delimited(path, options)
        case "xlsx" | "xls" | "ods":
            from deckhand.tables.workbook import read_workbook

            return read_workbook(path, format, options)
        case "json" | "jsonl":
            from deckhand.tables.records import read_json, read_json_lines

            return (read_json if format == "json" else read_json_lines)(path, options)
        case "parquet":
            from deckhand.tables.parquet import read_parquet

            return read_parquet(path, options)
        case "sqlite":
            from deckhand.tables.sqlite import read_sqlite

            return read_sqlite(path, options)
    raise CallError(f"A {format} file is not a table.")


def _name_apart(tables: Sequence[Table]) -> None:
    taken: set[str] = set()
    for table in tables:
        while table.name in taken:
            table.name += "_"
        taken.add(table.name)
