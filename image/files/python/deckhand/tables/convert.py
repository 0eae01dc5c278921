"""Turns a column's text into the type that was chosen for it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deckhand.files.model import ColumnType
from deckhand.tables import arrays
from deckhand.tables.arrays import Mask, Numbers
from deckhand.tables.cells import STORED
from deckhand.tables.formats import LAST_SERIAL
from deckhand.tables.moments import (
    DAY,
    LAST_YEAR,
    Moment,
    Order,
    elapsed,
    microseconds,
    read_fields,
)
from deckhand.tables.numerals import Numeral
from deckhand.tables.shapes import Form, Group, Shapes, form_of, with_plain_digits

_SERIAL_OF_1970 = 25569
_SERIAL_OF_1904 = 1462
_MAX_INTEGER_DIGITS = 18


@dataclass
class Plan:
    type: ColumnType
    # How many rows have a value under this plan.
    present: int = 0
    unit: str = ""
    decimal: str = "."
    order: Order = "dmy"
    compact_dates: bool = False
    # Among its dates, a number is a spreadsheet's count of days.
    serials: bool = False
    epoch_1904: bool = False
    # The latest year that two digits can stand for.
    last_year: int = LAST_YEAR
    utc: bool = False
    # "currency" or "unit", if it has several, which then go into a column of their own.
    unit_column: str = ""
    # How many values have a flag, or only a stand-in such as <5. Those too get a column.
    flagged: int = 0
    # Amounts marked CR are the negative ones.
    negative_credits: bool = False
    minutes_first: bool = False
    # Its text is months such as 2025.10, which a spreadsheet stores as 2025.1.
    year_months: bool = False
    # January is written .01, so .1 can only be October.
    padded_months: bool = False

    def accepts(self, form: Form) -> bool:
        if isinstance(form, Numeral):
            digits = form.under(self.decimal)
            if self.serials:
                return not form.negative and (len(digits.positions) <= 5 or not digits.whole)
            if self.type == "integer":
                short = len(digits.positions) <= _MAX_INTEGER_DIGITS
                return digits.whole and short and not form.percent
            return self.type == "number"
        if isinstance(form, Moment):
            if "year" in form.spans:
                return self.type in ("date", "datetime")
            return (
                not form.half
                if self.type == "duration"
                else self.type == "time" and not form.is_length
            )
        return self.type == "boolean" and form in ("true", "false")


def convert(texts: pa.Array, plan: Plan) -> pa.Array:
    if plan.year_months:
        spelt = r"^(\d)[,. ']?(\d{3})[.,]?(\d\d?)(E\+03)?$"
        texts = pc.replace_substring_regex(with_plain_digits(texts), spelt, r"\1\2.\3")
        october = rf"^{STORED}{'?' * plan.padded_months}(\d+)\.1$"
        texts = pc.replace_substring_regex(texts, october, r"\1.10")
    if plan.type == "text":
        return arrays.empty_as_null(_as_shown(texts))
    values, valid = read_values(texts, plan)
    if plan.type == "date":
        return arrays.from_numpy((values // DAY).astype(np.int32), pa.date32(), valid)
    kinds = {
        "integer": pa.int64(),
        "number": pa.float64(),
        "boolean": pa.bool_(),
        "datetime": pa.timestamp("us", "UTC" if plan.utc else None),
        "time": pa.time64("us"),
        "duration": pa.duration("us"),
    }
    return arrays.from_numpy(values, kinds[plan.type], valid)


def read_values(texts: pa.Array, plan: Plan) -> tuple[Numbers, Mask]:
    """Returns the values, with zero where there is none, and which of them are real."""
    values = np.zeros(len(texts), np.float64 if plan.type == "number" else np.int64)
    valid = np.zeros(len(texts), np.bool_)
    for group in Shapes(texts):
        form = form_of(group.shape, plan.compact_dates)
        if not plan.accepts(form):
            continue
        rows = group.positions()
        valid[rows] = True
        if isinstance(form, Moment):
            fields = read_fields(form, group.matrix())
            if plan.type == "duration":
                values[rows], valid[rows] = elapsed(form, fields, plan.minutes_first)
            else:
                values[rows], valid[rows] = microseconds(form, fields, plan.order, plan.last_year)
        elif not isinstance(form, Numeral):
            values[rows] = form == "true"
        elif plan.serials:
            days = np.clip(_numbers(group, form, plan), 0, LAST_SERIAL) - _SERIAL_OF_1970
            values[rows] = np.round((days + plan.epoch_1904 * _SERIAL_OF_1904) * 86_400) * 1_000_000
        else:
            values[rows] = _numbers(group, form, plan)
    return values, valid


def units(texts: pa.Array) -> pa.Array:
    found = np.full(len(texts), "", object)
    for group in Shapes(texts):
        if isinstance(form := form_of(group.shape), Numeral):
            found[group.positions()] = form.unit
    return arrays.empty_as_null(arrays.strings(found.tolist()))


def flag_start(form: Form, plan: Plan) -> int | None:
    """Returns where the part of a value starts that goes into the column of flags, if any does."""
    if isinstance(form, str):
        return 0 if form == "stand-in" and plan.type in ("integer", "number") else None
    return form.flag_at if form.flag_at and plan.accepts(form) else None


def flags(texts: pa.Array, plan: Plan) -> pa.Array:
    found = np.full(len(texts), "", object)
    for group in Shapes(texts):
        if (start := flag_start(form_of(group.shape, plan.compact_dates), plan)) is not None:
            found[group.positions()] = [text[start:].strip() for text in group.texts().to_pylist()]
    return arrays.empty_as_null(arrays.strings(found.tolist()))


def _numbers(group: Group, form: Numeral, plan: Plan) -> Numbers:
    matrix = group.matrix().take(form.under(plan.decimal).positions, axis=1)
    matrix[matrix == ord(",")] = ord(".")
    if form.percent and not form.exponent:
        # Dividing would round twice, and make 0.011000000000000001 of 1.1%.
        matrix = np.hstack([matrix, np.tile(np.frombuffer(b"e-2", np.uint8), (len(matrix), 1))])
    bounds = np.arange(len(matrix) + 1, dtype=np.int32) * np.int32(matrix.shape[1])
    plain = arrays.from_bytes(bounds, np.ascontiguousarray(matrix).reshape(-1))
    if plan.type == "integer":
        values = arrays.to_numpy(plain.cast(pa.int64()), np.int64)
    else:
        values = arrays.to_numpy(plain.cast(pa.float64()), np.float64)
    if form.percent and form.exponent:
        values = values / 100
    negative = form.negative or (plan.negative_credits and form.side == "CR")
    return 0 - values if negative else values


def _as_shown(texts: pa.Array) -> pa.Array:
    if arrays.content(texts).min(initial=255) > ord(STORED):
        return texts
    texts = pc.replace_substring(texts, f"{STORED}Cr", " Cr")  # a sign or a scale, unlike a unit
    return pc.replace_substring_regex(texts, f"^{STORED}([^{STORED}]*).*", r"\1")
