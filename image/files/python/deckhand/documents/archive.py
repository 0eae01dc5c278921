"""Lists an archive, writing nothing."""

from pathlib import Path

from deckhand.documents.budget import Budget
from deckhand.documents.entries import Entry, entries
from deckhand.documents.options import Options
from deckhand.files import errors, limits
from deckhand.files.model import Message, Reading
from deckhand.tables.wording import counted

MAX_LISTED = 500
# A compressed tar is decompressed to be listed; a quick reading does not start on more than this.
_QUICK_SKIP_BYTES = 200_000_000


def read(path: Path, options: Options) -> Reading:
    budget = Budget(options.quick)
    notes: list[str] = []
    found: list[Entry] = []
    complete, may_stop = True, options.quick and options.format == "tar"
    with errors.parsing(path, Message("archive")):
        for entry in entries(path, options.format, notes):
            if not entry.is_junk and (entry.open or entry.oddity):
                found.append(entry)
            if entry.size is None:
                entry.size = _measure(path, entry, budget)
                complete = entry.size is not None
            elif may_stop and (budget.is_spent() or entry.size > _QUICK_SKIP_BYTES):
                complete = False
                break
    if not complete:
        notes.append("Only the archive's start was examined. load_file lists it all.")
    if len(found) > MAX_LISTED:
        notes.append(f"The first {MAX_LISTED} of {len(found):,} entries are listed.")
    if not found:
        notes.append("The archive holds no files.")
    files = counted(sum(entry.open is not None for entry in found), "file")
    total = limits.in_units(sum(entry.size or 0 for entry in found))
    return Reading(
        options.format,
        text="\n".join(map(_line, found[:MAX_LISTED])),
        notes=notes,
        extent=f"{files}, {total} once unpacked" if complete else f"at least {files}",
    )


def _measure(path: Path, entry: Entry, budget: Budget) -> int | None:
    assert entry.open
    size = 0
    with entry.open() as stream:
        while chunk := stream.read(1 << 20):
            size += len(chunk)
            limits.check_unpacked(path, size)
            if budget.is_spent():
                return None
    return size


def _line(entry: Entry) -> str:
    size = "size not known yet" if entry.size is None else limits.in_units(entry.size)
    detail = f"{entry.oddity}, which is not unpacked" if entry.oddity else size
    return "".join(c if c.isprintable() else "?" for c in f"- {entry.name[:300]} ({detail})")
