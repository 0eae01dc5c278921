"""Reads what the gateway's feature/sql/stream.go writes, which also gives the layout."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from deckhand.tables import arrays

IS_LONG, IS_NULL = 254, 255


def read_json(source: BinaryIO) -> Any:
    return json.loads(_exactly(source, _count(source)))


def read_batches(source: BinaryIO, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Yields the values as bytes. A stream that just stops is an error, and never a short result."""
    while rows := _count(source):
        columns = []
        for _ in schema:
            short = np.frombuffer(_exactly(source, rows), np.uint8)
            valid, long = short != IS_NULL, np.flatnonzero(short == IS_LONG)
            lengths = (short * valid).astype(np.int32)
            lengths[long] = np.frombuffer(_exactly(source, 4 * len(long)), "<i4")
            ends = np.zeros(rows + 1, np.int32)
            np.cumsum(lengths, out=ends[1:])
            data = _exactly(source, int(ends[-1]))
            columns.append(arrays.nullable_bytes(ends, data, valid))
        yield pa.RecordBatch.from_arrays(columns, schema=schema)


def _count(source: BinaryIO) -> int:
    return int.from_bytes(_exactly(source, 4), "little")


def _exactly(source: BinaryIO, size: int) -> bytes:
    data = source.read(size)
    if len(data) < size:
        raise EOFError("the result broke off")
    return data
