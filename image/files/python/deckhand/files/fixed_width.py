"""Finds the columns of text that is lined up with spaces, and cuts its lines at them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

_RULE = re.compile(r"[-=_+|\s]*[-=_]{2}[-=_+|\s]*")
_WIDE_SPACE = re.compile(r"\S {2,}\S")
_FIGURE = re.compile(r"\W{0,2}\d[\d.,:/' -]*\W{0,2}")
_SAMPLE_LINES = 200
_LONGEST_LINE = 2000
_MOST_TITLES = 4
# The first position of a run of characters, and the one after its last.
_Span = tuple[int, int]


@dataclass(frozen=True)
class Layout:
    # Where every line of the sample is blank, between two columns.
    gaps: list[_Span]
    # Whether a Chinese, Japanese or Korean character takes two places, as on a screen.
    double_width: bool
    # Whether the first row is words, and stands over a column of figures.
    has_header: bool

    def cut(self, line: str) -> list[str] | None:
        """Returns None for a line that runs across a gap, as a title does."""
        line = _placed(line, self.double_width)
        edges = [0]
        is_prose = "  " not in line.strip() and not line.rstrip()[-1:].isdigit()
        if is_prose and any(line[start:end].strip() for start, end in self.gaps):
            return None
        for start, end in self.gaps:
            # A value that is longer than any in the sample reaches into the gap.
            around = line[start - 1 : end + 1].ljust(end - start + 2)
            if (space := around.find("  ")) < 0 and (space := around.find(" ")) < 0:
                return None
            edges.append(start - 1 + space)
        return [line[a:b].replace("\0", "").strip() for a, b in pairwise([*edges, len(line)])]


def is_ruled_line(line: str) -> bool:
    return _RULE.fullmatch(line) is not None


def find_layout(sample: str) -> Layout | None:
    lines = [line.rstrip() for line in sample.splitlines()[:_SAMPLE_LINES] if line.strip()]
    rules = [line for line in lines if is_ruled_line(line)]
    lines = [line for line in lines if line not in rules]
    if any(len(line) > _LONGEST_LINE or "\t" in line for line in lines):
        return None
    spaced = [line for line in lines if _WIDE_SPACE.search(line)]
    layouts = [
        layout
        for titles in range(_MOST_TITLES)
        if len(spaced) - titles >= max(3, (len(lines) - 2) * 0.7)
        for double_width in ((False,) if sample.isascii() else (False, True))
        if (layout := _layout(spaced[titles:], rules, double_width))
    ]
    # Leaving out the header can only add gaps, so a layout that has one comes first.
    return max(
        layouts, key=lambda one: (one.has_header, len(one.gaps) * one.has_header), default=None
    )


def _layout(lines: Sequence[str], rules: Sequence[str], double_width: bool) -> Layout | None:
    # A file with separators may be padded as well. Commas in figures are none.
    if re.search(r"[;|]|(?<!\d),|,(?!\d)", lines[0]) or any("|" in line for line in lines[1:3]):
        return None
    lines = [_placed(line, double_width) for line in lines]
    used = {i for line in lines for i, character in enumerate(line) if character != " "}
    pieces = _runs("".join("x" if i in used else " " for i in range(max(used) + 1)))
    underlines = _runs(rules[0]) if rules else []
    if len(underlines) > 1 and not any(end in used for _, end in underlines[:-1]):
        columns = underlines
    else:
        columns = pieces[:1]
        for piece in pieces[1:]:
            if _are_apart(lines, columns[-1], piece):
                columns.append(piece)
            else:
                columns[-1] = columns[-1][0], piece[1]
    if len(columns) < 2:
        return None
    names, *rows = ([line[start:end].strip() for start, end in columns] for line in lines)
    figures = [
        name
        for name, *cells in zip(names, *rows, strict=True)
        if sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) * 2 > len(cells)
    ]
    if not (figures or len(columns) > 2 or underlines):
        return None  # sentences with two spaces between them
    short = all(len(name.split()) <= 4 for name in names)
    has_header = short and any(figures) and not any(map(_is_amount, names)) and all(names[1:])
    return Layout([(a[1], b[0]) for a, b in pairwise(columns)], double_width, has_header)


def _is_amount(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not re.fullmatch(r"(19|20)\d\d", cell)


def _are_apart(lines: Sequence[str], left: _Span, right: _Span) -> bool:
    """The spaces between words also line up now and then, as in "Acme Ltd" over "Bolt Inc"."""
    if right[0] - left[1] > 1:
        return True
    if not lines[0][right[0] : right[1]].strip():
        return False
    # Figures that are set to the right under their own name, with text that follows closely.
    name, *cells = (line[left[0] : left[1]] for line in lines)
    is_padded = any(cell.startswith(" ") for cell in cells)
    if name.isalpha() and is_padded and all(re.fullmatch(r" *\d+", cell) for cell in cells):
        return True
    both = [
        line
        for line in lines
        if line[left[0] : left[1]].strip() and line[right[0] : right[1]].strip()
    ]
    tight = sum("  " not in line[left[1] - 1 : right[0] + 1] for line in both)
    return tight * 2 < len(both) or "  " in lines[0][left[1] - 1 : right[0] + 1]


def _runs(line: str) -> list[_Span]:
    return [match.span() for match in re.finditer(r"[^ ]+", line)]


def _placed(line: str, double_width: bool) -> str:
    """Gives each wide character a second, empty one, so that positions are those on a screen."""
    if not double_width or line.isascii():
        return line
    return "".join(c + "\0" * (unicodedata.east_asian_width(c) in "WF") for c in line)
