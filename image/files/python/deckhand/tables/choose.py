"""Chooses each column's type and reading from its survey and its neighbours', and says why."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from deckhand.tables import wording
from deckhand.tables.choose_dates import date_plan
from deckhand.tables.choose_numbers import number_plan
from deckhand.tables.convert import Plan
from deckhand.tables.evidence import Context, Remarks
from deckhand.tables.options import Options
from deckhand.tables.survey import Survey, merged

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
    return [plan for plan, _ in chosen], notes


def _choose(survey: Survey, context: Context) -> tuple[Plan, Remarks]:
    kind = survey.forced or survey.leading_type()
    remarks = Remarks()
    if kind in ("number", "integer"):
        plan = number_plan(survey, context, remarks)
    elif kind in ("date", "datetime", "time"):
        plan = date_plan(survey, kind, context, remarks)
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
    plan.present = total - misfits.count
    return True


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
