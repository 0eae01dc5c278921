"""Reads Parquet, whose own types are trusted."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from deckhand.files.model import FEW_VALUES, Column, ColumnType, Format, ReadError, Reading, Table
from deckhand.tables import arrays, wording
from deckhand.tables.assemble import LARGE_BYTES, table_of_records
from deckhand.tables.cells import STORED, cell_text, shown
from deckhand.tables.chunks import CHUNK_CELLS, rows_of
from deckhand.tables.formats import clock
from deckhand.tables.header import unique_names
from deckhand.tables.options import Options

# A query's result keeps its notes in the file's metadata, one on each line.
NOTES_KEY = b"deckhand.notes"
# Every whole number of so many digits is exactly a float.
FLOAT_DIGITS = 15
# A table up to this size is held once it has been counted, and not read again.
HELD_BYTES = 100_000_000

_TYPES: tuple[tuple[Callable[[pa.DataType], bool], ColumnType], ...] = (
    (pa.types.is_integer, "integer"),
    (pa.types.is_floating, "number"),
    (pa.types.is_boolean, "boolean"),
    (pa.types.is_date, "date"),
    (pa.types.is_timestamp, "datetime"),
    (pa.types.is_time, "time"),
)


@dataclass
class Counts:
    """What takes a pass over all of a file's rows to know."""

    rows: int = 0
    size: int = 0
    missing: tuple[int, ...] = ()
    # By position, the different values of each column of text that has few.
    values: dict[int, set[str]] = field(default_factory=dict)

    def add(self, batch: pa.RecordBatch) -> None:
        if not self.rows:
            self.values = {i: set() for i, f in enumerate(batch.schema) if f.type == pa.string()}
        for index, found in list(self.values.items()):
            # The first rows rule out most columns, at little cost.
            for texts in (batch.column(index)[:200], batch.column(index)):
                found.update(pc.unique(texts).drop_null()[: FEW_VALUES + 1].to_pylist())
                if len(found) > FEW_VALUES:
                    del self.values[index]
                    break
        before = self.missing or (0,) * batch.num_columns
        gaps = (pc.is_null(values, nan_is_null=True).true_count for values in batch.columns)
        self.missing = tuple(old + new for old, new in zip(before, gaps, strict=True))
        self.rows, self.size = self.rows + batch.num_rows, self.size + batch.nbytes


def read(path: Path, format: Format, options: Options, counts: Counts | None = None) -> Reading:
    """Whoever has just written the file can give its counts."""
    path = path.absolute()
    notes: list[str] = []
    # First called within batches, which names any damage.
    too_long = cache(lambda: set(_too_long_for_integers(path)))

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
                kept = (file.metadata.metadata or {}).get(NOTES_KEY, b"")
                notes[:] = kept[:4000].decode(errors="replace").splitlines()
                as_text = too_long()
                if not (file.metadata.num_rows and file.num_row_groups):
                    empty = [pa.nulls(0, field.type) for field in file.schema_arrow]
                    yield _plain(
                        pa.RecordBatch.from_arrays(empty, file.schema_arrow.names), as_text
                    )
                size = max(CHUNK_CELLS // max(file.metadata.num_columns, 1), 100)
                for batch in file.iter_batches(size, use_threads=False):
                    yield _plain(batch, as_text)
        except (pa.ArrowException, OSError) as error:
            cause = wording.quoted(str(error), 100)
            raise ReadError(
                "The Parquet file is damaged, encrypted or was cut short: {cause}.", cause=cause
            ) from error

    columns = [column_of(field) for field in next(batches()).schema]
    held: list[pa.RecordBatch] = []
    if counts is None:
        counts = Counts()
        for batch in batches():
            counts.add(batch)
            held = [*held, batch] if counts.size <= HELD_BYTES else []
    for column, missing in zip(columns, counts.missing, strict=True):
        column.missing = missing
    for index, found in counts.values.items():
        columns[index].values = tuple(sorted(found))
    rows = (lambda: iter(held)) if held else batches
    table = Table(path.stem, columns, counts.rows, rows, large=counts.size > LARGE_BYTES)
    table = retyped(table, options) if options.types else table
    if long := sorted(too_long().difference(options.types)):
        table.notes.append(
            f'Kept as text, so as to lose no digit: {wording.names(long)}. types={{{wording.quoted(long[0], 200)}: "number"}} reads floats.'
        )
    return Reading(format, [table], notes=list(notes))


def column_of(field: pa.Field) -> Column:
    if pa.types.is_duration(field.type):
        return Column(field.name, "duration")
    return Column(field.name, _type(field.type), unit=getattr(field.type, "tz", None) or "")


def retyped(table: Table, options: Options) -> Table:
    """Reads the table by the rules for text, so that what a forced type loses is noted."""
    types = {column.name: column.type for column in table.columns} | dict(options.types)
    names = [column.name for column in table.columns]
    options = replace(options, types=types)
    return table_of_records(table.name, names, lambda: rows_of(map(_clocks, table.rows())), options)


def _clocks(row: tuple[object, ...]) -> Iterator[object]:
    """Python's own text for a length of time, such as "1 day, 1:00:00", would not be read back."""
    return (STORED + clock(v.total_seconds()) if isinstance(v, timedelta) else v for v in row)


def _type(kind: pa.DataType) -> ColumnType:
    return next((name for test, name in _TYPES if test(kind)), "text")


def _too_long_for_integers(path: Path) -> Iterator[str]:
    """Warehouses write every whole number as a decimal of 38 digits, however few it needs."""
    with pq.ParquetFile(path) as file:
        wide = [leaf.path for leaf in file.schema if leaf.precision > 18 and not leaf.scale]
        for data in map(_flat, file.iter_batches(columns=wide) if wide else ()):
            for name, values in zip(data.column_names, data.columns, strict=True):
                is_decimal = pa.types.is_decimal(values.type)
                if is_decimal and (pc.max(pc.abs(values)).as_py() or 0) >= 2**63:
                    yield name


def _flat(batch: pa.RecordBatch) -> pa.Table:
    data = pa.Table.from_batches([batch])
    while any(pa.types.is_struct(field.type) for field in data.schema):
        data = data.flatten()
    return data


def _plain(batch: pa.RecordBatch, as_text: Collection[str]) -> pa.RecordBatch:
    data = _flat(batch)
    columns = [
        _plain_column((column.cast(pa.string()) if name in as_text else column).combine_chunks())
        for name, column in zip(data.column_names, data.columns, strict=True)
    ]
    return pa.RecordBatch.from_arrays(columns, unique_names(data.column_names))


def _plain_column(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    kind = values.type
    if pa.types.is_decimal(kind) and kind.scale == 0:
        return values.cast(pa.int64())
    if pa.types.is_decimal128(kind) and kind.precision <= FLOAT_DIGITS and kind.scale > 0:
        # Both sides of the division are exact, so it too rounds once.
        digits = values.view(pa.decimal128(kind.precision, 0)).cast(pa.int64())
        quotients = arrays.to_numpy(digits, np.int64) / 10.0**kind.scale
        return arrays.from_numpy(quotients, pa.float64(), arrays.to_mask(values.is_valid()))
    if pa.types.is_decimal(kind):
        # By way of text, which rounds once.
        return values.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(kind):
        values = values.cast(pa.float64())
        return pc.if_else(pc.is_nan(values), pa.nulls(len(values), pa.float64()), values)
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return values.cast(pa.int64())  # sums of small integers would wrap around
    if pa.types.is_timestamp(kind):
        return values.cast(pa.timestamp("us", kind.tz), safe=False)
    if pa.types.is_duration(kind):
        return values.cast(pa.duration("us"), safe=False)
    if _type(kind) != "text" or pa.types.is_string(kind):
        return values
    if pa.types.is_large_string(kind):
        return values.cast(pa.string())
    return arrays.empty_as_null(arrays.strings([shown(cell_text(v)) for v in values.to_pylist()]))
