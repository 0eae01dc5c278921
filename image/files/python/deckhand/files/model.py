"""What reading a file gives. This imports no heavy library, so that a profile starts fast."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

ColumnType = Literal["text", "integer", "number", "boolean", "date", "datetime", "time", "duration"]

WorkbookFormat = Literal["xlsx", "xls", "xlsb", "xml2003", "ods"]
DatasetFormat = Literal["sav", "por", "dta", "sas7bdat", "xpt"]
TableFormat = Literal[
    "csv", "json", "jsonl", "xml", "parquet", "sqlite", WorkbookFormat, DatasetFormat
]
MailFormat = Literal["eml", "msg"]
OfficeFormat = Literal["docx", "doc", "odt", "rtf", "pptx", "ppt", "odp"]
DocumentFormat = Literal["pdf", "image", "audio", "html", "mhtml", "text", OfficeFormat, MailFormat]
ArchiveFormat = Literal["zip", "tar"]
# "csv" stands for any delimited text.
Format = TableFormat | DocumentFormat | ArchiveFormat

FEW_VALUES = 30
_LONGEST_MESSAGE = 600
_EXACT_AS_FLOAT = 10**15


class Message(str):
    """English text that a person may be sent, and that can also be put into Chinese.

    The pattern is for str.format. Write it as a literal, and give it an entry in chinese.py.
    """

    _pattern: str
    _values: dict[str, object]

    def __new__(cls, pattern: str, /, **values: object) -> Message:
        # A copy is made from the finished text, whose braces are no longer fields.
        message = super().__new__(cls, pattern.format(**values) if values else pattern)
        message._pattern, message._values = pattern, values
        return message

    def by_language(self) -> dict[str, str]:
        """The text under each language's code, short enough to post."""
        from deckhand.files.chinese import CHINESE

        return {"en": self[:_LONGEST_MESSAGE], "zh": self._translated(CHINESE)[:_LONGEST_MESSAGE]}

    def _translated(self, catalogue: dict[str, str]) -> str:
        """A value that is a message is translated too. Any other, such as a file's name, is not."""
        values = {
            name: value._translated(catalogue) if isinstance(value, Message) else value
            for name, value in self._values.items()
        }
        return catalogue.get(self._pattern, self._pattern).format(**values)


class ReadError(Exception):
    """A file cannot be read. The reason is for a person: it names the cause, and what to do.

    It takes the same arguments as a Message.
    """

    def __init__(self, pattern: str, /, **values: object) -> None:
        self.reason = Message(pattern, **values)
        super().__init__(self.reason)


class CallError(ReadError):
    """What code asked for cannot be done. No upload causes this, so it is not translated."""

    def __init__(self, advice: str) -> None:
        super().__init__("{advice}", advice=advice)


@dataclass
class Column:
    name: str
    type: ColumnType
    # How many of the table's rows have no value here.
    missing: int = 0
    # What was taken off the numbers, such as "€", or "%" where 52% became 0.52; or a time zone.
    unit: str = ""
    # What a statistics file says that the variable is, such as a survey's question.
    label: str = ""
    # All the different values of a column of text, if they are known and at most FEW_VALUES.
    values: tuple[str, ...] = ()


@dataclass
class Table:
    """A table whose counts and types cover every row, whether or not the rows are in memory."""

    # The sheet's or SQL table's name, or else the file's stem. No two in a file are alike.
    name: str
    columns: list[Column]
    row_count: int
    # Yields all the rows afresh on each call, in order and in their final types.
    # A table with no rows yields one empty batch.
    batches: Callable[[], Iterator[pa.RecordBatch]]
    # Whole sentences, the weightiest first: rows set aside, readings that were a choice, checks.
    notes: list[str] = field(default_factory=list)
    # Set when a DataFrame of it might not fit in a sandbox's memory.
    large: bool = False
    # Set for one that describes the others, and comes last. A profile only names it.
    is_appendix: bool = False

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {self.row_count} rows of {[c.name for c in self.columns]}>"

    def schema(self) -> pa.Schema:
        return next(self.batches()).schema

    def rows(self, limit: int | None = None) -> Iterator[tuple[object, ...]]:
        """Yields rows as Python values."""
        left = self.row_count if limit is None else limit
        for batch in self.batches():
            for start in range(0, min(left, batch.num_rows), 4096):
                part = batch.slice(start, min(4096, left - start))
                yield from zip(*(column.to_pylist() for column in part.columns), strict=True)
            left -= batch.num_rows
            if left <= 0:
                return

    def to_pandas(self) -> pd.DataFrame:
        import pandas as pd
        import pyarrow as pa

        data = pa.Table.from_batches(self.batches())
        frame = data.to_pandas(date_as_object=False)
        for name, values in zip(data.column_names, data.columns, strict=True):
            # A gap makes floats of whole numbers, and long ids would lose digits. In pandas'
            # nullable type they would not, but there a test such as != drops the gaps.
            became_floats = values.null_count and pa.types.is_integer(values.type)
            if became_floats and frame[name].abs().max() >= _EXACT_AS_FLOAT:
                frame[name] = pd.Series(values.to_pylist(), dtype=object)
        return frame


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
    # Where the file is not what its name says. The person is told these.
    surprises: list[Message] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Reading of {self.format}: {len(self.text)} characters of .text, .tables={self.tables}>"

    def table(self, sheet: str | int) -> Table:
        """Picks a table by its name, or else by its position from 0."""
        names = [table.name for table in self.tables]
        if str(sheet) in names:
            return self.tables[names.index(str(sheet))]
        if isinstance(sheet, int) and 0 <= sheet < len(names):
            return self.tables[sheet]
        raise CallError(
            f"There is no sheet {sheet!r} with a table in it. The file has {self.table_names()}."
        )

    def table_names(self) -> str:
        names = [repr(table.name) for table in self.tables]
        return (", ".join(names[:30]) or "none") + (", …" if len(names) > 30 else "")

    def all_notes(self) -> list[str]:
        """Returns the file's notes and its tables', which are named if there are several."""
        several = len(self.tables) > 1
        about = ((table.name * several, note) for table in self.tables for note in table.notes)
        return [*self.surprises, *self.notes, *said_once(about)]


def said_once(notes: Iterable[tuple[str, str]]) -> list[str]:
    """Writes each note after the names of all the tables that it is about, where they are given."""
    tables: dict[str, list[str]] = {}
    for table, text in notes:
        tables.setdefault(text, []).extend([table] if table else [])
    return [f"{', '.join(names)}: {text}" if names else text for text, names in tables.items()]
