"""Chooses each column's type and reading from its survey and its neighbours', and says why."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from deckhand.reader.model import ColumnType
from deckhand.tables import wording
from deckhand.tables.convert import Plan, SerialPlan
from deckhand.tables.moments import CENTURY_PIVOT, Moment, Order
from deckhand.tables.numerals import MAX_EXACT_DIGITS, Numeral, is_currency, is_measure
from deckhand.tables.options import Options
from deckhand.tables.survey import Survey, Tally, merged

_PHONE_OR_POSTCODE = re.compile(
    r"(^|_)((tele)?phone|telefon\w*|teléfono|téléphone|tel|fax|zip|zipcode|postcode|postal|plz)"
    r"(_?(no|nr|number|code|\d))?_?$|(^|_)mobile_(no|number)|电话|電話|手机号|邮编"
)
_IDENTIFIER = re.compile(
    r"(^|_)(id|no|nr|num|number|code|key|sku|ref|reference|ver|version|release|ean|upc|isbn|iban|account"
    r"|konto|fips|ip)_?$|^(id|code)_|nummer$|编号|代码|番号"
)
_ID_DIGITS = re.compile(r"0\d+|\d{16,}(\.0)?")
_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d{5}E\+1[1-9]")
_SENTINEL = re.compile(r"-9{3,}([.,][09]+)?")
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_MOST_COLUMN_NOTES = 12


@dataclass
class _Remarks:
    """Notes on columns. One that holds for several of them is said once."""

    # A sentence with {} for the columns, to the columns.
    warnings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    asides: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def sentences(self) -> list[str]:
        said = [*self.warnings.items(), *self.asides.items()]
        notes = [
            text.replace("{}", wording.names(columns), 1)
            for text, columns in said[:_MOST_COLUMN_NOTES]
        ]
        if rest := [name for _, columns in said[_MOST_COLUMN_NOTES:] for name in columns]:
            notes.append(f"Check these columns too, for faults like those: {wording.names(rest)}.")
        return notes


def choose_plans(
    surveys: Sequence[Survey], options: Options, delimiter: str
) -> tuple[list[Plan], list[str]]:
    table = _Table(surveys, options, delimiter)
    return [table.plan(survey) for survey in surveys], table.remarks.sentences()


def _numerals(survey: Survey) -> list[tuple[Numeral, Tally]]:
    return [(form, tally) for form, tally in survey.tallies.values() if isinstance(form, Numeral)]


def _moments(survey: Survey) -> list[tuple[Moment, Tally]]:
    return [(form, tally) for form, tally in survey.tallies.values() if isinstance(form, Moment)]


def _name_says(pattern: re.Pattern[str], survey: Survey) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", survey.name).lower()
    return pattern.search(words) is not None


def _leading_type(survey: Survey) -> ColumnType:
    """Returns what at least half of a column's values are."""
    counts: Counter[ColumnType] = Counter()
    for form, tally in survey.tallies.values():
        if isinstance(form, Numeral):
            counts["number"] += tally.count
        elif isinstance(form, Moment):
            counts["date" if "year" in form.spans else "time"] += tally.count
        elif form in ("true", "false"):
            counts["boolean"] += tally.count
    if survey.only_text or not counts:
        return "text"
    kind, count = counts.most_common(1)[0]
    return kind if count * 2 >= survey.filled - survey.tally("marker").count else "text"


def _decimal_votes(survey: Survey) -> dict[str, Tally]:
    """Returns, for each decimal mark, the values that make sense only with it."""
    numerals = _numerals(survey)
    return {
        ".": merged(tally for form, tally in numerals if not form.comma),
        ",": merged(tally for form, tally in numerals if not form.point),
    }


def _proven_order(survey: Survey) -> Order | None:
    day, month, year = (survey.impossible[order].count for order in ("dmy", "mdy", "ymd"))
    if year < min(day, month):
        return "ymd"
    return None if day == month else "dmy" if day < month else "mdy"


def _examples(tally: Tally) -> str:
    listed = [f"{wording.quoted(value, 30)} in row {row}" for row, value in tally.examples]
    return wording.some(listed, tally.count, shown=3)


def _doubtful_values(survey: Survey) -> Iterator[str]:
    """Finds numbers that were read as written, but may not mean what they say."""

    def all_like(pattern: re.Pattern[str]) -> Tally:
        tallies = (tally for _, tally in _numerals(survey))
        return merged(t for t in tallies if all(pattern.fullmatch(v) for _, v in t.examples))

    if (found := all_like(_SENTINEL)).count:
        yield f"{{}} has what may be a code for a missing value, which was kept as a number: {_examples(found)}."
    if (found := all_like(_ROUNDED_BY_EXCEL)).count:
        yield f"In {{}}, a spreadsheet seems to have rounded long numbers, which ruins ids: {_examples(found)}."


def _doubtful_dates(survey: Survey, order: Order) -> Iterator[str]:
    if order == "ymd":
        return
    if survey.ranges["a"][1] > 12 and 12 < survey.ranges["b"][1] <= 31:
        yield "{} has dates that are day first and dates that are month first, so any with a day up to 12 may be wrong."
    converted = any("month" in form.spans for form, _ in _moments(survey))
    if converted and survey.ranges["a" if order == "dmy" else "b"][0] > 12:
        yield "In {}, only dates with a day over 12 are written out. If a spreadsheet converted the rest in the wrong order, their days and months are swapped."


def _forcing(survey: Survey, kind: str) -> str:
    return f'types={{{wording.quoted(survey.name, 200)}: "{kind}"}}'


class _Table:
    def __init__(self, surveys: Sequence[Survey], options: Options, delimiter: str) -> None:
        self.options = options
        self.delimiter = delimiter
        self.remarks = _Remarks()
        amounts = [
            survey
            for survey in surveys
            if _leading_type(survey) == "number"
            and not (_name_says(_IDENTIFIER, survey) or _name_says(_PHONE_OR_POSTCODE, survey))
        ]
        dates = [survey for survey in surveys if _leading_type(survey) == "date"]
        self.marks = {m for s in amounts for m, votes in _decimal_votes(s).items() if votes.count}
        self.units = {form.unit for survey in amounts for form, _ in _numerals(survey)}
        self.orders = {order for survey in dates if (order := _proven_order(survey))}
        self.dotted_dates = any(
            f.mark == "." and "a" in f.spans for s in dates for f, _ in _moments(s)
        )

    def plan(self, survey: Survey) -> Plan:
        kind = survey.forced or _leading_type(survey)
        # What is said about a reading is dropped if the column ends up as text.
        remarks: list[tuple[bool, str]] = []
        plan: Plan | None
        if kind in ("number", "integer"):
            plan = self._number_plan(survey, remarks)
        elif kind in ("date", "datetime", "time"):
            plan = self._moment_plan(survey, kind, remarks)
        else:
            plan = Plan("boolean") if kind == "boolean" else None
        if plan is None or not self._settle_misfits(survey, plan):
            self._note_spellings(survey)
            if plan is None and kind == "number" and (marks := survey.tally("marker")).count:
                self._warn(
                    survey,
                    f"{{}} holds codes, so marks of a missing value stay as text: {_examples(marks)}.",
                )
            if survey.unsurveyed_values * 2 > survey.filled and not survey.forced:
                self._warn(
                    survey,
                    f'{{}} was kept as text, since it begins with many words, but most later values are numbers or dates. {_forcing(survey, "number")} or "date" makes the words null.',
                )
            return Plan("text", present=survey.filled)
        for weighty, text in remarks:
            (self.remarks.warnings if weighty else self.remarks.asides)[text].append(survey.name)
        return plan

    def _warn(self, survey: Survey, text: str) -> None:
        self.remarks.warnings[text].append(survey.name)

    def _settle_misfits(self, survey: Survey, plan: Plan) -> bool:
        """Says whether the plan stands, given the values that it cannot read."""
        markers = survey.tally("marker")
        strays = [t for f, t in survey.tallies.values() if f != "marker" and not plan.accepts(f)]
        if plan.type in ("date", "datetime", "time"):
            strays.append(survey.impossible[plan.order])
        misfits = merged(strays)
        total = survey.filled - markers.count
        kind = "number" if plan.type == "integer" else plan.type
        if misfits.count and not survey.forced:
            # Invoice C536379 among 536365 and 536366 is a value, not a slip.
            codes = survey.tally("code").count * 2 > misfits.count
            few = misfits.count <= max(total // 10, total >= 5)
            if kind == "number" and _name_says(_IDENTIFIER, survey):
                return False
            if not few or (codes and kind == "number"):
                self._warn(
                    survey,
                    f"{{}} was kept as text: {total - misfits.count:,} of its {total:,} values are "
                    f"{kind}s, but not {_examples(misfits)}. {_forcing(survey, kind)} makes those null.",
                )
                return False
        if misfits.count:
            self._warn(
                survey,
                f"{{}} has {wording.counted(misfits.count, 'value')} that could not be read as "
                f"{plan.type} and became null: {_examples(misfits)}. "
                f"{_forcing(survey, 'text')} keeps them.",
            )
        if markers.count:
            spellings = wording.names(sorted({value for _, value in markers.examples}))
            self.remarks.asides[f"In {{}}, {spellings} was read as missing."].append(survey.name)
        plan.present = total - misfits.count
        return True

    def _note_spellings(self, survey: Survey) -> None:
        spellings = defaultdict(list)
        for label in sorted(survey.labels or ()):
            spellings[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
        alike = [labels for key, labels in spellings.items() if len(labels) > 1 and len(key) > 1]
        if alike:
            pairs = [" / ".join(wording.quoted(label, 30) for label in a[:3]) for a in alike]
            self._warn(
                survey,
                f"{{}} spells some values in several ways, which were kept: {wording.some(pairs, shown=3)}.",
            )

    def _number_plan(self, survey: Survey, remarks: list[tuple[bool, str]]) -> Plan | None:
        numerals = _numerals(survey)
        plan = Plan("number", decimal=self._decimal_mark(survey, remarks))
        whole = all(form.under(plan.decimal).whole and not form.percent for form, _ in numerals)
        if not survey.forced and self._holds_codes(survey, plan.decimal, whole):
            return None
        if survey.forced == "integer" or (whole and not survey.forced):
            plan.type = "integer"
        units = sorted({form.unit for form, _ in numerals} - {""})
        bare = merged(tally for form, tally in numerals if not form.unit)
        if len(units) > 1 and all(map(is_currency, units)):
            plan.currencies = True
            remarks.append(
                (
                    True,
                    f"{{}} mixes currencies ({wording.some(units)}), so do not add it up as it is. Each row's currency was put in a new column beside it.",
                )
            )
        elif len(units) > 1:
            text = f"{{}} mixes units ({wording.some(units)})"
            if not survey.forced and not all(form.stored or not form.unit for form, _ in numerals):
                self._warn(survey, f"{text}, so it was kept as text.")
                return None
            remarks.append((True, f"{text}, so do not add it up as it is."))
        elif units:
            plan.unit = units[0]
            if bare.count and (plan.unit == "%" or is_measure(plan.unit)):
                scale = " (52% became 0.52)" if plan.unit == "%" else ""
                remarks.append(
                    (
                        True,
                        f"{{}} is in {plan.unit}{scale}, but values with no unit were taken as they are: {_examples(bare)}.",
                    )
                )
        if any(form.debit for form, _ in numerals):
            remarks.append((True, "In {}, amounts marked DR were made negative."))
        remarks += [(True, text) for text in _doubtful_values(survey)]
        firsts = [value for _, tally in numerals for _, value in tally.examples]
        serials = all(re.fullmatch(r"[2-5]\d{4}(\.\d+)?", value) for value in firsts)
        if survey.dated_name and serials and not survey.forced:
            remarks.append(
                (
                    True,
                    f"{{}} was read as numbers, which look like Excel's day numbers; {_forcing(survey, 'date')} makes dates of them.",
                )
            )
        return plan

    def _holds_codes(self, survey: Survey, decimal: str, whole: bool) -> bool:
        """Says whether the digits name things rather than count them."""
        numerals = _numerals(survey)
        if _name_says(_PHONE_OR_POSTCODE, survey):
            return True
        named = _name_says(_IDENTIFIER, survey)
        if named and (rounded := merged(t for f, t in numerals if f.exponent)).count:
            self._warn(
                survey,
                f"{{}} was kept as text. A spreadsheet may have rounded some of its ids: {_examples(rounded)}.",
            )
            return True
        if named and any(
            not f.stored and not f.unit and "." in t.examples[0][1].removesuffix(".0")
            for f, t in numerals
        ):
            return True
        if any(form.unit for form, _ in numerals):
            return False
        if not whole:
            # One decimal among long ids, or ".0" after each, does not make amounts of them.
            ids = merged(
                t for f, t in numerals if not f.stored and _ID_DIGITS.fullmatch(t.examples[0][1])
            )
            return ids.count * 2 > survey.filled
        lengths = {len(form.under(decimal).positions) for form, _ in numerals}
        if max(lengths) > MAX_EXACT_DIGITS:
            if not named and min(lengths) < 10:
                long = merged(
                    t for f, t in numerals if len(f.under(decimal).positions) > MAX_EXACT_DIGITS
                )
                self._warn(
                    survey,
                    f"{{}} was kept as text for its long values: {_examples(long)}. {_forcing(survey, 'number')} reads numbers.",
                )
            return True
        if any(form.negative for form, _ in numerals):
            return False
        if any(form.plus and len(form.under(decimal).positions) > 8 for form, _ in numerals):
            return True
        padded = merged(tally for form, tally in numerals if form.leading_zero)
        if padded.count and not named and len(lengths) > 1:
            self._warn(
                survey,
                f"{{}} was kept as text for its leading zeros: {_examples(padded)}. {_forcing(survey, 'integer')} reads numbers.",
            )
        return padded.count > 0

    def _decimal_mark(self, survey: Survey, remarks: list[tuple[bool, str]]) -> str:
        votes = _decimal_votes(survey)
        point, comma = votes["."].count, votes[","].count
        mark = self.options.decimal or ("," if comma > point else ".")
        if (odd := votes["." if mark == "," else ","]).count:
            remarks.append(
                (
                    True,
                    f'{{}} was read with "{mark}" as its decimal mark, but for values that only make sense with the other: {_examples(odd)}.',
                )
            )
        elif comma and not self.options.decimal:
            only_grouped = all(form.under(",").whole for form, _ in _numerals(survey))
            role = (
                "points were read as thousands marks"
                if only_grouped
                else "the comma was read as the decimal mark"
            )
            remarks.append((False, f"In {{}}, {role}."))
        unsure = [(form, tally) for form, tally in _numerals(survey) if form.ambiguous]
        if self.options.decimal or point or comma or not unsure:
            return mark

        # Every separator here has three digits after it, so it may be either kind.
        form, _ = unsure[0]
        written = "," if form.under(".").whole else "."
        opposite = "." if written == "," else ","
        # Among 850 and 920, 1.234 is likelier to be over a thousand.
        with_small = any(not f.ambiguous and not f.stored for f, _ in _numerals(survey))
        continental = self.delimiter == ";" or self.dotted_dates
        if len(self.marks) == 1:
            mark, why = next(iter(self.marks)), "as in other columns"
        elif written == ",":
            mark, why = "," if continental and not with_small else ".", "a guess"
        else:
            grouped = (continental and with_small) or form.unit == "€"
            mark, why = "," if grouped else ".", "a guess"
        if written == mark == "." and self.delimiter == "," and not form.unit:
            settled = self.marks == {"."} or not (with_small or continental or self.marks)
            if settled:
                return mark
        role = "the decimal mark" if mark == written else "a thousands mark"
        other = opposite if mark == written else written
        remarks.append(
            (
                why == "a guess",
                f'In {{}}, values like 1{written}234 are ambiguous: "{written}" was read as {role} ({why}). decimal="{other}" takes the other reading.',
            )
        )
        return mark

    def _moment_plan(
        self, survey: Survey, kind: str, remarks: list[tuple[bool, str]]
    ) -> Plan | None:
        if kind == "time":
            # 37:30 is a length of time, and the column is then no time of day.
            if survey.forced or not (long := survey.impossible["dmy"]).count:
                return Plan("time")
            self._warn(
                survey,
                f"{{}} was kept as text, since it seems to hold lengths of time: {_examples(long)}.",
            )
            return None
        dates = [form for form, _ in _moments(survey) if "year" in form.spans]
        timed = [form for form in dates if "hour" in form.spans]
        with_time = survey.forced == "datetime" or (bool(timed) and not survey.forced)
        plan = (SerialPlan if survey.forced else Plan)("datetime" if with_time else "date")
        plan.compact_dates = survey.compact_dates
        if unordered := [form for form in dates if "a" in form.spans]:
            plan.order = self._date_order(survey, unordered, remarks)
            remarks += [(True, text) for text in _doubtful_dates(survey, plan.order)]
        mostly_impossible = survey.impossible[plan.order].count * 2 > survey.filled
        if mostly_impossible and not survey.forced and self.options.dayfirst is None:
            return None  # such as the sort code 40-47-84
        if any(form.short_year for form in dates):
            hint = "; if the year comes first, pass yearfirst=True" * (
                bool(unordered) and plan.order != "ymd"
            )
            remarks.append(
                (
                    False,
                    f"In {{}}, two-digit years were read as {1900 + CENTURY_PIVOT} to {1999 + CENTURY_PIVOT}{hint}.",
                )
            )
        zoned = [form for form in timed if form.zone is not None]
        plan.utc = bool(zoned)
        if zoned and len(zoned) < len(dates):
            remarks.append(
                (
                    True,
                    "In {}, times were converted to UTC; those with no zone were taken to be in UTC.",
                )
            )
        elif survey.has_offsets:
            remarks.append(
                (
                    False,
                    "In {}, times were converted to UTC, so some may fall on another day than was written.",
                )
            )
        return plan

    def _date_order(
        self, survey: Survey, forms: list[Moment], remarks: list[tuple[bool, str]]
    ) -> Order:
        if self.options.yearfirst and all(form.short_year for form in forms):
            return "ymd"
        if self.options.dayfirst is not None:
            return "dmy" if self.options.dayfirst else "mdy"
        ranges, order = survey.ranges, _proven_order(survey)
        year_may_lead = (
            all(form.short_year for form in forms) and not survey.impossible["ymd"].count
        )
        # Years that run from 1 to 31, beside days that hardly vary, are the other way round.
        if (
            year_may_lead
            and order == "dmy"
            and ranges["a"][1] - ranges["a"][0] < 10
            and ranges["year"][0] <= 3
            and ranges["year"][1] >= 28
        ):
            remarks.append(
                (
                    True,
                    "Dates in {} are ambiguous and were read year first (a guess). dayfirst=True takes the other reading.",
                )
            )
            return "ymd"
        if order:
            proof = (
                "since some of them cannot be month first"
                if year_may_lead and order == "dmy"
                else "as some of them can only be"
            )
            remarks.append((False, f"Dates in {{}} were read {_ORDER_NAMES[order]}, {proof}."))
            return order
        years_vary = ranges["year"][0] < ranges["year"][1]
        unpadded = any(
            end - start == 1 for f in forms for start, end in (f.spans["a"], f.spans["b"])
        )
        why = "a guess"
        if len(self.orders - {"ymd"}) == 1:
            order, why = next(iter(self.orders - {"ymd"})), "as in other columns"
        elif years_vary and (ranges["a"] == (1, 1)) != (ranges["b"] == (1, 1)):
            order = "dmy" if ranges["a"] == (1, 1) else "mdy"  # the first of each month
        elif (
            forms[0].mark == "."
            or self.delimiter == ";"
            or "," in self.marks
            or self.units & {"€", "£"}
        ):
            order = "dmy"
        else:
            american = unpadded or "$" in self.units or any(form.half for form in forms)
            order = "mdy" if american else "dmy"
        mark = forms[0].mark
        example = mark.join(["03", "04", "26" if forms[0].short_year else "2026"])
        meaning = "3 April" if order == "dmy" else "March 4"
        remarks.append(
            (
                why == "a guess",
                f"Dates in {{}} are ambiguous and were read {_ORDER_NAMES[order]} ({why}), so that {example} would be {meaning}. dayfirst={order != 'dmy'} takes the other reading.",
            )
        )
        return order
