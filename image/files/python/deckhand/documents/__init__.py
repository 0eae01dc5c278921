"""Reads documents as Markdown with their tables, and lists and unpacks archives.

Each format has a module with a read function, named below. PDFs and pictures both become words
with places (words.py), which layout.py puts in order and pages.py writes out.
"""

import importlib
import os
from pathlib import Path

from deckhand.documents.options import TABLE_OPTIONS, Options
from deckhand.files.model import CallError, Format, Reading

# Each module loads its own heavy libraries, so it is imported only when its format turns up.
_MODULES = {
    "pdf": "pdf",
    "image": "picture",
    "docx": "word",
    "pptx": "slides",
    "html": "web_page",
    "text": "plain_text",
    "zip": "archive",
    "tar": "archive",
}


def read(path: Path, format: Format, **options: object) -> Reading:
    """Reads a document or lists an archive. See Options for what may be passed."""
    if format not in _MODULES:
        raise CallError(f"{path.name} is {format}, not a document. Read it with load_table.")
    module = importlib.import_module(f"{__name__}.{_MODULES[format]}")
    for_tables = {name: options.pop(name) for name in TABLE_OPTIONS if name in options}
    reading: Reading = module.read(path, Options.checked(format, options))
    if for_tables:
        from deckhand.documents.grid import retype
        from deckhand.tables.options import parse_options

        retype(reading, parse_options(for_tables))
    return reading


def unpack(path: str | os.PathLike[str], into: str | os.PathLike[str] | None = None) -> list[Path]:
    """Extracts an archive into a new folder beside it, or `into` one, and returns the files.

    Nothing is overwritten, and whatever was renamed or skipped is printed.
    """
    from deckhand.documents.unpacking import extract

    files, notes = extract(Path(path), None if into is None else Path(into))
    for note in notes:
        print(note)
    return files
