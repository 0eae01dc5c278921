"""How much a small file may grow into. docs/documents.md states these figures."""

from pathlib import Path

from deckhand.files.model import ReadError

# An archive: room for a large export, and for the archive itself, in a 5 GB workspace.
MAX_UNPACKED_BYTES = 3_000_000_000
MAX_ENTRIES = 50_000

# A Word or PowerPoint file is loaded whole, and its XML takes ten times its size as a tree.
MAX_DOCUMENT_BYTES = 1_000_000_000
MAX_MARKUP_BYTES = 100_000_000
# Real Office files shrink some 5 to 50 times; a large one that shrank this much is a bomb.
MAX_OFFICE_RATIO = 200

MAX_PIXELS = 120_000_000


def check_entries(path: Path, count: int) -> None:
    if count > MAX_ENTRIES:
        raise ReadError(
            "{name} holds more than the limit of {limit:,} entries. Split it, or send only "
            "the files that are needed.",
            name=path.name,
            limit=MAX_ENTRIES,
        )


def check_unpacked(path: Path, size: int, limit: int | None = None) -> None:
    limit = limit or MAX_UNPACKED_BYTES
    if size > limit:
        raise ReadError(
            "{name} unpacks to more than the limit of {limit}. Split it, or send only the "
            "part that is needed.",
            name=path.name,
            limit=in_units(limit),
        )


def in_units(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("KB", 10**3)):
        if size >= scale:
            return f"{size / scale:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{size} B"
