"""Reads a text file, or the two ends of one that is too long to hold."""

from __future__ import annotations

import codecs
from pathlib import Path

from deckhand.documents.limits import in_units
from deckhand.documents.options import Options
from deckhand.reader.model import Reading
from deckhand.tables.encoding import decode
from deckhand.tables.wording import counted

MAX_BYTES = 20_000_000
QUICK_BYTES = 1_000_000


def read(path: Path, options: Options) -> Reading:
    size = path.stat().st_size
    limit = QUICK_BYTES if options.quick else MAX_BYTES
    if size <= limit:
        text, notes = _decoded(path.read_bytes(), options)
        lines = text.count("\n") + (not text.endswith("\n"))
        return Reading("text", text=text, notes=notes, extent=counted(lines, "line"))

    # A log's last lines are often the ones that matter.
    with path.open("rb") as file:
        head = file.read(limit // 8 * 4)
        file.seek((size - limit // 2) // 4 * 4)
        tail = file.read()
    newline = _newline(head)
    head = head[: _line_start(head, newline, last=True) or _character_start(head)]
    tail = tail[_line_start(tail, newline, last=False) or len(tail) :]
    gap = in_units(size - len(head) - len(tail))
    start, notes = _decoded(head, options)
    mark = next((m for m in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) if head.startswith(m)), b"")
    end, more = _decoded(mark + tail, options) if tail else ("", [])
    rest = "load_file reads it all" if size <= MAX_BYTES else "search it with rg, or line by line"
    notes = [
        f"Only the first {in_units(len(head))} and last {in_units(len(tail))} were read: {rest}.",
        *dict.fromkeys(notes + more),
    ]
    return Reading("text", text=f"{start}[{gap} not read]\n{end}", notes=notes)


def _decoded(data: bytes, options: Options) -> tuple[str, list[str]]:
    text, notes = decode(data, options.encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n"), notes


def _newline(head: bytes) -> bytes:
    """A line's end as this file spells it: two bytes in UTF-16."""
    sample = head[:65_536]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if 2 * (even + odd) <= sample.count(b"\n"):
        return b"\n"
    return b"\n\x00" if odd > even else b"\x00\n"


def _line_start(data: bytes, newline: bytes, last: bool) -> int:
    """Where the second or the last line starts, so that no character is cut; 0 if there is one."""
    at = data.rfind(newline) if last else data.find(newline)
    while at >= 0 and at % len(newline):
        at = data.rfind(newline, 0, at + 1) if last else data.find(newline, at + 1)
    return at + len(newline) if at >= 0 else 0


def _character_start(data: bytes) -> int:
    """Where the data ends, less any unfinished UTF-8 character."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    decoder.decode(data[-4:])
    return len(data) - len(decoder.getstate()[0])
