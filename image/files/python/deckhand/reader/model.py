"""What reading a file gives. This imports no heavy library, so that a profile starts fast."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pyarrow as pa

ColumnType = Literal["text", "integer", "number", "boolean", "date", "datetime", "time"]

TableFormat = Literal["csv", "xlsx", "xls", "ods", "json", "jsonl", "parquet", "sqlite"]
DocumentFormat = Literal["pdf", "image", "docx", "pptx", "html", "text"]
ArchiveFormat = Literal["zip", "tar"]
# "csv" stands for any delimited text.
Format = TableFormat | DocumentFormat | ArchiveFormat


class ReadError(Exception):
    """A file cannot be read. The message is for a person: it names the cause, and any cure."""


@dataclass
class Column:
    name: str
    type: ColumnType
    # How many of the table's rows have no value here.
    missing: int = 0
    # What was taken off the numbers, such as "€", or "%" where 52% became 0.52.
    unit: str = ""


@dataclass
class Table:
    """A table whose counts and types cover every row, whether or not the rows are in memory."""

    # The sheet's or SQL table's name, or else the file's stem. No two in a file are alike.
    name: str
    columns: list[Column]
    row_count: int
    # Yields all the rows afresh on each call, in order and in their final types.
    batches: Callable[[], Iterator[pa.RecordBatch]]
    # Whole sentences, the weightiest first: rows set aside, readings that were a choice, checks.
    notes: list[str] = field(default_factory=list)
    # Set when a DataFrame of it might not fit in a sandbox's memory.
    large: bool = False


@dataclass
class Reading:
    format: Format
    tables: list[Table] = field(default_factory=list)
    # A document's text as Markdown, with its tables in place; an archive's listing.
    text: str = ""
    # As for a table, about the file as a whole.
    notes: list[str] = field(default_factory=list)
    # Its size in its own terms, such as "12 pages", where row counts do not say it.
    extent: str = ""
