"""Chooses how a column of numbers is read: its decimal mark and unit, or as codes."""

import re
from collections.abc import Iterator

from deckhand.tables import wording
from deckhand.tables.convert import Plan
from deckhand.tables.evidence import Context, Remarks
from deckhand.tables.numerals import MAX_EXACT_DIGITS, is_currency, is_measure
from deckhand.tables.survey import Survey, Tally, merged

_ID_DIGITS = re.compile(r"0\d+|\d{16,}(\.0)?")
_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d{5}E\+1[1-9]")
# Only a name's last word says what the column is: "Monthly rent" holds no months.
_PERIOD = re.compile(
    r"(?<!per_)(period[eo]?|month|monat|mois|date|datum|fecha|(^|_)(mes|ym|yyyy_?mm)"
    r"|月[份度]?|期间|日期|日付|기간)_?$"
)
_SENTINEL = re.compile(r"-9{3,}([.,][09]+)?")


def number_plan(survey: Survey, context: Context, remarks: Remarks) -> Plan | None:
    """Returns None for a column that is better kept as text."""
    numerals = survey.numerals
    if not survey.forced and _flags_are_part_of_the_values(survey, context):
        return None
    plan = Plan("number", decimal=_decimal_mark(survey, context, remarks))
    if not survey.forced and _holds_codes(survey, plan.decimal, remarks):
        return None
    if survey.forced == "integer" or (_is_whole(survey, plan.decimal) and not survey.forced):
        plan.type = "integer"
    units = sorted({form.unit for form, _ in numerals} - {""})
    bare = merged(tally for form, tally in numerals if not form.unit)
    if len(units) > 1 and all(map(is_currency, units)):
        plan.unit_column = "currency"
        remarks.warnings.append(
            f"{{}} mixes currencies ({wording.some(units)}), so do not add it up as it is. Each row's currency was put in a new column beside it."
        )
    elif len(units) > 1:
        text = f"{{}} mixes units ({wording.some(units)})"
        if not survey.forced and not all(form.stored or not form.unit for form, _ in numerals):
            remarks.if_text.append(f"{text}, so it was kept as text.")
            return None
        text += ", so do not add it up as it is."
        if any(unit != "%" and not is_currency(unit) for unit in units):
            plan.unit_column = "unit"
            text += " Each row's unit was put in a new column beside it."
        remarks.warnings.append(text)
    elif units:
        plan.unit = units[0]
        if bare.count and (plan.unit == "%" or is_measure(plan.unit)):
            scale = " (52% became 0.52)" if plan.unit == "%" else ""
            remarks.warnings.append(
                f"{{}} is in {plan.unit}{scale}, but values with no unit were taken as they are: {bare}."
            )
    if not _settle_sides(survey, context, plan, remarks):
        return None
    remarks.warnings += _doubtful_values(survey)
    if survey.may_name_dates and survey.day_numbers() and not survey.forced:
        remarks.warnings.append(
            f"{{}} was read as numbers, which look like Excel's day numbers; {survey.forcing('date')} makes dates of them."
        )
    return plan


def year_months_plan(survey: Survey) -> Plan | None:
    """As a number, October's 2025.10 would be 2025.1, and might be taken for January."""
    if survey.forced or not survey.year_months or survey.leading_type() != "number":
        return None
    examples = {value for _, tally in survey.numerals for _, value in tally.examples}
    months = {re.sub(r"^\d\D?\d{3}\D?", "", value) for value in examples}
    if all(len(month) < 2 for month in months):
        return None
    # Prices can look so too, but not many different ones, all with two decimals.
    if not _PERIOD.search(survey.words) and sum(len(value) == 7 for value in examples) <= 3:
        return None
    padded = any(month.startswith("0") for month in months)
    return Plan("text", present=survey.filled, year_months=True, padded_months=padded)


def _settle_sides(survey: Survey, context: Context, plan: Plan, remarks: Remarks) -> bool:
    """Gives amounts marked CR or DR their signs. Returns False if Cr may as well be a scale."""
    numerals = survey.numerals
    crores = merged(t for form, t in numerals if form.may_be_crore and not context.has_debits)
    unmarked = [
        -tally.count if form.negative else tally.count
        for form, tally in numerals
        if not form.side and any(re.search("[1-9]", value) for _, value in tally.examples)
    ]
    if crores and unmarked and not survey.forced:
        remarks.if_text.append(
            f"{{}} was kept as text, since Cr may mean a credit or crore: {crores}. "
            f"{survey.forcing('number')} reads credits. For crore, take Cr off those values and multiply them by 10,000,000."
        )
        return False
    if any(form.side == "DR" for form, _ in numerals):
        remarks.warnings.append("In {}, amounts marked DR were made negative.")
    elif sum(unmarked) > 0 and (credits := merged(t for form, t in numerals if form.side)):
        # A card's statement marks only its credits, which have the other sign than the rest.
        plan.negative_credits = True
        remarks.warnings.append(
            f"In {{}}, amounts marked CR were made negative, since the others are positive: {credits}."
        )
    elif crores and not unmarked:
        plan.unit = f"{plan.unit} Cr".lstrip()
        remarks.warnings.append(
            "Every amount in {} is marked Cr. If that means crore and not a credit, they are in units of 10,000,000."
        )
    return True


def _flags_are_part_of_the_values(survey: Survey, context: Context) -> bool:
    """Tells a column of "30 d" and "45 d", or of house numbers, from figures with flags."""
    doubtful = [form.flag_in_doubt for form, _ in survey.numerals]
    # Beside "300 m" or after a dollar sign, the b of "1.2 b" is a billion.
    with_units = any(form.unit not in ("", "%") for form, _ in survey.numerals)
    return any(doubtful) and (survey.named_as_id or with_units or not context.flags)


def _is_whole(survey: Survey, decimal: str) -> bool:
    return all(form.under(decimal).whole and not form.percent for form, _ in survey.numerals)


def _holds_codes(survey: Survey, decimal: str, remarks: Remarks) -> bool:
    """Says whether the digits name things rather than count them."""
    numerals = survey.numerals
    if survey.named_as_phone_or_postcode:
        return True
    named = survey.named_as_id
    if named and (rounded := merged(t for f, t in numerals if f.exponent)):
        remarks.if_text.append(
            f"{{}} was kept as text. A spreadsheet may have rounded some of its ids: {rounded}."
        )
        return True
    if named and any(
        not f.stored and not f.unit and (not f.point or "." in t.examples[0][1].removesuffix(".0"))
        for f, t in numerals
    ):
        return True
    if any(form.unit for form, _ in numerals):
        return False
    if not _is_whole(survey, decimal):
        # One decimal among long ids, or ".0" after each, does not make amounts of them.
        ids = merged(
            t for f, t in numerals if not f.stored and _ID_DIGITS.fullmatch(t.examples[0][1])
        )
        return ids.count * 2 > survey.filled
    sized = [(len(form.under(decimal).positions), tally) for form, tally in numerals]
    lengths = {length for length, _ in sized}
    if long := merged(tally for length, tally in sized if length > MAX_EXACT_DIGITS):
        if not named and min(lengths) < 10:
            remarks.if_text.append(
                f"{{}} was kept as text for its long values: {long}. {survey.forcing('number')} reads numbers."
            )
        return True
    if any(form.negative for form, _ in numerals):
        return False
    if any(form.plus and len(form.under(decimal).positions) > 8 for form, _ in numerals):
        return True
    padded = merged(tally for form, tally in numerals if form.leading_zero)
    if padded.count and not named and len(lengths) > 1:
        remarks.if_text.append(
            f"{{}} was kept as text for its leading zeros: {padded}. {survey.forcing('integer')} reads numbers."
        )
    return padded.count > 0


def _decimal_mark(survey: Survey, context: Context, remarks: Remarks) -> str:
    votes = survey.decimal_votes()
    point, comma = votes["."].count, votes[","].count
    mark = context.options.decimal or ("," if comma > point else ".")
    if odd := votes["." if mark == "," else ","]:
        remarks.warnings.append(
            f'{{}} was read with "{mark}" as its decimal mark, but for values that only make sense with the other: {odd}.'
        )
    elif comma and not context.options.decimal:
        role = "the comma was read as the decimal mark"
        if all(form.under(",").whole for form, _ in survey.numerals):
            role = "points were read as thousands marks"
        remarks.asides.append(f"In {{}}, {role}.")
    unsure = [form for form, _ in survey.numerals if form.ambiguous]
    if context.options.decimal or point or comma or not unsure:
        return mark

    # Every separator here has three digits after it, so it may be either kind.
    form = unsure[0]
    written = "," if form.under(".").whole else "."
    # Among 850 and 920, 1.234 is likelier to be over a thousand.
    with_small = any(not f.ambiguous and not f.stored for f, _ in survey.numerals)
    continental = context.delimiter == ";" or context.dotted_dates
    if len(context.marks) == 1:
        mark, why = next(iter(context.marks)), "as in other columns"
    elif written == ",":
        mark, why = "," if continental and not with_small else ".", "a guess"
    else:
        values = [v for f, tally in survey.numerals if f.ambiguous for _, v in tally.examples]
        round_sums = all(v.endswith("0" if len(values) > 3 else "00") for v in values)
        # Whoever pads decimals, as in 1.530, does not write 980 beside it.
        unpadded = with_small and context.delimiter != "," and any(v[-1] == "0" for v in values)
        grouped = (continental and (with_small or round_sums)) or unpadded or form.unit == "€"
        mark, why = "," if grouped else ".", "a guess"
    settled = context.marks == {"."} or not (with_small or continental or context.marks)
    if settled and written == mark == "." and context.delimiter == "," and not form.unit:
        return mark
    role = "the decimal mark" if mark == written else "a thousands mark"
    other = "." if mark == "," else ","
    (remarks.warnings if why == "a guess" else remarks.asides).append(
        f'In {{}}, values like 1{written}234 are ambiguous: "{written}" was read as {role} ({why}). decimal="{other}" takes the other reading.'
    )
    return mark


def _doubtful_values(survey: Survey) -> Iterator[str]:
    """Finds numbers that were read as written, but may not mean what they say."""

    def all_like(pattern: re.Pattern[str]) -> Tally:
        tallies = (tally for _, tally in survey.numerals)
        return merged(t for t in tallies if all(pattern.fullmatch(v) for _, v in t.examples))

    if found := all_like(_SENTINEL):
        yield f"{{}} has what may be a code for a missing value, which was kept as a number: {found}."
    if found := all_like(_ROUNDED_BY_EXCEL):
        yield f"In {{}}, a spreadsheet seems to have rounded long numbers, which ruins ids: {found}."
