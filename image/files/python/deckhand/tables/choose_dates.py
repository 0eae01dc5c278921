"""Chooses how a column of dates is read, above all whether the day comes first."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from deckhand.tables.convert import Plan
from deckhand.tables.evidence import Context, Remarks
from deckhand.tables.moments import Moment, Order
from deckhand.tables.survey import Survey

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_BY_THE_RUN = "a guess from the run of dates"
_BIRTH = r"(^|_)(born|dob|birth_?(date|day)|date_of_birth|geburtsdatum)$|出生日期"
# Names that leave no doubt, as "Amount due" and "Sales to date" do.
_ONLY_DATES = re.compile(
    rf"(?<!to_)(?<!by_)(?<!per_)(?<!at_)(?<!on_)(?<![a-z])date$|^date_(of_\w+|time|[a-z]+ed)$|^day$"
    rf"|^(datetime|fecha|дата)|datum$|(created|updated)_(at|on)$|日期$|日付$|{_BIRTH}"
)


def holds_day_numbers(survey: Survey) -> bool:
    """Says whether its numbers are dates that have lost their format in a spreadsheet."""
    # 1982 to 2036. Today's dates are lower in the counts of days that SAS, Unix and mainframes keep.
    if not any(30_000 <= days < 50_000 for days in survey.day_numbers()):
        return False
    return survey.leading_type() == "date" or bool(_ONLY_DATES.search(survey.words))


def date_plan(survey: Survey, context: Context, remarks: Remarks) -> Plan | None:
    """Returns None for a column that is better kept as text."""
    dates = [form for form in survey.moments if "year" in form.spans]
    timed = [form for form in dates if "hour" in form.spans]
    days = survey.day_numbers() if holds_day_numbers(survey) else []
    has_times = bool(timed) or not all(day.is_integer() for day in days)
    with_time = survey.forced == "datetime" or (has_times and not survey.forced)
    plan = Plan("datetime" if with_time else "date", serials=bool(survey.forced or days))
    plan.epoch_1904 = context.options.epoch_1904
    if days and not survey.forced:
        remarks.asides.append(
            f"In {{}}, numbers were read as Excel's day numbers; {survey.forcing('number')} keeps them."
        )
    if re.search(_BIRTH, survey.words):
        plan.last_year = date.today().year
    plan.compact_dates = survey.compact_dates
    if unordered := [form for form in dates if "a" in form.spans]:
        plan.order = _date_order(survey, unordered, context, remarks)
        remarks.warnings += _doubtful_dates(survey, plan.order)
    mostly_impossible = survey.impossible[plan.order].count * 2 > survey.filled
    if mostly_impossible and not survey.forced and context.options.dayfirst is None:
        return None  # such as the sort code 40-47-84
    if any(form.short_year for form in dates):
        hint = "; if the year comes first, pass yearfirst=True" * (
            bool(unordered) and plan.order != "ymd"
        )
        remarks.asides.append(
            f"In {{}}, two-digit years were read as {plan.last_year - 99} to {plan.last_year}{hint}."
        )
    zoned = [form for form in timed if form.zone is not None]
    plan.utc = bool(zoned)
    if zoned and len(zoned) < len(dates):
        remarks.warnings.append(
            "In {}, times were converted to UTC; those with no zone were taken to be in UTC."
        )
    elif survey.has_offsets:
        remarks.asides.append(
            "In {}, times were converted to UTC, so some may fall on another day than was written."
        )
    return plan


def _date_order(survey: Survey, forms: list[Moment], context: Context, remarks: Remarks) -> Order:
    if context.options.yearfirst and all(form.short_year for form in forms):
        return "ymd"
    if context.options.dayfirst is not None:
        return "dmy" if context.options.dayfirst else "mdy"
    ranges, order = survey.ranges, survey.proven_order()
    year_may_lead = all(form.short_year for form in forms) and not survey.impossible["ymd"].count
    # Years that run from 1 to 31, beside days that hardly vary, are the other way round.
    if (
        year_may_lead
        and order == "dmy"
        and ranges["a"][1] - ranges["a"][0] < 10
        and ranges["year"][0] <= 3
        and ranges["year"][1] >= 28
    ):
        remarks.warnings.append(
            "Dates in {} are ambiguous and were read year first (a guess). dayfirst=True takes the other reading."
        )
        return "ymd"
    if order:
        proof = "as some of them can only be"
        if year_may_lead and order == "dmy":
            proof = "since some of them cannot be month first"
        remarks.asides.append(f"Dates in {{}} were read {_ORDER_NAMES[order]}, {proof}.")
        return order
    years_vary = ranges["year"][0] < ranges["year"][1]
    unpadded = any(end - start == 1 for f in forms for start, end in (f.spans["a"], f.spans["b"]))
    why = "a guess"
    if len(context.orders - {"ymd"}) == 1:
        order, why = next(iter(context.orders - {"ymd"})), "as in other columns"
    elif (years_vary or (1, 12) in (ranges["a"], ranges["b"])) and (ranges["a"] == (1, 1)) != (
        ranges["b"] == (1, 1)
    ):
        order = "dmy" if ranges["a"] == (1, 1) else "mdy"  # the first of each month
    elif forms[0].mark != "." and (in_order := _order_that_sorts(survey)):
        order, why = in_order, _BY_THE_RUN
    elif (
        forms[0].mark == "."
        or context.delimiter == ";"
        or "," in context.marks
        or context.units & {"€", "£"}
    ):
        order = "dmy"
    elif unpadded or "$" in context.units or any(form.half for form in forms):
        order = "mdy"
    elif _are_days_of_one_month(survey):
        order, why = "mdy", _BY_THE_RUN
    else:
        order = "dmy"
    mark = forms[0].mark
    example = mark.join(["03", "04", "26" if forms[0].short_year else "2026"])
    meaning = "3 April" if order == "dmy" else "March 4"
    (remarks.warnings if why in ("a guess", _BY_THE_RUN) else remarks.asides).append(
        f"Dates in {{}} are ambiguous and were read {_ORDER_NAMES[order]} ({why}), so that {example} would be {meaning}. dayfirst={order != 'dmy'} takes the other reading."
    )
    return order


def _order_that_sorts(survey: Survey) -> Order | None:
    """Returns the one reading under which the rows are in order of time, forwards or backwards."""
    readings: dict[Order, list[tuple[int, int, int]]] = {
        "dmy": [(year, b, a) for _, a, b, year in survey.first_dates],
        "mdy": [(year, a, b) for _, a, b, year in survey.first_dates],
    }
    fitting = [o for o, days in readings.items() if sorted(days) in (days, days[::-1])]
    return fitting[0] if len(fitting) == 1 and len(set(readings["dmy"])) > 3 else None


def _are_days_of_one_month(survey: Survey) -> bool:
    """05/01, 05/01, 05/02 and 05/03 are days in May. One row for each might be a monthly rent."""
    months = {(a, year) for _, a, _, year in survey.first_dates}
    days = [b for _, _, b, _ in survey.first_dates]
    # Monthly figures are dated on the first, and have as many rows for each month.
    steady = len({b - a for a, b in pairwise(sorted(set(days)))}) == 1
    monthly = survey.ranges["a"] == (1, 1) or (steady and len(set(map(days.count, set(days)))) == 1)
    return len(months) == 1 and len(set(days)) > 2 and not monthly


def _doubtful_dates(survey: Survey, order: Order) -> Iterator[str]:
    if order == "ymd":
        return
    if survey.ranges["a"][1] > 12 and 12 < survey.ranges["b"][1] <= 31:
        yield "{} has dates that are day first and dates that are month first, so any with a day up to 12 may be wrong."
    converted = any("month" in form.spans for form in survey.moments)
    if converted and survey.ranges["a" if order == "dmy" else "b"][0] > 12:
        yield "In {}, only dates with a day over 12 are written out. If a spreadsheet converted the rest in the wrong order, their days and months are swapped."
