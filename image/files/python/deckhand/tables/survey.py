"""Counts what a column holds, a chunk at a time and in bounded memory."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deckhand.files.model import FEW_VALUES
from deckhand.tables import arrays, wording
from deckhand.tables.arrays import Numbers
from deckhand.tables.cells import STORED, shown
from deckhand.tables.moments import (
    ORDERS,
    Moment,
    Order,
    elapsed,
    iso_dates_exist,
    microseconds,
    read_fields,
)
from deckhand.tables.numerals import Numeral
from deckhand.tables.shapes import Form, Group, Shapes, form_of, is_value, kind_of_form
from deckhand.tables.wording import SHOWN

# A column is text for good once this many values are words, and they are most of it.
_ENOUGH_WORDS = 500
_FIRST_LOOK = 1000
_MOST_LABELS = 300
_FIRST_DATES = 300
_NOTHING = r"^((?i:none|null|#?n/a)|NA|NaN|nan)$"
# A spreadsheet takes such a month for a number, and may write it as one: 2,025.10.
_YEAR_MONTH = r"^(1[,. ']?9|2[,. ']?0)\d\d([.,](0?[1-9]|1[0-2])|(0[1-9]|1[0-2])E\+03)$"
_YEAR_MONTH += rf"|^{STORED}(19|20)\d\d\.(0[1-9]|1[12]?)$"
_DAY_NUMBER_SHAPE = re.compile(rf"{STORED}?9{{5}}([.,]9+)?")
_ISO_SHAPES = ("9999-99-99", "9999-99-99 99:99:99", "9999-99-99T99:99:99", "9999-99-99T99:99:99Z")
_DATE_NAME = re.compile(
    r"date|datum|fecha|\bdata\b|day|\bdt\b|_(dt|at|on)$|\b(born|dob|due|created|updated|posted|ordered|shipped)\b|日期|日付|дата",
    re.IGNORECASE,
)
# Such as "hired" or "start", which are too weak to make a date of 20260304.
_EVENT_NAME = re.compile(
    r"^[a-z]+ed$|(^|_)(start|end|from|until|since|time|timestamp|period|month|week|deadline|expiry"
    r"|expires|maturity|paid|sent|sold)$|时间"
)
_PHONE_OR_POSTCODE = re.compile(
    r"(^|_)((tele)?phone|telefon\w*|teléfono|téléphone|tel|fax|zip|zipcode|postcode|postal|plz)"
    r"(_?(no|nr|number|code|\d))?_?$|(^|_)mobile_(no|number)|电话|電話|手机号|邮编"
)
_IDENTIFIER = re.compile(
    r"(^|_)(id|no|nr|num|number|code|key|sku|ref|reference|ver|version|release|ean|upc|isbn|iban|account"
    r"|konto|fips|ip)_?$|^(id|code)_|nummer$|编号|代码|番号"
)


@dataclass
class Tally:
    count: int = 0
    # Row numbers and values of the first few.
    examples: list[tuple[int, str]] = field(default_factory=list)

    def add(self, positions: Numbers, texts: pa.Array, numbers: Numbers) -> None:
        self.count += len(positions)
        for position in positions[: SHOWN - len(self.examples)].tolist():
            self.examples.append((int(numbers[position]), shown(texts[position].as_py())))

    def __bool__(self) -> bool:
        return self.count > 0

    def __str__(self) -> str:
        listed = [f"{wording.quoted(value, 30)} in row {row}" for row, value in self.examples]
        return wording.some(listed, self.count, shown=3)


def merged(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.count += tally.count
        total.examples = sorted(total.examples + tally.examples)[:SHOWN]
    return total


class Survey:
    def __init__(self, name: str, forced: str | None) -> None:
        self.name = name
        self.forced = forced
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name).lower()
        # The name in lower case, with its words joined by underscores.
        self.words = words
        self.named_as_id = bool(_IDENTIFIER.search(words))
        self.named_as_phone_or_postcode = bool(_PHONE_OR_POSTCODE.search(words))
        self.named_as_date = forced in ("date", "datetime") or bool(_DATE_NAME.search(name))
        self.may_name_dates = self.named_as_date or bool(_EVENT_NAME.search(words))
        self.compact_dates = forced in ("date", "datetime")
        self.filled = 0
        self.only_text = forced == "text"
        # Roughly how many numbers or dates came after that was settled.
        self.unsurveyed_values = 0
        # By shape; words of every shape share one tally, and so do codes.
        self.tallies: dict[str, tuple[Form, Tally]] = {}
        # Dates and times that do not exist when they are read in each order.
        self.impossible: dict[Order, Tally] = {order: Tally() for order in ORDERS}
        # The least and greatest of each field, among dates that do not tell their order.
        self.ranges: dict[str, tuple[int, int]] = {}
        # The first of those dates: the row's number, then the fields a, b and year.
        self.first_dates: list[tuple[int, ...]] = []
        # Times with 60 or more after a colon, which are not even lengths of time.
        self.impossible_lengths = Tally()
        self.has_offsets = False
        # Whether every number could be a month, written as 2025.10.
        self.year_months = True
        # How often it has each word for no value, such as "None".
        self.nothings: Counter[str] = Counter()
        # Its distinct values, while it is text and they are few.
        self.labels: set[str] | None = set()
        # How many of its values those were taken from.
        self._labelled = 0

    def add(self, texts: pa.Array, numbers: Numbers) -> None:
        if not self.filled and len(texts) > _FIRST_LOOK:
            # Prose has as many shapes as values, so find out early whether this is prose.
            self._add(texts[:_FIRST_LOOK], numbers[:_FIRST_LOOK])
            texts, numbers = texts[_FIRST_LOOK:], numbers[_FIRST_LOOK:]
        self._add(texts, numbers)

    def tally(self, *forms: str) -> Tally:
        return merged(tally for form, tally in self.tallies.values() if form in forms)

    @property
    def numerals(self) -> list[tuple[Numeral, Tally]]:
        return [(form, tally) for form, tally in self.tallies.values() if isinstance(form, Numeral)]

    @property
    def moments(self) -> list[Moment]:
        return [form for form, _ in self.tallies.values() if isinstance(form, Moment)]

    def leading_type(self) -> str:
        """Returns what at least half of the values are."""
        counts: Counter[str] = Counter()
        for form, tally in self.tallies.values():
            if (kind := kind_of_form(form)) not in ("marker", "word"):
                counts[kind] += tally.count
        if self.only_text or not counts:
            return "text"
        leader, count = counts.most_common(1)[0]
        if leader == "number" and not self.tally("word", "code"):
            count += self.tally("stand-in").count  # most of a laboratory's results may be <0.01
        return leader if count * 2 >= self.filled - self.tally("marker").count else "text"

    def decimal_votes(self) -> dict[str, Tally]:
        """Returns, for each decimal mark, the values that make sense only with it."""
        return {
            ".": merged(tally for form, tally in self.numerals if not form.comma),
            ",": merged(tally for form, tally in self.numerals if not form.point),
        }

    def proven_order(self) -> Order | None:
        day, month, year = (self.impossible[order].count for order in ORDERS)
        if year < min(day, month):
            return "ymd"
        return None if day == month else "dmy" if day < month else "mdy"

    def day_numbers(self) -> list[float]:
        """Returns the first of its numbers, if all could be a spreadsheet's counts of days."""
        shapes = [shape for shape, (form, _) in self.tallies.items() if isinstance(form, Numeral)]
        if not all(map(_DAY_NUMBER_SHAPE.fullmatch, shapes)):
            return []
        days = [float(v.replace(",", ".")) for _, tally in self.numerals for _, v in tally.examples]
        return days if max(days, default=0) < 60_000 else []

    def few_values(self) -> tuple[str, ...]:
        values = {shown(label) for label in self.labels or () if label}
        is_whole = self._labelled == self.filled and not (self.year_months and self.numerals)
        return tuple(sorted(values)) if is_whole and len(values) <= FEW_VALUES else ()

    def forcing(self, kind: str) -> str:
        """Returns the option that reads this column as that type."""
        return f'types={{{wording.quoted(self.name, 200)}: "{kind}"}}'

    def _add(self, texts: pa.Array, numbers: Numbers) -> None:
        present = arrays.filled(texts)
        count = int(np.count_nonzero(present))
        if not count:
            return
        if not self.filled and self.named_as_date and not self.compact_dates:
            pattern = r"^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d$"
            self.compact_dates = int(arrays.matching(texts, pattern).sum()) > 0.8 * count
        self.filled += count
        if self.only_text:
            spots = texts[0].as_py(), texts[len(texts) // 2].as_py(), texts[-1].as_py()
            self.unsurveyed_values += count * all(map(is_value, spots))
        else:
            for group in Shapes(texts):
                self._add_group(group, texts, numbers)
            words = self.tally("word", "code").count
            self.only_text = not self.forced and words > max(_ENOUGH_WORDS, self.filled * 0.7)
        distinct = texts
        if self.labels is not None and (self.only_text or "word" in self.tallies):
            distinct = pc.unique(texts)
            self._labelled += count
            self.labels.update(distinct[: _MOST_LABELS + 1].to_pylist())
            if len(self.labels) > _MOST_LABELS:
                self.labels = None
        if (self.only_text or "marker" in self.tallies) and _nothings(distinct):
            self.nothings.update(_nothings(texts))

    def _add_group(self, group: Group, texts: pa.Array, numbers: Numbers) -> None:
        form = form_of(group.shape, self.compact_dates)
        if form == "blank":
            return
        key = form if isinstance(form, str) else group.shape
        _, tally = self.tallies.setdefault(key, (form, Tally()))
        if len(tally.examples) < SHOWN:
            tally.add(group.positions(), texts, numbers)
        else:
            tally.count += group.count
        if isinstance(form, Moment):
            self._check_calendar(form, group, texts, numbers)
        elif self.year_months and isinstance(form, Numeral) and "9" in group.shape:
            values = group.texts()
            self.year_months = bool(
                re.match(_YEAR_MONTH, values[0].as_py())
                and arrays.matching(values, _YEAR_MONTH).all()
            )

    def _check_calendar(
        self, form: Moment, group: Group, texts: pa.Array, numbers: Numbers
    ) -> None:
        if group.shape in _ISO_SHAPES and iso_dates_exist(group.matrix()):
            return
        fields = read_fields(form, group.matrix())
        unordered = "a" in fields
        if "year" not in fields and not (valid := elapsed(form, fields, False)[1]).all():
            self.impossible_lengths.add(group.positions()[~valid], texts, numbers)
        if unordered and (
            len(self.first_dates) < _FIRST_DATES or numbers[0] < self.first_dates[-1][0]
        ):
            parts = (numbers[group.positions()], fields["a"], fields["b"], fields["year"])
            more = zip(*(part[:_FIRST_DATES].tolist() for part in parts), strict=True)
            self.first_dates = sorted([*self.first_dates, *more])[:_FIRST_DATES]
        for order in ORDERS:
            if unordered or order == ORDERS[0]:
                _, valid = microseconds(form, fields, order)
            if not valid.all() and not form.is_length:
                self.impossible[order].add(group.positions()[~valid], texts, numbers)
        self.has_offsets |= bool(form.zone) or any(
            fields[n].any() for n in ("east", "rest") if n in fields
        )
        for name in ("a", "b", "year") if unordered else ():
            low, high = self.ranges.get(name, (10_000, 0))
            self.ranges[name] = min(low, fields[name].min()), max(high, fields[name].max())


def _nothings(texts: pa.Array) -> dict[str, int]:
    """Lengths and first letters rule out nearly every text, at little cost."""
    if not len(short := np.flatnonzero(arrays.lengths(texts) <= len("none"))):
        return {}
    bounds, data = arrays.to_bytes(texts)
    firsts = data.take(bounds.take(short), mode="clip") | 0x20
    likely = arrays.take(texts, short[(firsts == ord("n")) | (firsts == ord("#"))])
    counts = pc.value_counts(likely).to_pylist() if len(likely) else []
    return {one["values"]: one["counts"] for one in counts if re.match(_NOTHING, one["values"])}
