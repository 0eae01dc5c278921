"""Reads a text file, or the two ends of one that is too long to hold."""

from pathlib import Path

from deckhand.documents.options import Options
from deckhand.files.decoding import Text
from deckhand.files.limits import in_units
from deckhand.files.model import Reading
from deckhand.tables.wording import counted

MAX_BYTES = 20_000_000
QUICK_BYTES = 1_000_000


def read(path: Path, options: Options) -> Reading:
    size = path.stat().st_size
    limit = QUICK_BYTES if options.quick else MAX_BYTES
    if size <= limit:
        source = Text.of_file(path, options.encoding)
        text = _unix_lines("".join(source.strings()))
        lines = text.count("\n") + (not text.endswith("\n"))
        return Reading("text", text=text, notes=source.notes, extent=counted(lines, "line"))

    # A log's last lines are often the ones that matter.
    with path.open("rb") as file:
        head = file.read(limit // 2)
        file.seek(size - limit // 2)
        tail = file.read()
    # Cut at the same byte of a line feed, the two ends join into valid text even in UTF-16.
    last, first = head.rfind(b"\n"), tail.find(b"\n")
    head, tail = (head[:last], tail[first:]) if last > 0 and first >= 0 else (head, b"")
    source = Text(lambda: (head, tail), options.encoding, whole=False)
    start, end = (_unix_lines(block.decode(errors="ignore")) for block in source.utf8_blocks())
    # That byte may also be half of a UTF-16 character, so the line at each cut is dropped.
    start, end = start.rpartition("\n")[0] or start, end.partition("\n")[2]
    gap = in_units(size - len(head) - len(tail))
    rest = "load_file reads it all" if size <= MAX_BYTES else "search it with rg, or line by line"
    notes = [
        f"Only the first {in_units(len(head))} and last {in_units(len(tail))} were read: {rest}.",
        *source.notes,
    ]
    return Reading("text", text=f"{start}\n[{gap} not read]\n{end}", notes=notes)


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
