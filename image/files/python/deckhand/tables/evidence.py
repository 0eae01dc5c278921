"""What the choice of a column's type draws on beyond its own values, and what it says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from deckhand.tables.options import Options
from deckhand.tables.survey import Survey


def _has_flags(survey: Survey) -> bool:
    """Flags are exceptions among plain numbers, or come with Eurostat's colon for no value."""
    doubtful = sum(tally.count for form, tally in survey.numerals if form.flag_in_doubt)
    plain = sum(tally.count for _, tally in survey.numerals) - doubtful
    examples = [value for _, tally in survey.tallies.values() for _, value in tally.examples]
    lettered = any(re.search(r"\d [a-z]+$", value) for value in examples)
    is_eurostats = any(value.startswith(":") for value in examples)
    are_few = doubtful <= max(plain // 2, 1)
    return bool(doubtful and plain) and (are_few or is_eurostats or not lettered)


class Context:
    """What holds for a whole table, and settles what one column leaves open."""

    def __init__(self, surveys: Sequence[Survey], options: Options, delimiter: str) -> None:
        self.options = options
        self.delimiter = delimiter
        numbers = [survey for survey in surveys if survey.leading_type() == "number"]
        amounts = [s for s in numbers if not (s.named_as_id or s.named_as_phone_or_postcode)]
        dates = [survey for survey in surveys if survey.leading_type() == "date"]
        # The decimal marks, units and orders of dates that some column is sure of.
        self.marks = {mark for s in amounts for mark, votes in s.decimal_votes().items() if votes}
        self.units = {form.unit for survey in amounts for form, _ in survey.numerals}
        self.orders = {order for survey in dates if (order := survey.proven_order())}
        self.has_laps = any(survey.words in ("lap", "laps", "pace") for survey in surveys)
        self.has_dates = bool(dates)
        self.has_debits = any(form.side == "DR" for s in amounts for form, _ in s.numerals)
        # Some column has flags such as "5.2 p" that are no units.
        self.flags = any(map(_has_flags, amounts))
        self.dotted_dates = any(f.mark == "." and "a" in f.spans for s in dates for f in s.moments)


@dataclass
class Remarks:
    """Sentences about one column, each with {} for its name."""

    # These two hold if it is read as numbers, dates or the like.
    warnings: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    # Warnings that take their place if it is kept as text.
    if_text: list[str] = field(default_factory=list)
