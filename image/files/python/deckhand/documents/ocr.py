"""Reads pictures of pages, finding their language and which way up they are."""

from __future__ import annotations

import math
import subprocess
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from deckhand.documents import layout
from deckhand.documents.budget import Budget
from deckhand.documents.options import counted, spans
from deckhand.documents.pages import OCR_CAUTION, Page

if TYPE_CHECKING:
    from PIL import Image

    from deckhand.documents.tesseract import Guess

# Larger pictures are scaled down and smaller ones up, to the type sizes that Tesseract knows.
MAX_PIXELS = 9_000_000
_MIN_PIXELS = 2_000_000

_ENGLISH, _SIMPLIFIED, _TRADITIONAL = "eng", "chi_sim+eng", "chi_tra+eng"
_SURE, _LEGIBLE = 80, 50

Lines = list[list["Guess"]]


@dataclass
class Ocr:
    budget: Budget
    last_words: set[str] = field(default_factory=set)
    _read: list[int] = field(default_factory=list)
    _blank: list[int] = field(default_factory=list)
    _doubtful: list[str] = field(default_factory=list)
    _illegible: int = 0

    def has_time(self) -> bool:
        return self.budget.allows_ocr(len(self._read) + len(self._blank))

    def page(self, number: int, picture: Image.Image) -> Page | None:
        """Gives None if a quick reading ran out of time."""
        try:
            lines = self._best_reading(_scaled(picture))
        except subprocess.TimeoutExpired:
            return None
        legible = [line for line in lines if _mean_confidence(line) >= _LEGIBLE]
        guesses = [guess for line in legible for guess in line] if _is_text(lines) else []
        self.last_words = {guess.word.text for guess in guesses}
        if not guesses:
            self._blank.append(number)
            return Page(number, [], by_ocr=True)
        self._read.append(number)
        self._illegible += len(lines) - len(legible)
        self._doubtful += [
            guess.word.text
            for guess in guesses
            if guess.confidence < _SURE and any(map(str.isdigit, guess.word.text))
        ]
        return Page(number, layout.arrange([guess.word for guess in guesses], []), by_ocr=True)

    def _best_reading(self, picture: Image.Image) -> Lines:
        from deckhand.documents import scan_cleanup, tesseract

        seconds = self.budget.ocr_seconds
        upright = scan_cleanup.clean(picture)
        turn, script = tesseract.orientation(upright, seconds())
        if turn:
            upright = scan_cleanup.clean(picture.rotate(-turn, expand=True))
        languages = [_SIMPLIFIED, _TRADITIONAL, _ENGLISH]
        if script not in ("Han", "Japanese", "Korean"):
            languages = [_ENGLISH, _SIMPLIFIED, _TRADITIONAL]
        attempts = [(0, language) for language in languages]
        if turn is None:  # too little text to tell by its shapes
            attempts += [(more, language) for more in (90, 270, 180) for language in languages[:2]]
        best: Lines = []
        for more, language in attempts:
            if more and _is_text(best) and _sure_share(best) > 0.6:
                break
            try:
                lines = tesseract.recognise(upright.rotate(more, expand=True), language, seconds())
            except subprocess.TimeoutExpired:
                if _sure_share(best) < 0.6:
                    raise
                break
            if _merit(lines) > _merit(best):
                best = lines
            if not lines or _sure_share(best) > 0.95:
                break
        return best

    def notes(self, paged: bool) -> list[str]:
        notes = []
        if self._read:
            where = f" on {spans(self._read)}" if paged else ""
            notes.append(f"The text{where} was read by OCR: {OCR_CAUTION}.")
        if self._doubtful:
            notes.append(f"OCR was least sure of: {'; '.join(self._doubtful[:12])}.")
        if self._illegible:
            notes.append(f"OCR left out {counted(self._illegible, 'line')} that it could not read.")
        if self._blank:
            where = f"on {spans(self._blank)}" if paged else "in this picture"
            notes.append(f"OCR found no legible English or Chinese text {where}.")
        return notes


def _scaled(picture: Image.Image) -> Image.Image:
    from PIL import Image

    pixels = picture.width * picture.height
    scale = min(math.sqrt(min(max(pixels, _MIN_PIXELS), MAX_PIXELS) / pixels), 2.5)
    scale = min(scale, 30_000 / max(picture.size))  # Tesseract's coordinates have 16 bits
    size = max(round(picture.width * scale), 8), max(round(picture.height * scale), 8)
    return picture if size == picture.size else picture.resize(size, Image.Resampling.BICUBIC)


def _width(guess: Guess) -> float:
    """Ink, unlike letters, is counted alike in English and Chinese."""
    return max(guess.word.right - guess.word.left, 1)


def _mean_confidence(guesses: list[Guess]) -> float:
    return sum(guess.confidence * _width(guess) for guess in guesses) / sum(map(_width, guesses))


def _merit(lines: Lines) -> float:
    return _mean_confidence([guess for line in lines for guess in line]) if lines else 0


def _sure_share(lines: Lines) -> float:
    guesses = [guess for line in lines for guess in line]
    sure = sum(_width(guess) for guess in guesses if guess.confidence >= _SURE)
    return sure / max(sum(map(_width, guesses)), 1)


def _is_text(lines: Lines) -> bool:
    """Leaves and gravel yield stray letters, but no line of confident words."""
    for line in lines:
        sure = [guess.word.text for guess in line if guess.confidence >= _SURE]
        letters = sum(char.isalnum() for text in sure for char in text)
        if _mean_confidence(line) >= _SURE - 10 and letters >= (2 if len(lines) <= 3 else 6):
            return True
    return False
