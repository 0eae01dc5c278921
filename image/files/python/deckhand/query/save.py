"""Writes a result's file, whole or not at all, and describes it for the model."""

import itertools
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from deckhand.query import forms, stream
from deckhand.reader.profile import profile
from deckhand.tables.header import unique_names
from deckhand.tables.options import Options
from deckhand.tables.parquet import NOTES_KEY, read_parquet

ROW_GROUP_BYTES = 16 << 20
PROFILE_BUDGET = 3000
# A result within both of these is shown whole.
WHOLE_ROWS, WHOLE_BYTES = 100, 5000


def save(source: BinaryIO, stem: str, scratch: Path) -> tuple[int, Path]:
    """Keeps the rows as they came until all have been seen, since the last may change a type."""
    columns = stream.read_json(source)
    names = unique_names([column["Name"] for column in columns])
    raw = pa.schema([(name, pa.binary()) for name in names])
    ladders = [forms.candidates(column["Type"], column["Zone"]) for column in columns]
    first = [next(ladder) for ladder in ladders]
    spool, partial = scratch / "rows", scratch / "result"

    def spooled() -> Iterator[pa.RecordBatch]:
        with pa.OSFile(str(spool)) as file:
            yield from pa.ipc.open_stream(file)

    fits = [True] * len(columns)
    with pa.OSFile(str(spool), "w") as file, pa.ipc.new_stream(file, raw) as writer:
        for batch in stream.read_batches(source, raw):
            writer.write_batch(batch)
            fits = [ok and _fits(first[i], batch.column(i)) for i, ok in enumerate(fits)]
    notes: list[str] = stream.read_json(source) or []

    def best(i: int) -> forms.Form:
        return next(f for f in ladders[i] if all(_fits(f, b.column(i)) for b in spooled()))

    chosen = [first[i] if ok else best(i) for i, ok in enumerate(fits)]
    notes += [f"{n!r} {form.note}" for n, form in zip(names, chosen, strict=True) if form.note]
    types = [form.convert(pa.nulls(0, pa.binary())).type for form in chosen]
    schema = pa.schema(zip(names, types, strict=True), {NOTES_KEY: "\n".join(notes)})
    _write(partial, schema, chosen, spooled())

    for number in itertools.count(1):
        with suppress(FileExistsError):
            os.link(partial, path := Path(f"{stem}-{number}.parquet"))
            break
    return number, path


def _fits(form: forms.Form, values: pa.Array) -> bool:
    try:
        form.survey(values)
    except ValueError:
        return False
    return True


def _write(
    path: Path, schema: pa.Schema, chosen: list[forms.Form], batches: Iterator[pa.RecordBatch]
) -> None:
    texts = [field.name for field in schema if pa.types.is_string(field.type)]
    with pq.ParquetWriter(
        path, schema, use_dictionary=texts, write_statistics=False, store_decimal_as_integer=True
    ) as writer:
        group, size = [], 0
        for batch in batches:
            columns = [form.convert(batch.column(i)) for i, form in enumerate(chosen)]
            group.append(pa.RecordBatch.from_arrays(columns, schema=schema))
            if (size := size + batch.nbytes) > ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def describe(path: Path) -> str:
    """Returns the usual profile. For a small result, every row follows it in place of a sample."""
    reading = read_parquet(path, Options())
    rows = _all_rows(path) if reading.tables[0].row_count <= WHOLE_ROWS else None
    if rows is None:
        return profile(reading, path.name, PROFILE_BUDGET)
    return "\n".join([profile(reading, path.name, PROFILE_BUDGET, sample_rows=0), *rows])


def _all_rows(path: Path) -> list[str] | None:
    """Reads the file's own values, and not the reader's, so that decimals are exact."""
    lines, size = [], 0
    with pq.ParquetFile(path) as file:
        header = " | ".join(map(_shown, file.schema_arrow.names))
        for batch in file.iter_batches(1, use_threads=False):
            lines.append(" | ".join(_shown(column[0].as_py()) for column in batch.columns))
            if (size := size + len(lines[-1].encode())) + len(header) > WHOLE_BYTES:
                return None
    return ["All the rows:", header, *lines] if lines else []


def _shown(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bytes():
            return "\\x" + value.hex()
        case Decimal():
            return re.sub(r"(\.\d\d\d*?)0+$", r"\1", f"{value:f}")  # a quotient has many zeros
        case str() if value in ("", "NULL") or "|" in value or value != " ".join(value.split()):
            return json.dumps(value, ensure_ascii=False)
    return str(value)
