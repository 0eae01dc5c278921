"""Turns bytes into text, in the encoding that the caller names or that chardet finds."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

from deckhand.files.model import CallError, ReadError

# docs/tables.md lists these.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("gb18030", "cp932", "big5", "cp949", "mac-roman", "cp850"),
)
BLOCK_BYTES = 1 << 21
_FIRST_BLOCK_BYTES = 1 << 17
_SAMPLE_BYTES = 200_000
_CONTEXT_BYTES = 1000
# For bytes.translate: 1 where a byte is not ASCII text. A zero byte is a sign of UTF-16.
_NOT_ASCII = bytes(not 0 < byte < 128 for byte in range(256))


def detect(
    data: bytes, among: Iterable[str] | None = ENCODINGS, *, whole: bool = True
) -> tuple[str, str]:
    """Returns the encoding and the media type. Data that is not whole may end mid-character."""
    # chardet says the same of valid UTF-8, but takes a tenth of a second to load.
    try:
        if "\0" not in codecs.getincrementaldecoder("utf-8")().decode(data, whole):
            return "utf-8", "text/plain"
    except UnicodeDecodeError:
        pass
    import chardet

    found = chardet.detect(
        data,
        prefer_superset=True,
        include_encodings=among,
        compat_names=False,
        no_match_encoding=None,
    )
    return (found["encoding"] or "utf-8").removesuffix("-sig"), found["mime_type"] or ""


class Text:
    """Text that is decoded a block at a time, as often as it is read."""

    def __init__(
        self, source: Callable[[], Iterable[bytes]], encoding: str | None, *, whole: bool = True
    ) -> None:
        self._source, self._whole = source, whole
        self._encoding = _codec_name(encoding) if encoding else None
        # Complete once the text has been read to its end.
        self.notes: list[str] = []

    @classmethod
    def of_file(cls, path: Path, encoding: str | None) -> Self:
        return cls(lambda: _file_blocks(path), encoding)

    def detect_encoding(self, sample: bytes, among: Iterable[str] | None = ENCODINGS) -> None:
        encoding, _ = detect(sample, among, whole=self._whole and len(sample) < _SAMPLE_BYTES)
        self._encoding = encoding
        text = sample[:_SAMPLE_BYTES].decode(encoding, "ignore")
        if text != sample[:_SAMPLE_BYTES].decode("utf-8", "ignore"):
            words = (word for word in re.split(r"[\0-@\[-`{-~]+", text) if not word.isascii())
            shown = ", ".join(f'"{word[:20]}"' for word in list(dict.fromkeys(words))[:4])
            self.notes = [
                f"The text was read as {encoding}{shown and f', which gives {shown}'}. "
                'If letters look wrong, pass encoding="…".'
            ]

    def strings(self) -> Iterator[str]:
        return codecs.iterdecode(self.utf8_blocks(), "utf-8")

    def utf8_blocks(self) -> Iterator[bytes]:
        """Yields each of the source's blocks as UTF-8, without a byte-order mark."""
        decoder, end = None, 0
        try:
            for block in self._source():
                start, end = end, end + len(block)
                # Detection waits for a byte that needs it, so a file in ASCII is read only once.
                if not self._encoding and (not block.isascii() or (not start and 0 in block)):
                    self.detect_encoding(sample_of(self._source()))
                if self._encoding:
                    decoder = decoder or codecs.getincrementaldecoder(self._encoding)()
                    text = decoder.decode(block)
                    block = block if self._encoding == "utf-8" else text.encode()
                yield block if start else block.removeprefix(codecs.BOM_UTF8)
        except UnicodeError as error:
            # The error's position counts from bytes that the decoder held over from the last block.
            back = len(error.object) - error.start if isinstance(error, UnicodeDecodeError) else 0
            raise ReadError(
                "The file is not valid {encoding} text at byte {position:,}: it is damaged, "
                'or in another encoding, or in several. Save it as UTF-8, or pass encoding="…".',
                encoding=self._encoding,
                position=end - back + 1,
            ) from None
        if self._whole and decoder and decoder.getstate()[0]:
            raise ReadError(
                "The file ends in the middle of a character, so it seems to have been cut short."
            )


def sample_of(blocks: Iterable[bytes]) -> bytes:
    """The first line and the first 200 kB of lines that are not ASCII, however late they come."""
    sample = bytearray()
    for index, block in enumerate(blocks):
        end = 0
        if index == 0:
            end = block.find(b"\n", 0, _CONTEXT_BYTES) + 1 or _CONTEXT_BYTES
            sample += block[:end]
        elif block.isascii() and 0 not in block:
            continue
        marks = block.translate(_NOT_ASCII)
        while (found := marks.find(1, end)) >= 0:
            # One line can be a whole file, as in JSON, so little of its ASCII start is kept.
            earliest = max(end, found - _CONTEXT_BYTES)
            start = block.rfind(b"\n", earliest, found) + 1 or earliest
            end = block.find(b"\n", found) + 1 or len(block)
            sample += block[start:end]
            if len(sample) >= _SAMPLE_BYTES:
                return bytes(sample)
    return bytes(sample)


def _codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)  # unlike lookup, this refuses codecs such as "base64"
    except LookupError:
        raise CallError(
            f'"{encoding}" is not a known encoding. Try one such as "utf-8", "cp1252" or "gbk".'
        ) from None
    return codecs.lookup(encoding).name


def _file_blocks(path: Path) -> Iterator[bytes]:
    # The first is small, since often only the first rows are wanted.
    start, size = 0, min(BLOCK_BYTES, _FIRST_BLOCK_BYTES)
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
