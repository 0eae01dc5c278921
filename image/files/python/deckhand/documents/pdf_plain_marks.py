"""Finds raised and struck-out figures in a page's bare text, lest 210¹ be read as 2101.

Asking PDFium about every character would take a minute for a long book. So only the ends of each
figure and each line are looked at, and only the words around an odd one are put together again.
"""

import math
import re
from collections.abc import Iterator
from ctypes import PYFUNCTYPE, byref, c_double, c_float, c_int, cast
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from deckhand.documents import marks, pdf_words
from deckhand.documents.pdf_content import THIN, Char, Point
from deckhand.documents.rules import Rule, joined
from deckhand.documents.words import lines_of

# The first and last of some characters, by their index on the page.
_Span = tuple[int, int]
# Left, bottom, right and top.
_Box = tuple[float, float, float, float]
# In characters. Two that are further apart are in different columns.
_LONGEST_LINE = 250
# In points.
_NEAR = 30
_FIGURE = re.compile(r"\d(?:[\d.,]*\d)?")
# Called a million times for a long book, and twice as quick when its arguments go unchecked.
_locate: Any = cast(raw.FPDFText_GetCharOrigin, PYFUNCTYPE(c_int))


def marked(page: pdfium.PdfPage, source: pdfium.PdfTextPage, text: str) -> str:
    """The text must have one character for each of the source's."""
    middle = len(text) - len(text[len(text) // 2 :].lstrip())
    angle = _angle(source, middle)
    lines = joined(list(_lines(page, angle)), 0.3)
    spans = [*_uneven_figures(source, text), *_crossed_text(source, lines, angle)]
    parts, done = [], 0
    for first, last in _whole_words(text, spans):
        chars = [_char(source, i, text[i]) for i in range(first, last + 1) if text[i] > " "]
        if len({char.angle for char in chars}) == 1:
            level = lines if chars[0].angle == angle else []
            for char in chars:
                (char.x, char.y), char.angle = _turned(char.x, char.y, char.angle), 0
            rebuilt = "\n".join(line.text for line in lines_of(pdf_words.words_of(chars, level)))
            # Where nothing was marked, they were neighbouring cells, which PDFium orders better.
            if set(rebuilt) - set(text[first : last + 1] + " \n"):
                parts += [text[done:first], rebuilt]
                done = last + 1
    return marks.tidied("".join([*parts, text[done:]])) if parts else text


def _uneven_figures(source: pdfium.PdfTextPage, text: str) -> Iterator[_Span]:
    """Those that leave their baseline, or are a small step off that of the character before."""
    x, y = c_double(), c_double()
    handle, into_x, into_y = source.raw, byref(x), byref(y)

    def origin(index: int) -> Point:
        _locate(handle, index, into_x, into_y)
        return x.value, y.value

    last, end = -1, (0.0, 0.0)
    for figure in _FIGURE.finditer(text):
        first = figure.start()
        before = first and first - 1
        while before and text[before] in " \r\n+-−(":
            before -= 1
        # In a table, what comes before a figure is mostly the end of another.
        previous = end if before == last else origin(before)
        last, start = figure.end() - 1, origin(first)
        end = start if last == first else origin(last)
        if previous[1] == start[1] == end[1]:
            continue
        is_shifted = _steps_off(previous, start, _NEAR)
        if is_shifted or _steps_off(start, end, math.inf):
            # PDFium takes the step back to the baseline for a new line.
            after = len(text) - len(text[last + 1 :].lstrip())
            goes_on = after < len(text) and _steps_off(end, origin(after), _NEAR)
            yield before if is_shifted else first, after if goes_on else last


def _steps_off(one: Point, other: Point, reach: float) -> bool:
    """Text may run up the page, so a step along either axis alone is none."""
    return 0.3 < abs(one[1] - other[1]) < reach and 0.3 < abs(one[0] - other[0]) < reach


def _crossed_text(source: pdfium.PdfTextPage, lines: list[Rule], angle: int) -> Iterator[_Span]:
    """The stretches that have a line which begins and ends among their letters."""

    def index_at(along: float, at: float) -> int:
        return int(raw.FPDFText_GetCharIndexAtPos(source, *_turned(along, at, angle), 12, 1))

    for line in lines:
        if (first := index_at(line.start, line.at)) >= 0:
            last = index_at(line.end, line.at)
            if last >= 0 and abs(last - first) <= _LONGEST_LINE:
                yield min(first, last), max(first, last)


def _whole_words(text: str, spans: list[_Span]) -> list[_Span]:
    widened: list[_Span] = []
    for first, last in sorted(spans):
        while first and text[first - 1] > " ":
            first -= 1
        while text[last + 1 : last + 2] > " ":
            last += 1
        if widened and first <= widened[-1][1]:
            first, last = widened[-1][0], max(last, widened.pop()[1])
        widened.append((first, last))
    return widened


def _lines(page: pdfium.PdfPage, angle: int) -> Iterator[Rule]:
    """The lines that run with the text, whether the page draws them or a reviewer did."""
    for left, bottom, right, top in _path_boxes(page.raw, in_form=False):
        (x0, y0), (x1, y1) = _turned(left, bottom, angle), _turned(right, top, angle)
        if abs(y1 - y0) <= min(THIN, abs(x1 - x0)):
            yield Rule((y0 + y1) / 2, min(x0, x1), max(x0, x1))
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, q = raw.FPDFPage_GetAnnot(page, index), raw.FS_QUADPOINTSF()
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for number in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, number, q)
                corners = (q.x1, q.y1), (q.x2, q.y2), (q.x3, q.y3), (q.x4, q.y4)
                xs, ys = zip(*(_turned(x, y, angle) for x, y in corners), strict=True)
                yield Rule(sum(ys) / 4, min(xs), max(xs))
        raw.FPDFPage_CloseAnnot(annotation)


def _path_boxes(holder: Any, in_form: bool) -> Iterator[_Box]:
    """pypdfium2's own walk wraps every object, which takes longer than reading the text."""
    count = raw.FPDFFormObj_CountObjects if in_form else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if in_form else raw.FPDFPage_GetObject
    left, bottom, right, top = sides = [c_float() for _ in range(4)]
    for index in range(count(holder)):
        kind = raw.FPDFPageObj_GetType(found := get(holder, index))
        if kind == raw.FPDF_PAGEOBJ_PATH:
            raw.FPDFPageObj_GetBounds(found, *sides)
            yield left.value, bottom.value, right.value, top.value
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(found, matrix := raw.FS_MATRIX())
            place = pdfium.PdfMatrix.from_raw(matrix).on_rect
            yield from (place(*box) for box in _path_boxes(found, in_form=True))


def _char(source: pdfium.PdfTextPage, index: int, text: str) -> Char:
    """Its place is in the page's own coordinates."""
    x, y, box, m = c_double(), c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(source, index, x, y)
    raw.FPDFText_GetLooseCharBox(source, index, box)
    raw.FPDFText_GetMatrix(source, index, m)
    angle = _angle(source, index)
    width = box.top - box.bottom if angle % 180 else box.right - box.left
    scale = abs(m.a * m.d - m.b * m.c) / (math.hypot(m.a, m.b) or 1)
    size = max(abs(raw.FPDFText_GetFontSize(source, index)) * scale, width / 4, 0.1)
    return Char(text, x.value, y.value, width, size, angle)


def _angle(source: pdfium.PdfTextPage, index: int) -> int:
    raw.FPDFText_GetMatrix(source, index, matrix := raw.FS_MATRIX())
    return round(math.degrees(math.atan2(matrix.b, matrix.a))) % 360


def _turned(x: float, y: float, angle: int) -> Point:
    """Gives how far a point is along text at this angle, and how far down; or the reverse."""
    if not angle:
        return x, -y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos
