"""The ways in which dates and times are written."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from deckhand.tables.arrays import Mask, Numbers
from deckhand.tables.cells import STORED

Order = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")
# Two-digit years are in the century that ends with this one.
LAST_YEAR = 2049
DAY = 86_400_000_000  # microseconds

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari января январь stycznia",
    "february februar février febrero febbraio fevereiro februari февраля февраль lutego",
    "march märz mrz mars marzo março maart mrt марта marca",
    "april avril abril aprile апреля апрель kwietnia",
    "may mai mayo maggio maio mei maj мая май maja",
    "june juni juin junio giugno junho июня июнь czerwca",
    "july juli juillet julio luglio julho июля июль lipca",
    "august août agosto augustus augusti августа sierpnia",
    "september septembre septiembre settembre setembro сентября сентябрь września",
    "october oktober octobre octubre ottobre outubro октября октябрь października",
    "november novembre noviembre novembro ноября ноябрь listopada",
    "december dezember décembre diciembre dicembre dezembro декабря декабрь grudnia",
)
# Hours east of UTC. Names that stand for several zones, such as CST and IST, are left out.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "EST": -5,
          "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}  # fmt: skip

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_NAME = r"(?P<name>[^\W\d_]{3,12})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?P<early>上午|下午)? ?(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})\d{0,3})?)? ?(?P<half>[ap]\.?m\.?)?"
)
_ZONE = rf" ?(?P<zone>{'|'.join(_ZONES)})?(?:(?P<sign>[-+])(?P<east>\d\d?)(?::?(?P<rest>\d\d))?)?"
_DATES = (
    r"(?P<year>\d{4})(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)\.?",
    rf"(?P<a>\d\d?)(?P<mark>[-/])(?P<b>\d\d?)(?P=mark){_YEAR}",
    r"(?P<a>\d\d?)(?P<mark>\.) ?(?P<b>\d\d?)\. ?(?P<year>\d{4})\.?",
    r"(?P<a>\d\d)(?P<mark>\.)(?P<b>\d\d)\.(?P<year>\d\d)",
    r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日号일]?",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?(?: de | of |[-/ ])?{_NAME}(?: de |,? |[-/])?{_YEAR}",
    rf"{_NAME}[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ]){_YEAR}",
    rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ](?P<day>\d\d?)",
)
_PATTERNS = [
    *(rf"{_WEEKDAY}{date}(?:(?:T|,? +| at |:|(?<=日)){_CLOCK}{_ZONE})?" for date in _DATES),
    rf"{_WEEKDAY}{_NAME} +(?P<day>\d\d?) {_CLOCK}{_ZONE} (?P<year>\d{{4}})",
    _CLOCK,
    rf"(?P<length>{STORED}?-?)(?P<hour>\d{{1,6}}):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:\.(?P<fraction>\d{{1,6}}))?",
]
_COMPACT = r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"
_FIELDS = ("year", "month", "day", "a", "b", "hour", "minute", "second", "fraction", "east", "rest")


@dataclass(frozen=True)
class Moment:
    # Where each numeric field is among the bytes. The fields a and b are the day and the month
    # in an order that the spelling does not tell.
    spans: dict[str, tuple[int, int]]
    month: int = 0
    mark: str = ""
    half: Literal["", "am", "pm"] = ""
    # Hours east of UTC by name, and the sign of an offset in digits.
    zone: int | None = None
    sign: int = 1
    # Written as no time of day is, such as -1:30, 120:00 or 1:23.4. Then sign is its own.
    is_length: bool = False
    # As for a Numeral.
    flag_at: int = 0

    @property
    def short_year(self) -> bool:
        start, end = self.spans.get("year", (0, 0))
        return end - start == 2


_ISO_DATE = Moment({"year": (0, 4), "month": (5, 7), "day": (8, 10)})


def parse_moment(text: str, compact: bool = False) -> Moment | None:
    """With compact, eight bare digits are a date too."""
    if not re.search(r"\d\D+\d", text) and not compact:
        return None
    for pattern in [*_PATTERNS, _COMPACT] if compact else _PATTERNS:
        match = re.fullmatch(pattern, text, re.IGNORECASE)
        if not match or re.search(r"(?![0-9])\d", text):
            continue
        found = match.groupdict("")
        month = _month(found["name"]) if "name" in found else 0
        if month is None:
            continue
        half = found.get("half", "")[:1].lower() or found.get("early")
        zoned = found.get("zone") or found.get("sign")
        return Moment(
            {name: _byte_span(match, name) for name in _FIELDS if found.get(name)},
            month,
            found.get("mark", ""),
            "" if not half else "am" if half in ("a", "上午") else "pm",
            _ZONES.get(found["zone"].upper(), 0) if zoned else None,
            -1 if "-" in found.get("sign", found.get("length", "")) else 1,
            "length" in found,
        )
    return None


def _byte_span(match: re.Match[str], name: str) -> tuple[int, int]:
    start = len(match.string[: match.start(name)].encode())
    return start, start + len(match[name])


def _month(name: str) -> int | None:
    name = name.lower()
    months = [n for n, names in enumerate(_MONTH_NAMES, 1) if f" {name}" in f" {names}"]
    return months[0] if len(months) == 1 else None


@cache
def _month_starts() -> Numbers:
    """Returns the days since 1970 at the start of each month, from the year 1 on."""
    months = np.arange(12, 10_000 * 12 + 1) - 1970 * 12
    return months.astype("M8[M]").astype("M8[D]").astype(np.int64)


def read_fields(moment: Moment, matrix: Numbers) -> dict[str, Numbers]:
    """Reads the fields of many values of one spelling, from a row of bytes for each."""
    fields = {}
    for name, (start, end) in moment.spans.items():
        value = matrix[:, start].astype(np.int32)
        for position in range(start + 1, end):
            value = value * 10 + matrix[:, position]
        fields[name] = value - ord("0") * int("1" * (end - start))
    return fields


def iso_dates_exist(matrix: Numbers) -> bool:
    """Checks a row of bytes for each 2026-03-04 or 2026-03-04 10:00:00, without reading them."""

    def pair(start: int) -> Numbers:
        # Two digits' bytes sort as their number does.
        return matrix[:, start : start + 2].view(">u2")[:, 0].astype(np.uint16)

    def within(pairs: Numbers, low: bytes, high: bytes) -> bool:
        return bool(int.from_bytes(low) <= pairs.min() and pairs.max() <= int.from_bytes(high))

    clock = ((11, b"23"), (14, b"59"), (17, b"59")) if matrix.shape[1] > 10 else ()
    day = pair(8)
    if not (within(pair(5), b"01", b"12") and within(day, b"01", b"31")):
        return False
    if not all(within(pair(start), b"00", high) for start, high in clock):
        return False
    late = matrix.take(np.flatnonzero(day > int.from_bytes(b"28")), axis=0)
    return bool(_days(_ISO_DATE, read_fields(_ISO_DATE, late), "ymd")[1].all())


def microseconds(
    moment: Moment, fields: dict[str, Numbers], order: Order, last_year: int = LAST_YEAR
) -> tuple[Numbers, Mask]:
    """Returns the time since 1970 (or since midnight), and which values exist in the calendar."""
    count = len(next(iter(fields.values())))
    total, valid = np.zeros(count, np.int64), np.ones(count, np.bool_)
    if "year" in fields:
        days, valid = _days(moment, fields, order, last_year)
        total = days * DAY
    if "hour" in fields:
        zero = np.zeros(count, np.int64)
        hour = fields["hour"].astype(np.int64)
        minute, second = fields["minute"], fields.get("second", zero)
        # Meters and timetables end a day at 24:00.
        day_end = ("year" in fields) & (hour == 24) & (minute + second == 0)
        valid &= ((hour < 24) | day_end) & (minute < 60) & (second < 60)
        if moment.half:
            hour = np.where(hour > 12, hour, hour % 12 + 12 * (moment.half == "pm"))
        offset = moment.sign * (fields.get("east", zero) * 60 + fields.get("rest", zero))
        minutes = (hour - (moment.zone or 0)) * 60 + minute - offset
        total = total + (minutes * 60 + second) * 1_000_000
        if "fraction" in fields:
            start, end = moment.spans["fraction"]
            total += fields["fraction"] * 10 ** (6 - end + start)
    return total, valid


def elapsed(
    moment: Moment, fields: dict[str, Numbers], minutes_first: bool
) -> tuple[Numbers, Mask]:
    """Reads lengths of time, in microseconds. With minutes_first, 11:46 is under 12 minutes."""
    minute, second = fields["minute"], fields.get("second", 0)
    sixtieths = fields["hour"].astype(np.int64) * 60 + minute
    in_seconds = "second" not in fields and (minutes_first or "fraction" in fields)
    total = (sixtieths if in_seconds else sixtieths * 60 + second) * 1_000_000
    if "fraction" in fields:
        start, end = moment.spans["fraction"]
        total += fields["fraction"] * 10 ** (6 - end + start)
    return moment.sign * total, (minute < 60) & (second < 60)


def _days(
    moment: Moment, fields: dict[str, Numbers], order: Order, last_year: int = LAST_YEAR
) -> tuple[Numbers, Mask]:
    year = fields["year"]
    if "a" not in fields:
        day = fields["day"]
        month = fields["month"] if "month" in fields else np.full(len(day), moment.month)
    elif order == "ymd" and moment.short_year:
        year, month, day = fields["a"], fields["b"], year
    else:
        day, month = (fields[name] for name in ("ba" if order == "mdy" else "ab"))
    if moment.short_year:
        year = last_year - (last_year - year) % 100
    valid = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1)
    index = np.where(valid, year * 12 + month - 13, 0)
    starts = _month_starts()
    days = starts.take(index) + (day - 1)
    return days, valid & (days < starts.take(index + 1))
