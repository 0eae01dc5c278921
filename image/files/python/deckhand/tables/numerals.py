"""The ways in which a number is written."""

import re
from dataclasses import dataclass

from deckhand.tables.cells import STORED

# Past this, neither a float nor a spreadsheet holds every digit.
MAX_EXACT_DIGITS = 15

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|NT|MX|[ACRS])?\$|[€£¥￥₹₩₽₺₪₫₴₦₱฿]|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD"
    r"|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|TRY|BRL|MXN|ZAR|HKD|SGD|KRW|AED|SAR|ILS|UAH"
    r"|Rs\.?|Rp|Fr\.|kr\.?|zł|Kč|Ft|lei|руб\.?|грн|元|円|원"
)
_MEASURE = r"kg|mg|g|km|cm|mm|ml|kWh|lbs?|oz|pcs|°[CF]|(?<= )(?:m|l|t|h|s|ms|min|m²|[KMG]B)"
_NUMBER = re.compile(
    rf"(?P<before>[-−–+( ]*(?:(?P<prefix>{_CURRENCY})[-−–+( ]*)?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?P<exponent>[eE][-+]?\d{1,3})?(?:[.,][-–]{1,2})?"
    rf"(?P<after>[-−) ]*(?:(?P<suffix>%|{_CURRENCY}|{_MEASURE})[-−) ]*)?(?P<side>CR|DR|Cr|Dr)?)",
    re.ASCII,
)
_RUPEES = ("₹", "Rs", "Rs.", "INR")
_SIGNS = {"", "+", "-", "()"}


@dataclass(frozen=True)
class Digits:
    """Where a number's characters are among its bytes, under one decimal mark."""

    positions: tuple[int, ...]
    whole: bool


@dataclass(frozen=True)
class Numeral:
    # Its reading under each decimal mark that it allows.
    point: Digits | None
    comma: Digits | None
    negative: bool = False
    unit: str = ""
    # Written as a percentage, so still to be divided by 100.
    percent: bool = False
    stored: bool = False
    leading_zero: bool = False
    plus: bool = False
    # "CR" or "DR", for a credit or a debit.
    side: str = ""
    # In India "120 Cr" is as often 120 crore, or 1,200 million.
    may_be_crore: bool = False
    exponent: bool = False
    # How many characters come before a flag such as the p of "5.2 p"; 0 if there is none.
    flag_at: int = 0
    # The flag could as well be a unit or part of a code.
    flag_in_doubt: bool = False

    @property
    def ambiguous(self) -> bool:
        return bool(self.point and self.comma and self.point != self.comma)

    def under(self, decimal: str) -> Digits:
        """Returns the reading under this mark, or else the only one there is."""
        digits = (self.comma or self.point) if decimal == "," else (self.point or self.comma)
        assert digits
        return digits


def is_measure(unit: str) -> bool:
    return re.fullmatch(f" (?:{_MEASURE})", " " + unit) is not None


def is_currency(unit: str) -> bool:
    return re.fullmatch(_CURRENCY, unit) is not None


def parse_numeral(text: str) -> Numeral | None:
    if text.startswith(STORED):
        number, _, unit = text[1:].partition(STORED)
        if not re.fullmatch(r"-?(\d+(\.\d+)?([eE][-+]?\d+)?|inf)", number, re.ASCII):
            return None
        whole = number.lstrip("-").isdigit() and len(number) <= MAX_EXACT_DIGITS
        digits = Digits(tuple(range(1, len(number) + 1)), whole)
        if (side := unit.upper()) in ("CR", "DR"):
            return Numeral(
                digits, digits, side == "DR", stored=True, side=side, may_be_crore=unit == "Cr"
            )
        return Numeral(digits, digits, unit=unit, stored=True)
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        digits = Digits(tuple(range(len(text))), False)
        return Numeral(digits, digits, stored=True)
    match = _NUMBER.fullmatch(text)
    if not match or (match["prefix"] and match["suffix"] and not is_currency(match["suffix"])):
        return None
    signs = re.sub(r"[^-+()]", "", re.sub("[−–]", "-", match["before"] + match["after"]))
    start = len(match["before"].encode())
    body, exponent = match["digits"], match["exponent"] or ""
    if re.fullmatch(r"\d\d+E\d+", text):
        return None  # a part number such as 12E3
    point, comma = (_digits(body, exponent, mark, start) for mark in ".,")
    if signs not in _SIGNS or not (point or comma):
        return None
    side = (match["side"] or "").upper()
    return Numeral(
        point,
        comma,
        negative=signs in ("-", "()") or side == "DR",
        unit=match["suffix"] or match["prefix"] or "",
        percent=match["suffix"] == "%",
        leading_zero=re.match(r"0\d", text) is not None,
        plus=signs == "+",
        side=side,
        may_be_crore=match["side"] == "Cr" or (side == "CR" and match["prefix"] in _RUPEES),
        exponent=bool(exponent),
    )


def _digits(body: str, exponent: str, decimal: str, start: int) -> Digits | None:
    whole, mark, fraction = body.partition(decimal)
    # In thousands, or in India's lakhs and crores.
    grouped = r"[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}"
    if mark and not fraction.isdigit():
        return None
    if whole and not whole.isdigit() and (exponent or not re.fullmatch(grouped, whole)):
        return None
    kept = b"0123456789eE+-" + decimal.encode()
    positions = [start + i for i, byte in enumerate((body + exponent).encode()) if byte in kept]
    return Digits(tuple(positions), not mark and not exponent)
