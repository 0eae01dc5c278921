"""Moves data between Arrow and NumPy by their buffers.

pyarrow.array and pyarrow.scalar import pandas, which takes longer than most files take to read.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Numbers = NDArray[Any]
Mask = NDArray[np.bool_]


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


def to_bytes(texts: pa.Array) -> tuple[Numbers, Numbers]:
    """Returns where each text starts (and the last one ends), and all their bytes."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, texts.offset * 4)
    content = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return (bounds - bounds[0] if bounds[0] else bounds), content


def filled(texts: pa.Array) -> Mask:
    bounds, _ = to_bytes(texts)
    mask: Mask = bounds[1:] > bounds[:-1]
    return mask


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
    bounds, data = to_bytes(texts)
    buffers = [_bits(filled(texts)), pa.py_buffer(bounds), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def matching(texts: pa.Array, pattern: str) -> Mask:
    return to_mask(pc.match_substring_regex(texts, pattern))


def mentions(texts: pa.Array, pattern: str) -> bool:
    """Searches all the texts as one, which is far quicker than searching each."""
    _, data = to_bytes(texts)
    return bool(matching(from_bytes(np.array([0, len(data)], np.int32), data), pattern)[0])


def _bits(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))
