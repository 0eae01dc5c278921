"""Splits a block of delimited text in bulk, if every line of it is one well-formed row."""

import csv
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from deckhand.tables import arrays
from deckhand.tables.dialect import Dialect

MOST_COLUMNS = 20_000
_LF, _CR = b"\n\r"


def regular_columns(block: bytes, dialect: Dialect) -> list[pa.Array] | None:
    first_line = re.match(rb"[^\r\n]+", block)
    # A run of spaces is one separator, and a delimiter outside ASCII is several bytes.
    if not first_line or dialect.escape or dialect.delimiter == " " or dialect.delimiter >= "\x7f":
        return None
    quoted = dialect.quote.encode() in block
    if quoted and not (_quotes_pair_up(block, dialect) or _is_well_quoted(block, dialect)):
        return None
    fields = csv.reader(
        [first_line[0].decode()], delimiter=dialect.delimiter, quotechar=dialect.quote
    )
    if (width := len(next(fields))) > MOST_COLUMNS:
        return None
    columns = None if quoted else _cut_at_separators(block, dialect, width)
    return columns or _parsed(block, dialect, width)


def _cut_at_separators(block: bytes, dialect: Dialect, width: int) -> list[pa.Array] | None:
    """Text with no quotes needs no parser, and this takes two thirds of the time of Arrow's."""
    data = np.frombuffer(block, np.uint8)
    separators = data == _LF
    lines = int(np.count_nonzero(separators))
    separators |= data == ord(dialect.delimiter)
    ends = np.flatnonzero(separators)
    line_ends = ends[width - 1 :: width]
    if data[-1] != _LF or len(ends) != lines * width or (data.take(line_ends) != _LF).any():
        return None
    # The block as an array in which cells and their separators alternate.
    # Each separator's start and end are written at once, as the halves of one 64-bit number.
    pairs = np.empty(len(ends) + 1, "<i8")
    pairs[0] = 0
    np.multiply(ends, 1 + (1 << 32), out=pairs[1:])
    pairs[1:] += 1 << 32
    bounds = pairs.view("<i4")[1:]
    if _CR in block:
        returns = data.take(line_ends - 1) == _CR
        if np.count_nonzero(returns) != np.count_nonzero(data == _CR):
            return None
        bounds[2 * width - 1 :: 2 * width] -= returns
    pieces = arrays.from_bytes(bounds, block)
    firsts = arrays.from_numpy(np.arange(0, len(pieces), 2 * width, dtype=np.int32), pa.int32())
    return [pc.take(pieces[2 * index :], firsts, boundscheck=False) for index in range(width)]


def _parsed(block: bytes, dialect: Dialect, width: int) -> list[pa.Array] | None:
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(block) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter, quote_char=dialect.quote, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, null_values=[], column_types=dict.fromkeys(names, pa.string())
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    return None if any(map(_spans_lines, columns)) else columns


def _spans_lines(texts: pa.Array) -> bool:
    data = arrays.content(texts)
    return bool(data.min(initial=255) <= _CR and ((data == _LF) | (data == _CR)).any())


def _quotes_pair_up(block: bytes, dialect: Dialect) -> bool:
    """The usual case, and a quick one to check: each pair of quotes holds a field or adjoins one."""
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == ord(dialect.quote))
    opening, closing = quotes[::2], quotes[1::2]
    is_edge = np.zeros(256, np.bool_)
    is_edge[list(f"{dialect.quote}{dialect.delimiter}\r\n".encode())] = True
    outside = data.take(np.concatenate([opening - 1, closing + 1]), mode="clip")
    return len(opening) == len(closing) and bool(is_edge.take(outside).all())


def _is_well_quoted(block: bytes, dialect: Dialect) -> bool:
    """Allows a quote inside an unquoted value too, as in 5" disk."""
    q, d = dialect.quote, f"\\x{ord(dialect.delimiter):02x}"
    cell = rf"(?:{q}(?:[^{q}\r\n]|{q}{q})*{q}| *(?:[^ {q}{d}\r\n][^{d}\r\n]*)?)"
    whole = arrays.from_bytes(np.array([0, len(block)], np.int32), block)
    return bool(arrays.matching(whole, rf"\A(?:{cell}[{d}\r\n])*{cell}\z")[0])
