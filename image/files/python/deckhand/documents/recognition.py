"""Gets the best out of Tesseract: which way up a picture is, and each line's language."""

import math
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass

from PIL import Image

from deckhand.documents import scan_cleanup, tesseract
from deckhand.documents.budget import Budget
from deckhand.documents.words import HAN, Word

SURE = 80
_LEGIBLE = 50
# Smaller pictures are scaled up, to the type sizes that Tesseract knows.
_MIN_PIXELS = 2_000_000
_GLANCE_PIXELS = 1_000_000
_ENGLISH, _CHINESE, _TRADITIONAL = "eng", "chi_sim+eng", "chi_tra+eng"

Line = list[Word]
Band = tuple[int, int]


@dataclass
class Recognition:
    words: list[Word]
    illegible_lines: int = 0
    # Whether a sheet of paper was cut out of its surroundings.
    sheet_only: bool = False


def recognise(picture: Image.Image, max_pixels: int, budget: Budget) -> Recognition | None:
    """Gives None if, in a quick reading, a glance found no text."""
    picture = _scaled(picture, _MIN_PIXELS, max_pixels)
    sheet = scan_cleanup.sheet_in(picture)
    if sheet and _is_text((found := _read(sheet, budget))[0]):
        return _legible(*found, sheet_only=True)
    if budget.quick and not (scan_cleanup.is_mostly_paper(picture) or _shows_text(picture, budget)):
        return None
    lines, missed = _read(picture, budget)
    return _legible(lines, missed, sheet_only=False) if _is_text(lines) else Recognition([])


def _read(picture: Image.Image, budget: Budget) -> tuple[list[Line], int]:
    """Returns the lines, and how many more were passed over."""
    page, lines, language = _first_reading(picture, budget)
    bands = scan_cleanup.ink_bands(page)
    weak = [_band(line) for line in lines if _confidence(line) < SURE] + _missed(bands, lines)
    if weak:
        other = _CHINESE if language == _ENGLISH else _ENGLISH
        with suppress(subprocess.TimeoutExpired):  # the count of illegible lines will tell
            again = _lines(scan_cleanup.only(page, weak), other, budget)
            lines = _improved(lines, again)
    return lines, len(_missed(bands, lines))


def _legible(lines: list[Line], missed: int, sheet_only: bool) -> Recognition:
    legible = [line for line in lines if _confidence(line) >= _LEGIBLE]
    words = [word for line in legible for word in line]
    return Recognition(words, len(lines) - len(legible) + missed, sheet_only)


def _shows_text(picture: Image.Image, budget: Budget) -> bool:
    """A glance at a small copy, since Tesseract labours longest over a scene with no text."""
    small = scan_cleanup.clean(_scaled(picture, 0, _GLANCE_PIXELS))
    if _is_text(tesseract.recognise(small, _ENGLISH, budget.ocr_seconds())):
        return True
    return tesseract.orientation(small, budget.ocr_seconds())[0] is not None


def _first_reading(picture: Image.Image, budget: Budget) -> tuple[Image.Image, list[Line], str]:
    """The picture the right way up, its lines, and the language that they were read in."""
    page = scan_cleanup.clean(picture)
    turn, script = tesseract.orientation(page, budget.ocr_seconds())
    if turn:
        page = scan_cleanup.clean(picture.rotate(-turn, expand=True))
    language = _CHINESE if script in ("Han", "Japanese", "Korean") else _ENGLISH
    lines = _lines(page, language, budget)
    if turn is None and lines and not _is_text(lines) and scan_cleanup.is_mostly_paper(picture):
        # Too few letters to tell by their shapes, so each way up is tried.
        for angle in (0, 90, 270, 180):
            turned = scan_cleanup.clean(picture.rotate(angle, expand=True))
            found = _lines(turned, _CHINESE, budget)
            if _is_text(found):
                return turned, found, _CHINESE
    return page, lines, language


def _lines(page: Image.Image, language: str, budget: Budget) -> list[Line]:
    """Chinese is tried in one script and then the other: given both, Tesseract mixes them."""
    lines = tesseract.recognise(page, language, budget.ocr_seconds())
    words = [word for line in lines for word in line]
    has_chinese = any(re.search(f"[{HAN}]", word.text) for word in words)
    if has_chinese and _LEGIBLE < _confidence(words) < 90:
        with suppress(subprocess.TimeoutExpired):
            other = tesseract.recognise(page, _TRADITIONAL, budget.ocr_seconds())
            rivals = [word for line in other for word in line]
            if rivals and _confidence(rivals) > _confidence(words) + 3:
                return other
    return lines


def _improved(lines: list[Line], again: list[Line]) -> list[Line]:
    for line in again:
        rivals = [old for old in lines if _holds(_band(old), line) or _holds(_band(line), old)]
        if all(_confidence(old) < _confidence(line) for old in rivals):
            lines = [old for old in lines if old not in rivals] + [line]
    return lines


def _missed(bands: list[Band], lines: list[Line]) -> list[Band]:
    """Tesseract passes over a line that it can make nothing of, without a word."""
    return [band for band in bands if not any(_holds(band, line) for line in lines)]


def _band(line: Line) -> Band:
    return int(line[0].top), int(line[0].bottom)


def _holds(band: Band, line: Line) -> bool:
    return band[0] <= sum(_band(line)) / 2 <= band[1]


def _confidence(line: Line) -> float:
    """Weighted by width, since ink, unlike letters, counts alike in English and Chinese."""
    widths = [max(word.right - word.left, 1) for word in line]
    return sum(w.confidence * width for w, width in zip(line, widths, strict=True)) / sum(widths)


def _is_text(lines: list[Line]) -> bool:
    """Leaves and gravel yield stray letters, but no line of confident words."""
    least = 2 if len(lines) <= 3 else 6
    for line in lines:
        sure = "".join(word.text for word in line if word.confidence >= SURE)
        if _confidence(line) >= SURE - 10 and sum(map(str.isalnum, sure)) >= least:
            return True
    return False


def _scaled(picture: Image.Image, least: int, most: int) -> Image.Image:
    pixels = picture.width * picture.height
    scale = min(math.sqrt(min(max(pixels, least), most) / pixels), 2.5)
    scale = min(scale, 30_000 / max(picture.size))  # Tesseract's coordinates have 16 bits
    size = max(round(picture.width * scale), 8), max(round(picture.height * scale), 8)
    return picture if size == picture.size else picture.resize(size, Image.Resampling.BICUBIC)
