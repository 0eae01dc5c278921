"""What is said about the way in which columns were read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from deckhand.tables import wording
from deckhand.tables.survey import Survey, Tally

_MOST_COLUMN_NOTES = 12


@dataclass
class Remarks:
    """Sentences about one column, each with {} for its name."""

    # These two hold if it is read as numbers, dates or the like.
    warnings: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    # Warnings that take their place if it is kept as text.
    if_text: list[str] = field(default_factory=list)


def as_notes(columns: Sequence[tuple[str, Remarks]]) -> list[str]:
    """Puts warnings first. What holds for several columns is said once."""
    warnings: dict[str, list[str]] = defaultdict(list)
    asides: dict[str, list[str]] = defaultdict(list)
    for name, remarks in columns:
        for text in remarks.warnings:
            warnings[text].append(name)
        for text in remarks.asides:
            asides[text].append(name)
    said = [*warnings.items(), *asides.items()]
    notes = [
        text.replace("{}", wording.names(names), 1) for text, names in said[:_MOST_COLUMN_NOTES]
    ]
    if rest := [name for _, names in said[_MOST_COLUMN_NOTES:] for name in names]:
        notes.append(f"Check these columns too, for faults like those: {wording.names(rest)}.")
    return notes


def examples(tally: Tally) -> str:
    listed = [f"{wording.quoted(value, 30)} in row {row}" for row, value in tally.examples]
    return wording.some(listed, tally.count, shown=3)


def forcing(survey: Survey, kind: str) -> str:
    return f'types={{{wording.quoted(survey.name, 200)}: "{kind}"}}'
