"""Chooses each column's type and reading from its survey and its neighbours', and says why."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from deckhand.tables import wording
from deckhand.tables.choose_dates import date_plan, holds_day_numbers
from deckhand.tables.choose_numbers import number_plan, year_months_plan
from deckhand.tables.choose_times import time_plan
from deckhand.tables.convert import Plan, flag_start
from deckhand.tables.evidence import Context, Remarks
from deckhand.tables.options import Options
from deckhand.tables.survey import Survey, Tally, merged

_MOST_COLUMN_NOTES = 12


def choose_plans(
    surveys: Sequence[Survey], options: Options, delimiter: str
) -> tuple[list[Plan], list[str]]:
    context = Context(surveys, options, delimiter)
    chosen = [_choose(survey, context) for survey in surveys]
    # Warnings come first, and what holds for several columns is said once.
    warnings: dict[str, list[str]] = defaultdict(list)
    asides: dict[str, list[str]] = defaultdict(list)
    for survey, (_, remarks) in zip(surveys, chosen, strict=True):
        for text in remarks.warnings:
            warnings[text].append(survey.name)
        for text in remarks.asides:
            asides[text].append(survey.name)
    said = [*warnings.items(), *asides.items()]
    notes = [text.replace("{}", wording.names(of), 1) for text, of in said[:_MOST_COLUMN_NOTES]]
    if rest := [name for _, names in said[_MOST_COLUMN_NOTES:] for name in names]:
        notes.append(f"Check these columns too, for faults like those: {wording.names(rest)}.")
    plans = [plan for plan, _ in chosen]
    texts = [survey for survey, plan in zip(surveys, plans, strict=True) if plan.type == "text"]
    return plans, [*notes, *_nothing_notes(texts)]


def _nothing_notes(surveys: Sequence[Survey]) -> Iterator[str]:
    counts = []
    for survey in surveys:
        # Among DE and FR, NA is Namibia.
        codes = survey.labels and all(len(s) < 6 and s == s.upper() for s in survey.labels)
        found = [(w, n) for w, n in survey.nothings.most_common() if w != "NA" or not codes]
        if found and not survey.forced:
            words = " and ".join(f"{count:,} {wording.quoted(word)}" for word, count in found)
            counts.append(f"{words} in {wording.quoted(survey.name)}")
    if counts:
        yield f"Kept as text, and so not counted as missing: {wording.some(counts, shown=8)}."


def _choose(survey: Survey, context: Context) -> tuple[Plan, Remarks]:
    kind = survey.forced or ("date" if holds_day_numbers(survey) else survey.leading_type())
    remarks = Remarks()
    if plan := year_months_plan(survey):
        remarks.asides.append(
            "{} was kept as text, since it seems to hold months: 2025.10 is October."
        )
        return plan, remarks
    if kind in ("number", "integer"):
        plan = number_plan(survey, context, remarks)
    elif kind in ("date", "datetime"):
        plan = date_plan(survey, context, remarks)
    elif kind in ("time", "duration"):
        plan = time_plan(survey, context, remarks)
    else:
        plan = Plan("boolean") if kind == "boolean" else None
    if plan is not None and _settle_misfits(survey, plan, remarks):
        return plan, remarks

    _note_spellings(survey, remarks)
    if plan is None and kind == "number" and (marks := survey.tally("marker")):
        remarks.if_text.append(
            f"{{}} holds codes, so marks of a missing value stay as text: {marks}."
        )
    if survey.unsurveyed_values * 2 > survey.filled and not survey.forced:
        remarks.if_text.append(
            f'{{}} was kept as text, since it begins with many words, but most later values are numbers or dates. {survey.forcing("number")} or "date" makes the words null.'
        )
    return Plan("text", present=survey.filled), Remarks(warnings=remarks.if_text)


def _settle_misfits(survey: Survey, plan: Plan, remarks: Remarks) -> bool:
    """Says whether the plan stands, given the values that it cannot read."""
    markers = survey.tally("marker")
    flagged = merged(t for f, t in survey.tallies.values() if flag_start(f, plan) is not None)
    unread = [(f, t) for f, t in survey.tallies.values() if f != "marker" and not plan.accepts(f)]
    stand_ins = merged(t for f, t in unread if flag_start(f, plan) is not None)
    strays = [t for f, t in unread if flag_start(f, plan) is None]
    if plan.type == "duration":
        strays.append(survey.impossible_lengths)
    if plan.type in ("date", "datetime", "time"):
        strays.append(survey.impossible[plan.order])
    misfits = merged(strays)
    total = survey.filled - markers.count
    kind = "number" if plan.type == "integer" else plan.type
    if stand_ins and survey.named_as_id and not survey.forced:
        return False
    if misfits.count and not survey.forced:
        # Invoice C536379 among 536365 and 536366 is a value, not a slip.
        codes = survey.tally("code").count * 2 > misfits.count
        # Beside "3 a", which has no flag, "14 b" has none either.
        doubtful = sum(tally.count for form, tally in survey.numerals if form.flag_in_doubt)
        few = misfits.count + doubtful * _has_digits(misfits) <= max(total // 10, total >= 5)
        if kind == "number" and survey.named_as_id:
            return False
        if not few or (codes and kind == "number"):
            remarks.if_text.append(
                f"{{}} was kept as text: {total - misfits.count:,} of its {total:,} values are "
                f"{kind}s, but not {misfits}. {survey.forcing(kind)} makes those null."
            )
            return False
    if misfits.count:
        remarks.warnings.insert(
            0,
            f"{{}} has {wording.counted(misfits.count, 'value')} that could not be read as "
            f"{plan.type} and became null: {misfits}. "
            f"{survey.forcing('text')} keeps them.",
        )
    if markers.count:
        spellings = wording.names(sorted({value for _, value in markers.examples}))
        remarks.asides.insert(0, f"In {{}}, {spellings} was read as missing.")
    if stand_ins:
        remarks.warnings.append(
            f"{{}} is null where it gives no plain number, so sums and averages leave those rows out. What is written there is in the flag column beside it: {stand_ins}."
        )
    if flagged.count > stand_ins.count:
        in_doubt = any(form.flag_in_doubt for form, _ in survey.numerals)
        remarks.asides.append(
            "In {}, flags, footnote marks or remarks after a value were moved to a flag column beside it."
            + " Look there before adding up, since a letter may be a unit or a scale." * in_doubt
        )
    plan.present, plan.flagged = total - misfits.count - stand_ins.count, flagged.count
    return True


def _has_digits(tally: Tally) -> bool:
    return any(value[0].isdigit() for _, value in tally.examples)


def _note_spellings(survey: Survey, remarks: Remarks) -> None:
    spellings = defaultdict(list)
    for label in sorted(survey.labels or ()):
        spellings[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
    alike = [labels for key, labels in spellings.items() if len(labels) > 1 and len(key) > 1]
    if alike:
        pairs = [" / ".join(wording.quoted(label, 30) for label in a[:3]) for a in alike]
        remarks.if_text.append(
            f"{{}} spells some values in several ways, which were kept: {wording.some(pairs, shown=3)}."
        )
