"""Works out how bytes spell text."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from deckhand.reader.message import Message
from deckhand.reader.model import CallError, ReadError
from deckhand.tables.codepages import likeliest

BLOCK_BYTES = 1 << 21
_FIRST_BLOCK_BYTES = 1 << 17
_EVIDENCE_BYTES = 20_000
# UTF-32's mark begins with UTF-16's, so it comes first.
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN_FALLBACK = "deckhand-cp1252"


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WESTERN_FALLBACK, _as_western)


@dataclass(frozen=True)
class Encoding:
    codec: str
    errors: str = "strict"
    notes: tuple[str, ...] = ()
    # Every byte was seen to be UTF-8, and need not be decoded again.
    verified: bool = False


def decode(data: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """Returns the text, and a note if its encoding was a guess."""
    found = detect([data], encoding)
    return "".join(_texts([data], found)), list(found.notes)


def detect(blocks: Iterable[bytes], named: str | None = None) -> Encoding:
    """Looks at every block, since the first byte that is not UTF-8 may be near the end."""
    if named:
        try:
            "".encode(named)
            return Encoding(codecs.lookup(named).name)
        except LookupError:
            raise CallError(
                f'"{named}" is not a known encoding. Try one such as "utf-8", "cp1252" or "gbk".'
            ) from None
    decoder = codecs.getincrementaldecoder("utf-8")()
    evidence = bytearray()
    good_characters = 0
    for index, block in enumerate(blocks):
        if index == 0 and (wide := _wide_encoding(block)):
            return wide
        if block.isascii() and not decoder.getstate()[0]:
            continue
        try:
            good_characters += len(block) - len(decoder.decode(block))
        except UnicodeDecodeError:
            decoder.reset()
            evidence += _odd_lines(block)
            if len(evidence) >= _EVIDENCE_BYTES:
                break
    if not evidence and decoder.getstate()[0]:
        if good_characters:
            note = "The file ends in the middle of a character, so it may have been cut short."
            return Encoding("utf-8", "replace", (note,))
        evidence += _odd_lines(block[-200:])
    return (
        _guess(bytes(evidence), good_characters) if evidence else Encoding("utf-8", verified=True)
    )


def file_blocks(path: Path, start: int = 0) -> Iterator[bytes]:
    # The first is small, since often only the first rows are wanted.
    size = min(BLOCK_BYTES, _FIRST_BLOCK_BYTES)
    with path.open("rb") as file:
        while True:
            # Ending a block with its line spares readers of lines from copying it.
            file.seek(start + size)
            size += len(file.readline(BLOCK_BYTES >> 7))
            file.seek(start)
            if not (block := file.read(size)):
                return
            yield block
            start, size = start + len(block), BLOCK_BYTES


def file_texts(path: Path, encoding: Encoding) -> Iterator[str]:
    return _texts(file_blocks(path), encoding)


class Utf8File:
    """A file as UTF-8 without a byte-order mark. Its encoding is worked out only once a byte
    needs it, so a file in ASCII is read just once."""

    def __init__(self, path: Path, named: str | None) -> None:
        self._path = path
        self._encoding = detect((), named) if named else None

    def notes(self) -> list[str]:
        return list(self._encoding.notes) if self._encoding else []

    def blocks(self) -> Iterator[bytes]:
        start = 0
        if self._encoding is None:
            for block in file_blocks(self._path):
                if not block.isascii() or (not start and _wide_encoding(block)):
                    break
                yield block
                start += len(block)
            else:
                return
            self._encoding = self._encoding or detect(file_blocks(self._path))
        rest = file_blocks(self._path, start)
        if self._encoding.verified:
            yield next(rest, b"").removeprefix(codecs.BOM_UTF8)
            yield from rest
        else:
            yield from (text.encode() for text in _texts(rest, self._encoding))


def _texts(blocks: Iterable[bytes], encoding: Encoding) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding.codec)(encoding.errors)
    try:
        for index, block in enumerate(blocks):
            text = decoder.decode(block)
            yield text if index else text.lstrip("\ufeff")
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        cut = "truncated" in str(error) or "unexpected end" in str(error)
        raise ReadError(
            Message(
                "The file ends in the middle of a character, so it seems to have been cut short."
            )
            if cut
            else Message(
                "The file is not valid {encoding} text. Pass another encoding, or none.",
                encoding=encoding.codec,
            )
        ) from None


def _wide_encoding(start: bytes) -> Encoding | None:
    for mark, codec in BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return Encoding(codec)
    # Separators, digits and line ends all have a zero byte on the same side.
    sample = start[:8192]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(len(sample) / 20, 4 * min(even, odd), 1):
        codec = "utf-16-le" if odd > even else "utf-16-be"
        note = f'The text has no byte-order mark and was read as {codec}; encoding="…" overrides.'
        return Encoding(codec, notes=(note,))
    return None


def _odd_lines(block: bytes) -> bytes:
    lines = block.splitlines()
    if len(block) >= min(BLOCK_BYTES, _FIRST_BLOCK_BYTES) and len(lines) > 2:
        # The block's edges may split a character.
        lines = [line for line in lines[1:-1] if not line.isascii()] or lines
    odd = (line for line in lines if not line.isascii())
    return b"\n".join(odd)[:_EVIDENCE_BYTES] + b"\n"


def _guess(evidence: bytes, good_characters: int) -> Encoding:
    lines = evidence.splitlines()
    valid = sum("\ufffd" not in line.decode("utf-8", "replace") for line in lines)
    # Text in a code page is seldom valid UTF-8 by chance, and then only for a character or two.
    as_utf8 = evidence.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    whole = sum(character > "\x7f" for character in as_utf8) - broken
    mostly_utf8 = valid * 2 >= len(lines) and whole >= broken
    if good_characters > 8 or mostly_utf8 or evidence.startswith(codecs.BOM_UTF8):
        note = "The text is UTF-8 but for some bytes, which were read as Windows-1252."
        return Encoding("utf-8", _WESTERN_FALLBACK, (note,))
    codec, label = likeliest(evidence)
    note = (
        f"The text is not UTF-8; it was read as {codec} ({label}), which is a guess. "
        'If letters look wrong, pass encoding="…".'
    )
    return Encoding(codec, "replace", (note,))
