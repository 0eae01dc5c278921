"""The types that a column can be saved as. Each turns the database's text into Arrow's values."""

import zoneinfo
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deckhand.tables import arrays
from deckhand.tables.parquet import FLOAT_DIGITS

# A decimal has one of these few, so that a longer value seldom changes its column's type.
PRECISIONS = (FLOAT_DIGITS, 38, 76)
# Python's dates end here, in microseconds from 1970.
FIRST_MICRO, LAST_MICRO = -62_135_596_800_000_000, 253_402_300_799_999_999


class Form:
    """Its convert raises ValueError for a value that does not fit."""

    def __init__(self, convert: Callable[[pa.Array], pa.Array] = lambda texts: texts) -> None:
        self._convert = convert
        # What whoever uses the column must know. It follows the column's name.
        self.note = ""

    def convert(self, values: pa.Array) -> pa.Array:
        return self._convert(values.cast(pa.string()))


class Binary(Form):
    def convert(self, values: pa.Array) -> pa.Array:
        return values


class Text(Form):
    def convert(self, values: pa.Array) -> pa.Array:
        with suppress(ValueError):
            return values.cast(pa.string())
        self.note = "has bytes that are not UTF-8, which were replaced by \ufffd."
        texts = [value and value.decode(errors="replace") for value in values.to_pylist()]
        return pa.array(texts, pa.string())


class Float(Form):
    def convert(self, values: pa.Array) -> pa.Array:
        numbers = values.cast(pa.string()).cast(pa.float64())
        if pc.is_finite(numbers).false_count:
            self.note = "has NaN or infinity. load_table reads NaN as missing."
        return numbers


class Decimal(Form):
    """Widens as its values need, since a database's own decimals may have no fixed scale."""

    whole = 1
    scale = 0

    def convert(self, values: pa.Array) -> pa.Array:
        texts = values.cast(pa.string())
        if len(texts) > texts.null_count:
            self._widen(pc.ascii_ltrim(texts.drop_null(), "-"))
        digits = next(most for most in PRECISIONS if most >= self.whole + self.scale)
        kind = pa.decimal256 if digits == PRECISIONS[-1] else pa.decimal128
        return texts.cast(kind(digits, self.scale))

    def _widen(self, texts: pa.Array) -> None:
        if arrays.content(texts).max(initial=0) > ord("9"):
            raise ValueError("a number has an exponent, or is not finite")
        lengths = arrays.lengths(texts)
        points = arrays.to_numpy(pc.find_substring(texts, "."), np.int32)
        whole = np.where(points < 0, lengths, points)
        self.whole = max(self.whole, int(whole.max()))
        self.scale = max(self.scale, int((lengths - whole).max()) - 1)
        if self.whole + self.scale > PRECISIONS[-1]:
            raise ValueError("a number has too many digits")
        # Digits far behind the point, as in any quotient, are not missed.
        if self.scale and self.whole + min(self.scale, 2) > FLOAT_DIGITS:
            self.note = (
                "has more digits than the floats that load_table gives. "
                "pd.read_parquet gives them exactly."
            )


class Moment(Form):
    """A date or a timestamp. PostgreSQL's two infinities become the ends of the calendar."""

    def __init__(self, kind: pa.DataType) -> None:
        super().__init__()
        self.kind = kind

    def convert(self, values: pa.Array) -> pa.Array:
        texts = values.cast(pa.string())
        if arrays.content(texts).max(initial=0) == ord("y"):
            self.note = "has infinity or -infinity, saved as 9999-12-31 and 0001-01-02."
            time = " 00:00:00Z" if getattr(self.kind, "tz", None) else ""
            texts = pc.replace_substring(texts, "-infinity", "0001-01-02" + time)
            texts = pc.replace_substring(texts, "infinity", "9999-12-31" + time)
        if (arrays.content(texts) == ord("?")).any():
            self.note = (
                "has times from the hour that repeats when the clocks go back. The database did "
                "not say which of the two, so each is saved as the first, and may be an hour "
                "early. To tell them apart, select the column's Unix time."
            )
            texts = pc.ascii_rtrim(texts, "?")
        moments = texts.cast(self.kind)
        micros = arrays.to_numpy(moments.cast(pa.timestamp("us")).drop_null(), np.int64)
        if not FIRST_MICRO <= micros.min(initial=0) <= micros.max(initial=0) <= LAST_MICRO:
            raise ValueError("a date is outside the years 1 to 9999")
        return moments


def _integers(texts: pa.Array) -> pa.Array:
    return texts.cast(pa.int64())


def _booleans(texts: pa.Array) -> pa.Array:
    if pc.match_substring_regex(texts, "^(t|true|1|f|false|0)$").false_count:
        raise ValueError("a value is neither true nor false")
    return pc.match_substring_regex(texts, "^[t1]")


def _times(texts: pa.Array) -> pa.Array:
    dated = pc.binary_replace_slice(texts, 0, 0, "1970-01-01 ")
    return dated.cast(pa.timestamp("us")).cast(pa.time64("us"))


def _durations(seconds: pa.Array) -> pa.Array:
    micros = seconds.cast(pa.decimal128(18, 6)).view(pa.decimal128(18, 0))
    return micros.cast(pa.int64()).cast(pa.duration("us"))


def _zone(name: str) -> str:
    with suppress(ValueError, LookupError, OSError):
        if name != "localtime":  # which here would be another machine's
            return zoneinfo.ZoneInfo(name).key
    return "UTC"


def _candidates(kind: str, zone: str) -> Iterator[Form]:
    """Yields the forms for one of the gateway's types, the best first. The last takes anything."""
    simple = {"boolean": _booleans, "time": _times, "duration": _durations}
    moments = {"date": pa.date32(), "timestamp": pa.timestamp("us")}
    if kind in ("text", "binary"):
        yield Text() if kind == "text" else Binary()
        return
    if kind in simple:
        yield Form(simple[kind])
    elif kind in moments:
        yield Moment(moments[kind])
    elif kind == "instant":
        yield Moment(pa.timestamp("us", _zone(zone)))
    if kind != "float":
        yield Form(_integers)
        yield Decimal()
    yield Float()
    text = Text()
    text.note = f"is text, since not all of its values are of the type {kind}."
    yield text


class Column:
    """Keeps to the best form that has taken each value so far."""

    def __init__(self, name: str, kind: str, zone: str) -> None:
        self.name = name
        self._forms = _candidates(kind, zone)
        self.form = next(self._forms)

    def convert(self, values: pa.Array) -> pa.Array:
        while True:
            with suppress(ValueError):
                return self.form.convert(values)
            self.form = next(self._forms)
