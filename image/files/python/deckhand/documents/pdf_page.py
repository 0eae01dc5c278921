"""Takes the words, ruled tables and annotations off one page of a PDF."""

import math
import re
import unicodedata
from collections import Counter
from itertools import pairwise
from typing import Any

from pdfminer.pdftypes import resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text
from pdfplumber.page import Page
from pdfplumber.utils import extract_words

from deckhand.documents.grid import Cell, is_amount, spread
from deckhand.documents.unruled import Grid
from deckhand.documents.words import RIGHT_TO_LEFT, Word, join, lines_of

Char = dict[str, Any]

# Looking for rulings takes time by the square of their number, and this many make a drawing.
_MAX_EDGES = 6_000


def upright(page: Page) -> Page:
    """Turns a page whose text mostly runs sideways or upside down."""
    angles = Counter(_angle(char) for char in page.chars)
    angle = angles.most_common(1)[0][0] if angles else 0
    if angle not in (90, 180, 270):
        return page
    source = page.page_obj
    source.rotate = source.attrs["Rotate"] = (source.rotate + angle) % 360
    page.close()
    return Page(page.pdf, source, page_number=page.page_number)


def _angle(char: Char) -> int:
    along, up = char["matrix"][:2]
    return round(math.degrees(math.atan2(up, along)) / 10) * 10 % 360


def words_of(page: Page) -> list[Word]:
    # Bold is sometimes faked by printing twice, which would turn 15 into 1155.
    chars: list[Char] = []
    printed: dict[tuple[str, int], list[float]] = {}
    for char in page.chars:
        places = printed.setdefault((char["text"], round(char["top"])), [])
        if _angle(char) == 0 and all(abs(char["x0"] - x) > 0.3 * char["width"] for x in places):
            places.append(char["x0"])
            chars.append(char)
    # The dots that lead from a label to its figure are a gap between two cells.
    letters = "".join(char["text"][:1] or " " for char in chars)
    for leader in re.finditer(r"(?: ?\.){5,}", letters):
        for char in chars[leader.start() : leader.end()]:
            char["text"] = " "
    words = extract_words(chars, x_tolerance_ratio=0.15, return_chars=True)
    # Where spaces are written out, as most programs but TeX do, a gap with none divides cells.
    spaced = {id(char) for char, after in pairwise(chars) if after["text"].isspace()}
    has_space = [id(word["chars"][-1]) in spaced for word in words]
    writes_spaces = sum(has_space) > len(words) / 3
    return [
        Word(
            _logical(word["text"]),
            *(word["x0"], word["x1"], word["top"], word["bottom"]),
            ends_phrase=writes_spaces and not space and not RIGHT_TO_LEFT.search(word["text"]),
        )
        for word, space in zip(words, has_space, strict=True)
    ]


def _logical(text: str) -> str:
    """A PDF holds Arabic and Hebrew as they look: shaped, and from left to right."""
    return unicodedata.normalize("NFKC", text[::-1]) if RIGHT_TO_LEFT.search(text) else text


def ruled_tables(page: Page, words: list[Word]) -> tuple[list[Grid], list[Word]]:
    """Returns the tables drawn with lines, and the words that are in none of them."""
    grids = []
    for table in page.find_tables() if len(page.edges) <= _MAX_EDGES else []:
        lefts = sorted({box[0] for box in table.cells})
        tops = sorted({box[1] for box in table.cells})
        cells, taken = [], set()
        for left, top, right, bottom in table.cells:
            inside = [
                word
                for word in words
                if 2 * top <= word.top + word.bottom < 2 * bottom
                and 2 * left <= word.left + word.right < 2 * right
            ]
            taken.update(inside)
            text = "\n".join(line.text for line in lines_of(inside))
            down = sum(top <= y < bottom for y in tops)
            across = sum(left <= x < right for x in lefts)
            cells.append(Cell(text, tops.index(top), lefts.index(left), down, across))
        if _rules_every_row(cells, table.bbox, words, taken):
            for cell in cells:
                cell.text = join(cell.text.split("\n"))
            columns = list(zip(lefts, [*lefts[1:], table.bbox[2]], strict=True))
            grids.append(Grid(spread(cells), columns, table.bbox[1], ruled=True))
            words = [word for word in words if word not in taken]
    return grids, words


def _rules_every_row(
    cells: list[Cell], box: tuple[float, ...], words: list[Word], taken: set[Word]
) -> bool:
    """Rejects frames, charts, and statements that rule only some of their rows or columns."""
    filled = [cell for cell in cells if cell.text]
    if len({cell.row for cell in filled}) < 2 or len({cell.column for cell in filled}) < 2:
        return False
    stacked = sum(sum(map(is_amount, cell.text.split("\n"))) > 1 for cell in filled)
    # With no outer border, the first and last columns lie outside the cells that were found.
    reach = (box[2] - box[0]) / 2
    outside = [word for word in words if word not in taken and box[1] < word.top < box[3]]
    level = {round(word.top) for word in taken}
    left_out = [
        line
        for line in lines_of(outside)
        if round(line.top) in level
        and any(not p.is_prose and p.span[1] > box[0] - 2 * reach for p in line.phrases)
    ]
    rows = len({cell.row for cell in cells})
    return 10 * stacked < len(filled) and len(left_out) < 0.8 * rows


def asides(page: Page) -> list[str]:
    """Text set at an angle, filled-in form fields and comments."""
    slanted = "".join(char["text"] for char in page.chars if _angle(char) != 0).strip()
    found = [f"[Set at an angle: {slanted}]"] if slanted else []
    for reference in resolve1(page.page_obj.annots) or []:
        annotation = resolve1(reference)
        if not isinstance(annotation, dict):
            continue
        kind = _string(annotation.get("Subtype"))
        if kind == "Widget":
            field = {**(resolve1(annotation.get("Parent")) or {}), **annotation}
            if value := _string(field.get("V")):
                found.append(f"[Form field {_string(field.get('TU') or field.get('T'))}: {value}]")
        elif kind not in ("Link", "Popup") and (comment := _string(annotation.get("Contents"))):
            found.append(f"[Comment: {comment}]")
    return list(dict.fromkeys(found))


def _string(value: object) -> str:
    value = resolve1(value)
    if isinstance(value, PSLiteral):
        value = value.name
    if isinstance(value, list):
        return ", ".join(map(_string, value))
    if isinstance(value, bytes):
        return str(decode_text(value))
    return value if isinstance(value, str) else ""


def picture_share(page: Page) -> float:
    """How much of the page is covered by pictures."""
    area = sum(image["width"] * image["height"] for image in page.images)
    return float(area / max(page.width * page.height, 1))
