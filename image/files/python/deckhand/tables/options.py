"""What a caller may say about how to read a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_args

from deckhand.files.model import CallError, ColumnType

# Gives the results of a workbook's formulas by addresses such as Sales!B2, each as xlsx stores it:
# a type and a text.
Calculate = Callable[[Path], Mapping[str, tuple[str, str]]]


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the evidence in the file."""

    sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    escape_char: str | None = None
    header: bool | None = None
    header_rows: Sequence[int] | None = None
    fill_merged_cells: bool | None = None
    preserve_formatting: bool = False
    decimal: str | None = None
    dayfirst: bool | None = None
    yearfirst: bool = False
    minutesfirst: bool | None = None
    keep_rows: bool = False
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    # The reader supplies these two.
    calculate: Calculate | None = None
    epoch_1904: bool = False


def parse_options(given: Mapping[str, Any]) -> Options:
    known = [one.name for one in fields(Options) if one.name not in ("calculate", "epoch_1904")]
    for name, value in given.items():
        if name not in known:
            raise CallError(f"There is no option {name!r}. Tables take: {', '.join(known)}.")
        if value is not None and (wanted := _wanted_instead(name, value)):
            raise CallError(f"{name} takes {wanted}, not {value!r}.")
    return Options(**{name: value for name, value in given.items() if value is not None})


def _wanted_instead(name: str, value: object) -> str | None:
    match name:
        case "sheet":
            fits, wanted = isinstance(value, str | int), "a name, or a position from 0"
        case "encoding":
            fits, wanted = isinstance(value, str), 'a name such as "cp1252"'
        case "delimiter" | "escape_char":
            fits = isinstance(value, str) and len(value) == 1 and value not in '"\r\n'
            wanted = "one character"
        case "decimal":
            fits, wanted = value in (".", ","), '"." or ","'
        case "header_rows":
            rows = value if isinstance(value, list | tuple | range) else ()
            fits = bool(rows) and all(isinstance(row, int) and row > 0 for row in rows)
            wanted = "a list of row numbers from 1, such as [3, 4]"
        case "types":
            kinds = get_args(ColumnType)
            fits = isinstance(value, Mapping) and all(kind in kinds for kind in value.values())
            wanted = f"a dict from column names to any of {', '.join(kinds)}"
        case _:
            fits, wanted = isinstance(value, bool), "True or False"
            wanted += " (header_rows=[n] names a row)" if name == "header" else ""
    return None if fits else wanted
