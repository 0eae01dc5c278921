"""Prints each of a file's notes once. The gateway knows which ones an agent has been shown."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from deckhand.files.model import Reading, said_once

# So that a loop over many files cannot fill the kernel's reply.
_MOST_REPORTED = 300
_seen: set[str] = set()
_printed: list[str] = []


class Note(NamedTuple):
    # The table that it is about; "" for the whole file.
    table: str
    text: str


def notes_of(reading: Reading) -> Iterator[Note]:
    yield from (Note("", text) for text in [*reading.surprises, *reading.notes])
    yield from (Note(table.name, text) for table in reading.tables for text in table.notes)


def note_id(path: str | os.PathLike[str], options: Mapping[str, object], note: Note) -> str:
    """It changes with the file and the options, since the same words are then news."""
    import hashlib  # a clean file's profile need not wait for OpenSSL

    status = os.stat(path)
    given = sorted((k, v) for k, v in options.items() if k != "sheet" and v is not None)
    key = (os.path.realpath(path), status.st_size, status.st_mtime_ns, given, *note)
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:12]


def tell(
    path: str | os.PathLike[str],
    options: Mapping[str, object],
    notes: Iterable[Note],
    name_tables: bool = False,
) -> None:
    news = []
    for note in notes:
        if (identity := note_id(path, options, note)) not in _seen:
            _seen.add(identity)
            _printed.append(identity)
            news.append((note.table if name_tables else "", note.text))
    for text in said_once(news):
        print(f"[{os.path.basename(path)}] {text}")


def begin_cell(seen: Iterable[str]) -> None:
    """Takes the notes that the model can still read: a summary may have replaced others."""
    _seen.clear()
    _seen.update(seen)
    _printed.clear()


def printed_in_cell() -> list[str]:
    return _printed[:_MOST_REPORTED]
