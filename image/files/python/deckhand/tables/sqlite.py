"""Reads every table of an SQLite database, and changes nothing in it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from deckhand.files.model import Format, ReadError, Reading, Table
from deckhand.tables import wording
from deckhand.tables.assemble import table_of_records
from deckhand.tables.chunks import Row, rows_of
from deckhand.tables.options import Options

# A view is a query, which may take any time, and a virtual table needs its extension.
_LISTING = """SELECT name, type = 'table' AND sql NOT GLOB 'CREATE VIRTUAL*' FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"""


def read(path: Path, format: Format, options: Options) -> Reading:
    path = path.absolute()
    with _opened(path) as database:
        listed = database.execute(_LISTING).fetchall()
    reading = Reading(format, [_table(path, name, options) for name, stored in listed if stored])
    if others := [name for name, stored in listed if not stored]:
        reading.notes.append(
            f"Views and virtual tables were not read; query them with sqlite3: {wording.names(others)}."
        )
    if not listed:
        raise ReadError("The database is empty: it has no tables.")
    return reading


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    # Without immutable, even a reader leaves files beside the database; with it, a log is ignored.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        # DuckDB may draw a table's batches from any of its threads.
        with closing(
            sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, check_same_thread=False)
        ) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise ReadError(
            "The database is damaged, encrypted or was cut short ({cause}).", cause=error
        ) from error


def _table(path: Path, name: str, options: Options) -> Table:
    query = 'SELECT * FROM "{}"'.format(name.replace('"', '""'))
    with _opened(path) as database:
        names = [column[0] for column in database.execute(f"{query} LIMIT 0").description]

    def rows() -> Iterator[Row]:
        with _opened(path) as database:
            yield from rows_of(database.execute(query))

    return table_of_records(name, names, rows, options)
