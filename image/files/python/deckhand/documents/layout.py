"""Puts a page's words in reading order: column by column, with tables in their places."""

from collections import Counter
from itertools import groupby

from deckhand.documents.unruled import Grid, with_tables
from deckhand.documents.words import Line, Phrase, Word, lines_of, overlap

Block = Line | Grid

_MIN_COLUMN_LINES = 4


def arrange(words: list[Word], ruled: list[Grid]) -> list[Block]:
    lines = lines_of(words)
    split = _text_columns(lines)
    if split is None:
        return _in_one_column(lines, ruled)
    gutter, band = split
    top, bottom = band[0].top, band[-1].bottom
    beside = [grid for grid in ruled if top <= grid.top <= bottom]
    inside = [word for line in band for word in line.words]
    above = [word for line in lines[: lines.index(band[0])] for word in line.words]
    below = [word for line in lines[lines.index(band[-1]) + 1 :] for word in line.words]
    left = [word for word in inside if word.right <= gutter]
    right = [word for word in inside if word.right > gutter]
    return [
        *arrange(above, [grid for grid in ruled if grid.top < top]),
        *arrange(left, [grid for grid in beside if grid.columns[0][0] < gutter]),
        *arrange(right, [grid for grid in beside if grid.columns[0][0] >= gutter]),
        *arrange(below, [grid for grid in ruled if grid.top > bottom]),
    ]


def _in_one_column(lines: list[Line], ruled: list[Grid]) -> list[Block]:
    blocks: list[Block] = []
    for grid in sorted(ruled, key=lambda grid: grid.top):
        blocks += [*with_tables([line for line in lines if line.top < grid.top]), grid]
        lines = [line for line in lines if line.top >= grid.top]
    return blocks + with_tables(lines)


def _text_columns(lines: list[Line]) -> tuple[float, list[Line]] | None:
    """Finds the leftmost gutter with prose on both sides, and the lines that it runs through."""
    starts = Counter(
        round(phrase.span[0] - line.size / 2)
        for line in lines
        for phrase in line.phrases
        if phrase.is_prose
    )
    for gutter in sorted(starts):
        crossed = [
            any(overlap(phrase.span, (gutter - 0.5, gutter + 0.5)) > 0 for phrase in line.phrases)
            for line in lines
        ]
        for is_crossed, group in groupby(zip(crossed, lines, strict=True), lambda pair: pair[0]):
            band = [line for _, line in group]
            if not is_crossed and all(map(_is_prose, _sides(band, gutter))):
                return gutter, band
    return None


def _sides(band: list[Line], gutter: float) -> tuple[list[list[Phrase]], list[list[Phrase]]]:
    """Each line's phrases to the left of the gutter, and each line's to its right."""
    left = [[p for p in line.phrases if p.span[1] <= gutter] for line in band]
    right = [[p for p in line.phrases if p.span[1] > gutter] for line in band]
    return left, right


def _is_prose(side: list[list[Phrase]]) -> bool:
    filled = [phrases for phrases in side if phrases]
    prose = sum(all(phrase.is_prose for phrase in phrases) for phrases in filled)
    return prose >= _MIN_COLUMN_LINES and prose > 0.5 * len(filled)
