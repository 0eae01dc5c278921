"""Finds tables that have no lines, by how their cells line up."""

import re
import statistics
from dataclasses import dataclass
from itertools import pairwise

from deckhand.documents.grid import is_amount
from deckhand.documents.words import Line, Phrase, Span, join, overlap

# Lines of one phrase that may lie between two rows: a wrapped cell, or a section's label.
_MAX_LONE_LINES = 3
_LIST_MARK = re.compile(r"\(?\w{1,3}[.)]|[\d.]+\.|\W|o")


@dataclass
class Grid:
    """A table as it lies on one page."""

    rows: list[list[str]]
    columns: list[Span]
    top: float
    ruled: bool = False


def with_tables(lines: list[Line]) -> list[Line | Grid]:
    blocks: list[Line | Grid] = []
    start = 0
    while start < len(lines):
        run = _run(lines[start:])
        grid = _as_grid(run)
        blocks.append(grid or lines[start])
        start += len(run) if grid else 1
    return blocks


def _run(lines: list[Line]) -> list[Line]:
    """The leading lines that could be one table's rows."""
    if len(lines[0].phrases) < 2:
        return []
    run, end = [lines[0]], 1
    for line in lines[1:]:
        steps = [below.top - above.top for above, below in pairwise(run[-8:])]
        step = line.top - run[-1].top
        if step > max(3.5 * line.size, 1.5 * statistics.median(steps or [3 * line.size])):
            break
        if len(line.phrases) > 1:
            run.append(line)
            end = len(run)
            continue
        touched = _touched(line.phrases[0].span, _columns(run[-20:]))
        if len(touched) > 1 or len(run) - end >= _MAX_LONE_LINES or line.size > 1.2 * run[0].size:
            break
        run.append(line)
        if any(touched) and end == len(run) - 1 and step < 1.4 * line.size:
            end = len(run)  # the last row's cell may wrap too
    return run[:end]


def _columns(lines: list[Line]) -> list[Span]:
    """The fullest rows set the columns; other rows widen them, or fill the gaps between them."""
    columns: list[Span] = []
    for line in sorted(lines, key=lambda line: -len(line.phrases)):
        for phrase in line.phrases:
            left, right = phrase.span
            touched = _touched(phrase.span, columns)
            if not touched:
                columns = sorted([*columns, phrase.span])
            elif len(touched) == 1:
                old = columns[touched[0]]
                columns[touched[0]] = min(left, old[0]), max(right, old[1])
    return columns


def _touched(span: Span, columns: list[Span]) -> list[int]:
    return [index for index, column in enumerate(columns) if overlap(span, column) > 0]


def _as_grid(lines: list[Line]) -> Grid | None:
    if len(lines) < 2:
        return None
    columns = _columns(lines)
    rows: list[list[str]] = []
    misfits = 0
    for above, line in zip([None, *lines], lines, strict=False):
        row, fits = _row(line, columns)
        misfits += not fits
        if above and line.top - above.top < 1.6 * line.size and _is_wrapped(row, rows[-1]):
            rows[-1] = [join([old, new]) for old, new in zip(rows[-1], row, strict=True)]
        else:
            rows.append(row)
    if misfits > len(lines) / 3:
        return None
    _pair_headers(rows, columns)
    return Grid(rows, columns, lines[0].top) if _is_table(rows) else None


def _row(line: Line, columns: list[Span]) -> tuple[list[str], bool]:
    """The line's cells, and whether each lay within a column."""
    row = [""] * len(columns)
    fits = True
    for phrase in line.phrases:
        pieces = [phrase]
        if len(_touched(phrase.span, columns)) > 1:
            words = [Phrase([word]) for word in phrase.words]
            if all(len(_touched(word.span, columns)) <= 1 for word in words):
                pieces = words  # cells so full that they nearly touch
            else:
                fits = False
        for piece in pieces:
            index = max(range(len(columns)), key=lambda at: overlap(piece.span, columns[at]))
            row[index] = join([row[index], piece.text])
    return row, fits


def _is_wrapped(row: list[str], above: list[str]) -> bool:
    """Whether a line only continues text cells of the row above."""
    filled = [(cell, upper) for cell, upper in zip(row, above, strict=True) if cell]
    if any(not upper or is_amount(cell) or is_amount(upper) for cell, upper in filled):
        return False
    return 2 * len(filled) <= len(row) and (not row[0] or row[0][0].islower())


def _pair_headers(rows: list[list[str]], columns: list[Span]) -> None:
    """Joins a header to its cells where one is set left and the other right."""
    for left in reversed(range(len(columns) - 1)):
        heads = [bool(rows[0][at]) for at in (left, left + 1)]
        bodies = [any(row[at] for row in rows[1:]) for at in (left, left + 1)]
        if heads == [True, False] and bodies == [False, True]:
            for row in rows:
                row[left : left + 2] = [row[left] or row[left + 1]]
            columns[left : left + 2] = [(columns[left][0], columns[left + 1][1])]


def _is_table(rows: list[list[str]]) -> bool:
    """Tells a table from a numbered list, a form's labels, or addresses side by side."""
    full = [row for row in rows if sum(map(bool, row)) > 1]
    with_amounts = sum(any(is_amount(cell) for cell in row[1:]) for row in full)
    if 2 * sum(row[0].endswith((":", "：")) for row in full) > len(full):
        return False
    filled = [[cell for cell in row if cell] for row in full]
    items = sum(len(cells) == 2 and bool(_LIST_MARK.fullmatch(cells[0])) for cells in filled)
    if 2 * items > len(full):
        return False
    if len(rows[0]) == 2:
        return len(full) >= 3 and with_amounts >= 0.6 * len(full)
    return len(full) >= 3 or (len(full) == 2 and with_amounts > 0 and all(full[0]))
