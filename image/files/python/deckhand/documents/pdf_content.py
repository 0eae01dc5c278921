"""Collects what one page of a PDF draws: characters, straight lines and pictures.

pdfplumber's own objects take three times as long to make, and lose the baseline of raised text.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter
from pdfminer.utils import apply_matrix_pt
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import PdfminerException

from deckhand.documents.rules import Rule, Rules

Matrix = tuple[float, float, float, float, float, float]
Point = tuple[float, float]

# A filled shape no thicker than this is a line.
THIN = 3.0
# Fonts may name a glyph by a ligature or a dictionary's radical, which no search would find.
_LOOK_ALIKES = {
    chr(code): unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6))
} | dict(zip("⺠⻄⻅⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳", "民西见贝车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟", strict=True))  # fmt: skip


@dataclass(slots=True)
class Char:
    text: str
    # Where its baseline starts, measured from the top left of the page.
    x: float
    y: float
    width: float
    size: float
    # Degrees anticlockwise.
    angle: int
    # Whether it is meant to leave no ink, like the text that OCR lays over a scan.
    inkless: bool = False


class Content(PDFTextDevice):  # type: ignore[misc, unused-ignore]
    """pdfminer calls these methods as it runs through the page."""

    def __init__(self, page: Page) -> None:
        super().__init__(page.pdf.rsrcmgr)
        self.chars: list[Char] = []
        self.lines = Rules()
        # The borders of filled shapes, which show only against another colour.
        self.borders = Rules()
        self.curves = 0
        self.picture_share = 0.0
        try:
            PDFPageInterpreter(self.rsrcmgr, self).process_page(page.page_obj)
        except Exception as error:  # a damaged page can raise any kind
            raise PdfminerException(error) from error

    def begin_page(self, page: Any, ctm: Matrix) -> None:
        left, bottom, right, top = page.mediabox
        sides = abs(right - left), abs(top - bottom)
        self.width, self.height = sides[::-1] if page.rotate % 180 else sides
        self._page_matrix = ctm

    def place(self, point: Point, matrix: Matrix | None = None) -> Point:
        x, y = apply_matrix_pt(matrix or self._page_matrix, point)
        return x, self.height - y

    def render_string(self, textstate: Any, *rest: Any) -> None:
        # pdfminer leaves out the spacing after a string's last character, so it is added here.
        self._spacing, textstate.charspace = textstate.charspace, 0
        self._inkless = textstate.render == 3
        super().render_string(textstate, *rest)
        textstate.charspace = self._spacing

    def render_char(  # type: ignore[override, unused-ignore]
        self, matrix: Matrix, font: Any, size: float, scale: float, rise: float, cid: int, *_: Any
    ) -> float:
        try:
            text = font.to_unichr(cid)
            # Some fonts give a letter with a space before it, which would split a number.
            text = _LOOK_ALIKES.get(text) or text.strip() or " "
        except PDFUnicodeNotDefined:
            text = f"(cid:{cid})"
        advance: float = font.char_width(cid) * size * scale
        a, b, c, d, x, y = matrix
        along = math.hypot(a, b)
        turn = math.atan2(b, a) + (math.pi if size * scale < 0 else 0)
        angle = round(math.degrees(turn) / 10) * 10 % 360
        width = abs(advance) * along
        # A Type 3 font may be drawn to any scale, which its widths then betray.
        height = max(abs(size * (a * d - b * c)) / (along or 1), width / 4, 0.1)
        x, y = x + c * rise, self.height - y - d * rise
        self.chars.append(Char(text, x, y, width, height, angle, self._inkless))
        return advance + float(self._spacing) * scale

    def render_image(self, name: str, stream: Any) -> None:
        a, b, c, d, _, _ = self.ctm or (0,) * 6
        self.picture_share += abs(a * d - b * c) / max(self.width * self.height, 1)

    def paint_path(
        self, state: Any, stroke: bool, fill: bool, _: bool, path: Sequence[Any]
    ) -> None:  # type: ignore[override, unused-ignore]
        shapes: list[list[tuple[str, Point]]] = []
        for step, *numbers in path:
            if step == "m":
                shapes.append([])
            if shapes:
                end = self.place(tuple(numbers[-2:]), self.ctm) if numbers else shapes[-1][0][1]
                shapes[-1].append((step, end))
        for shape in shapes:
            self._add(shape, stroke)

    def _add(self, shape: list[tuple[str, Point]], stroke: bool) -> None:
        xs, ys = zip(*(point for _, point in shape), strict=True)
        left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
        self.curves += len(shape) > 6 or any(step in "cvy" for step, _ in shape)
        if bottom - top <= min(THIN, right - left):
            self.lines.across.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= THIN:
            self.lines.down.append(Rule((left + right) / 2, top, bottom))
        else:
            found = self.lines if stroke else self.borders
            closed = shape if stroke else [*shape, ("h", shape[0][1])]
            for (_, (x0, y0)), (step, (x1, y1)) in pairwise(closed):
                if step in "lh" and abs(y1 - y0) < 0.5 < abs(x1 - x0):
                    found.across.append(Rule(y0, min(x0, x1), max(x0, x1)))
                elif step in "lh" and abs(x1 - x0) < 0.5 < abs(y1 - y0):
                    found.down.append(Rule(x0, min(y0, y1), max(y0, y1)))


def upright_content(page: Page) -> Content:
    """Turns a page whose text mostly runs sideways or upside down."""
    content = Content(page)
    angles = Counter(char.angle for char in content.chars)
    angle = angles.most_common(1)[0][0] if angles else 0
    # Long headers that stand on end may have more letters than all the rest of their table.
    if angle not in (90, 180, 270) or 4 * angles[0] > angles[angle]:
        return content
    page.page_obj.rotate = (page.page_obj.rotate + angle) % 360
    return Content(page)
