"""Moves data between Arrow and NumPy by their buffers.

pyarrow.array and pyarrow.scalar import pandas, which takes longer than most files take to read.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Numbers = NDArray[Any]
Mask = NDArray[np.bool_]
# UTF-8 with no higher byte than this has only the letters of Latin-1.
LAST_LATIN_1 = 0xC3


def strings(texts: Sequence[str]) -> pa.Array:
    joined = "".join(texts)
    data = joined.encode(errors="replace")
    parts = texts if len(data) == len(joined) else [t.encode(errors="replace") for t in texts]
    ends = np.zeros(len(texts) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, parts), np.int32, len(texts)), out=ends[1:])
    return from_bytes(ends, data)


def blanks(count: int) -> pa.Array:
    return from_bytes(np.zeros(count + 1, np.int32), b"")


def from_bytes(bounds: Numbers, data: Numbers | bytes) -> pa.Array:
    return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data))


def nullable_bytes(bounds: Numbers, data: Numbers | bytes, valid: Mask) -> pa.Array:
    buffers = [_bits(valid), pa.py_buffer(bounds), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(valid), buffers)


def to_bytes(texts: pa.Array) -> tuple[Numbers, Numbers]:
    """Returns where each text starts (and the last one ends), and all their bytes."""
    bounds = _offsets(texts)
    return (bounds - bounds[0] if bounds[0] else bounds), content(texts)


def filled(texts: pa.Array) -> Mask:
    bounds = _offsets(texts)
    mask: Mask = bounds[1:] > bounds[:-1]
    return mask


def lengths(texts: pa.Array) -> Numbers:
    """Returns each text's length in bytes."""
    bounds = _offsets(texts)
    return bounds[1:] - bounds[:-1]


def content(texts: pa.Array) -> Numbers:
    """Returns all the texts' bytes."""
    bounds = _offsets(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[bounds[0] : bounds[-1]]


def _offsets(texts: pa.Array) -> Numbers:
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, texts.offset * 4)


def from_numpy(values: Numbers, kind: pa.DataType, valid: Mask | None = None) -> pa.Array:
    data = _bits(values) if kind == pa.bool_() else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(kind, len(values), [None if valid is None else _bits(valid), data])


def to_numpy(values: pa.Array, dtype: type[np.generic]) -> Numbers:
    size = np.dtype(dtype).itemsize
    return np.frombuffer(values.buffers()[1] or b"", dtype, len(values), values.offset * size)


def to_mask(flags: pa.Array) -> Mask:
    return to_numpy(flags.cast(pa.uint8()), np.bool_)


def take(values: pa.Array, positions: Numbers) -> pa.Array:
    return values.take(from_numpy(positions.astype(np.int64), pa.int64()))


def empty_as_null(texts: pa.Array) -> pa.Array:
    return nullable_bytes(*to_bytes(texts), filled(texts)).view(pa.string())


def matching(texts: pa.Array, pattern: str) -> Mask:
    return to_mask(pc.match_substring_regex(texts, pattern))


def mentions(texts: pa.Array, pattern: str) -> bool:
    """Searches all the texts as one, which is far quicker than searching each."""
    data = content(texts)
    return bool(matching(from_bytes(np.array([0, len(data)], np.int32), data), pattern)[0])


def perhaps_containing(texts: pa.Array, words: Iterable[bytes]) -> Numbers:
    """Returns the positions of the texts that hold any of these lower-case ASCII words, in either
    case, and of a few others. It is several times as quick as a regular expression."""
    data = content(texts)
    letters = bytearray(len(data))
    lowered = np.bitwise_or(data, 0x20, out=np.frombuffer(letters, np.uint8))
    places = cache(lambda letter: lowered == letter)
    starts = [np.zeros(0, np.int64)]
    for word in words:
        if len(letters) < len(word) or not all(letter in letters for letter in word):
            continue
        found = places(word[0])[: len(letters) - len(word) + 1]
        for offset, letter in enumerate(word[1:], 1):
            found = found & places(letter)[offset : offset + len(found)]
            if not found.any():
                break
        else:
            starts.append(np.flatnonzero(found))
    bounds = _offsets(texts)
    places_found: Numbers = np.concatenate(starts).astype(np.int32) + bounds[0]
    return np.searchsorted(bounds, places_found, "right") - 1


def _bits(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))
