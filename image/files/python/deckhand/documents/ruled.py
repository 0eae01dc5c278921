"""Finds tables whose lines bound every cell. pdfplumber finds the boxes that the lines make."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise

from pdfplumber.table import cells_to_tables, edges_to_intersections, intersections_to_cells

from deckhand.documents.grid import Cell, Grid, is_figure, shared_amounts, spread
from deckhand.documents.rules import Rules
from deckhand.documents.words import Line, Span, Word, join, lines_of, unwrapped

Box = tuple[float, float, float, float]

# Finding boxes takes time by the square of the lines' number, and this many make a drawing.
_MAX_CROSSINGS = 40_000


def ruled_tables(rules: Rules, words: list[Word]) -> tuple[list[Grid], list[Word]]:
    """Returns the tables, and the words that are in none of them."""
    grids = []
    for boxes in _lattices(rules):
        held = _without_title(_words_by_box(boxes, words))
        taken = {word for inside in held.values() for word in inside}
        rest = [word for word in words if word not in taken]
        lines = {box: _lines(inside) for box, inside in held.items() if inside}
        if _bounds_every_cell(lines) and not _goes_on_outside(lines, rest):
            grids.append(_grid(lines))
            words = rest
    return grids, words


def _lattices(rules: Rules) -> list[list[Box]]:
    if not 4 <= len(rules.across) * len(rules.down) <= _MAX_CROSSINGS:
        return []
    edges = [
        {"orientation": "h", "x0": start, "x1": end, "top": at, "bottom": at}
        for at, start, end in rules.across
    ] + [
        {"orientation": "v", "x0": at, "x1": at, "top": start, "bottom": end}
        for at, start, end in rules.down
    ]
    return list(cells_to_tables(intersections_to_cells(edges_to_intersections(edges, 3, 3))))


def _words_by_box(boxes: list[Box], words: list[Word]) -> dict[Box, list[Word]]:
    ordered = sorted(words, key=lambda word: word.middle)
    heights = [word.middle for word in ordered]
    held, taken = {}, set()
    # A box may lie within another, and has the better claim.
    for box in sorted(boxes, key=lambda box: (box[2] - box[0]) * (box[3] - box[1])):
        left, top, right, bottom = box
        level = ordered[bisect_left(heights, top) : bisect_left(heights, bottom)]
        held[box] = [
            w for w in level if 2 * left <= w.left + w.right < 2 * right and w not in taken
        ]
        taken.update(held[box])
    return held


def _without_title(held: dict[Box, list[Word]]) -> dict[Box, list[Word]]:
    """A box across the whole top of a table is left to the page's text."""
    filled = sorted((box for box in held if held[box]), key=lambda box: box[1])
    for box in filled:
        if any(other[0] >= box[2] or other[2] <= box[0] for other in filled):
            return {other: held[other] for other in held if other[3] > box[1]}
    return {}


def _lines(words: list[Word]) -> list[Line]:
    on_end = sorted((w for w in words if w.angle), key=lambda w: w.left * (180 - w.angle))
    return lines_of([word for word in words if not word.angle]) + [Line([w]) for w in on_end]


def _bounds_every_cell(lines: dict[Box, list[Line]]) -> bool:
    """Rejects frames, charts, and tables that rule only some of their rows or columns."""
    lefts, tops = ({box[side] for box in lines} for side in (0, 1))
    if len(lefts) < 2 or len(tops) < 2:
        return False
    rows = defaultdict(list)
    crowded = 0
    for (left, top, right, bottom), inside in lines.items():
        rows[top, bottom].append(inside)
        spans_columns = any(left < other < right for other in lefts)
        for line in inside:
            figures = sum(is_figure(phrase.text) for phrase in line.phrases)
            if figures > 1:
                crowded += 2 if spans_columns else 1
            elif spans_columns and len(line.phrases) > 1 and (figures or len(inside) > 2):
                crowded += 1
    return crowded < 2 and not any(
        _holds_several_rows(cells, is_first=top == min(tops), is_only=len(tops) == 2)
        for (top, _), cells in rows.items()
    )


def _holds_several_rows(cells: list[list[Line]], is_first: bool, is_only: bool) -> bool:
    stacked = [[is_figure(line.text) for line in cell] for cell in cells if len(cell) > 1]
    if any(sum(figures) > 2 for figures in stacked) and len(stacked) > 1:
        return True
    if len(stacked) == len(cells) > 1 and any(sum(figures) > 1 for figures in stacked):
        return True
    if sum(sum(figures) > 1 for figures in stacked) > 1:
        return True
    # A header with no line under it shares its boxes with the first row.
    decimals = sum(len(c) > 1 and "." in c[-1].text and is_figure(c[-1].text) for c in cells)
    if decimals > 1:
        return True
    heights = {len(cell) for cell in cells}
    return is_only and not is_first and len(cells) > 1 and len(heights) == 1 and min(heights) > 2


def _goes_on_outside(lines: dict[Box, list[Line]], rest: list[Word]) -> bool:
    """With no outer border, the first and last columns lie outside the boxes; or a row may."""
    level = {round(line.top) for inside in lines.values() for line in inside}
    left, right = min(box[0] for box in lines), max(box[2] for box in lines)
    top, bottom = min(box[1] for box in lines), max(box[3] for box in lines)
    if any(left < w.left < right and top < w.middle < bottom and is_figure(w.text) for w in rest):
        return True
    left_out = [
        line
        for line in lines_of(rest)
        if round(line.top) in level
        and any(not p.is_prose and p.span[1] > 2 * left - right for p in line.phrases)
    ]
    return len(left_out) >= 0.8 * len({box[1] for box in lines})


def _grid(lines: dict[Box, list[Line]]) -> Grid:
    lefts = _starts({(left, right) for left, _, right, _ in lines})
    tops = _starts({(top, bottom) for _, top, _, bottom in lines})
    cells = []
    doubts = []
    for (left, top, right, bottom), inside in lines.items():
        row, column = bisect_right(tops, top) - 1, bisect_right(lefts, left) - 1
        down, across = bisect_left(tops, bottom) - row, bisect_left(lefts, right) - column
        text = unwrapped([join([phrase.text for phrase in line.phrases]) for line in inside])
        cells.append(Cell(text, row, column, down, across))
        figures = [p for line in inside for p in line.phrases if is_figure(p.text)]
        if sum("~~" not in figure.text for figure in figures) > 1:
            doubts.append(text)
    columns = list(pairwise([*lefts, max(box[2] for box in lines)]))
    return Grid(
        spread(cells), columns, tops[0], ruled=True, doubts=doubts, shared=shared_amounts(cells)
    )


def _starts(spans: set[Span]) -> list[float]:
    """Where the rows or columns begin. A strip in which no box of text ends is only a sliver."""
    starts: list[float] = []
    for start in sorted({start for start, _ in spans}):
        if not starts or any(starts[-1] <= first and last <= start for first, last in spans):
            starts.append(start)
    return starts
