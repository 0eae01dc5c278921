"""What a column's name, its values and its neighbours say about how to read it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from deckhand.files.model import ColumnType
from deckhand.tables.moments import Moment, Order
from deckhand.tables.numerals import Numeral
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


class Context:
    """What holds for a whole table, and settles what one column leaves open."""

    def __init__(self, surveys: Sequence[Survey], options: Options, delimiter: str) -> None:
        self.options = options
        self.delimiter = delimiter
        amounts = [
            survey
            for survey in surveys
            if leading_type(survey) == "number"
            and not (is_named_as_id(survey) or is_named_as_phone_or_postcode(survey))
        ]
        dates = [survey for survey in surveys if leading_type(survey) == "date"]
        # The decimal marks, units and orders of dates that some column is sure of.
        self.marks = {m for s in amounts for m, votes in decimal_votes(s).items() if votes.count}
        self.units = {form.unit for survey in amounts for form, _ in numerals_of(survey)}
        self.orders = {order for survey in dates if (order := proven_order(survey))}
        self.dotted_dates = any(
            f.mark == "." and "a" in f.spans for s in dates for f, _ in moments_of(s)
        )


def numerals_of(survey: Survey) -> list[tuple[Numeral, Tally]]:
    return [(form, tally) for form, tally in survey.tallies.values() if isinstance(form, Numeral)]


def moments_of(survey: Survey) -> list[tuple[Moment, Tally]]:
    return [(form, tally) for form, tally in survey.tallies.values() if isinstance(form, Moment)]


def is_named_as_id(survey: Survey) -> bool:
    return _name_says(_IDENTIFIER, survey)


def is_named_as_phone_or_postcode(survey: Survey) -> bool:
    return _name_says(_PHONE_OR_POSTCODE, survey)


def _name_says(pattern: re.Pattern[str], survey: Survey) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", survey.name).lower()
    return pattern.search(words) is not None


def leading_type(survey: Survey) -> ColumnType:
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


def decimal_votes(survey: Survey) -> dict[str, Tally]:
    """Returns, for each decimal mark, the values that make sense only with it."""
    numerals = numerals_of(survey)
    return {
        ".": merged(tally for form, tally in numerals if not form.comma),
        ",": merged(tally for form, tally in numerals if not form.point),
    }


def proven_order(survey: Survey) -> Order | None:
    day, month, year = (survey.impossible[order].count for order in ("dmy", "mdy", "ymd"))
    if year < min(day, month):
        return "ymd"
    return None if day == month else "dmy" if day < month else "mdy"
