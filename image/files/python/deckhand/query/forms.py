"""The types that a column can be saved as. Each turns the database's text into Arrow's values."""

import zoneinfo
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deckhand.tables import arrays

INT64_DIGITS, DECIMAL128_DIGITS, DECIMAL256_DIGITS, FLOAT_DIGITS = 18, 38, 76, 15
# Python's dates end here, in seconds from 1970.
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799


class Form:
    """Survey sees every value before convert sees any, and raises ValueError for one that does not fit."""

    def __init__(self, convert: Callable[[pa.Array], pa.Array] = lambda texts: texts) -> None:
        self._convert = convert
        # What whoever uses the column must know. It follows the column's name.
        self.note = ""

    def survey(self, values: pa.Array) -> None:
        self.convert(values)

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
    def survey(self, values: pa.Array) -> None:
        if pc.any(pc.invert(pc.is_finite(self.convert(values)))).as_py():
            self.note = "has NaN or infinity. load_table reads NaN as missing."

    def convert(self, values: pa.Array) -> pa.Array:
        return values.cast(pa.string()).cast(pa.float64())


class Decimal(Form):
    """Is as wide as its values need, since a database's own decimals may have no fixed scale."""

    whole = 1
    scale = 0

    def survey(self, values: pa.Array) -> None:
        texts = pc.ascii_ltrim(values.drop_null().cast(pa.string()), "-")
        if not len(texts):
            return
        texts.cast(pa.float64())
        if arrays.content(texts).max() > ord("9"):
            raise ValueError("a number has an exponent, or is not finite")
        lengths = arrays.lengths(texts)
        points = arrays.to_numpy(pc.find_substring(texts, "."), np.int32)
        whole = np.where(points < 0, lengths, points)
        self.whole = max(self.whole, int(whole.max()))
        self.scale = max(self.scale, int((lengths - whole).max()) - 1)
        if self.whole + self.scale > DECIMAL256_DIGITS:
            raise ValueError("a number has too many digits")
        # Digits far behind the point, as in any quotient, are not missed.
        if self.whole + min(self.scale, 2) > (FLOAT_DIGITS if self.scale else INT64_DIGITS):
            self.note = (
                "has more digits than the floats that load_table gives. "
                "pd.read_parquet gives them exactly."
            )

    def convert(self, values: pa.Array) -> pa.Array:
        digits = self.whole + self.scale
        kind = pa.decimal128 if digits <= DECIMAL128_DIGITS else pa.decimal256
        return values.cast(pa.string()).cast(kind(digits, self.scale))


class Moment(Form):
    """A date or a timestamp. PostgreSQL's two infinities become the ends of the calendar."""

    def __init__(self, kind: pa.DataType) -> None:
        super().__init__()
        self.kind = kind
        self.zoned = getattr(kind, "tz", None) is not None

    def survey(self, values: pa.Array) -> None:
        seconds = self.convert(values).cast(pa.timestamp("us")).drop_null()
        numbers = arrays.to_numpy(seconds, np.int64) // 1_000_000
        if len(numbers) and (numbers.min() < FIRST_SECOND or numbers.max() > LAST_SECOND):
            raise ValueError("a date is outside the years 1 to 9999")

    def convert(self, values: pa.Array) -> pa.Array:
        texts = values.cast(pa.string())
        if arrays.mentions(texts, "infinity"):
            self.note = "has infinity or -infinity, saved as 9999-12-31 and 0001-01-02."
            time = " 00:00:00Z" if self.zoned else ""
            texts = pc.replace_substring(texts, "-infinity", "0001-01-02" + time)
            texts = pc.replace_substring(texts, "infinity", "9999-12-31" + time)
        return texts.cast(self.kind)


def _integers(texts: pa.Array) -> pa.Array:
    return texts.cast(pa.int64())


def _booleans(texts: pa.Array) -> pa.Array:
    if pc.any(pc.invert(pc.match_substring_regex(texts, "^(t|true|1|f|false|0)$"))).as_py():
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


def candidates(kind: str, zone: str) -> Iterator[Form]:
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
