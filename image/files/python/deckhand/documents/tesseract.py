"""Runs Tesseract on a picture."""

import io
import os
import re
import statistics
import subprocess

from PIL import Image

from deckhand.documents.words import Word
from deckhand.files.model import ReadError


def recognise(picture: Image.Image, languages: str, seconds: float | None) -> list[list[Word]]:
    """Returns the lines of words. Raises subprocess.TimeoutExpired after `seconds`."""
    # As one block of text: its own layout analysis drops lone digits from tables.
    arguments = ["-l", languages, "--psm", "6", "-c", "tessedit_create_tsv=1"]
    # The many small strokes of a short Chinese word would be thrown out as specks.
    arguments += ["-c", "textord_noise_rejrows=0", "-c", "textord_noise_rejwords=0"]
    done = _run(picture, arguments, seconds)
    if done.returncode:
        raise ReadError(
            "OCR failed: {cause}", cause=done.stderr.decode(errors="replace").strip()[-300:]
        )
    lines: dict[tuple[str, ...], list[list[str]]] = {}
    for record in done.stdout.decode(errors="replace").split("\n")[1:]:
        fields = record.split("\t")
        if len(fields) == 12 and fields[11].strip():
            lines.setdefault(tuple(fields[2:5]), []).append(fields[6:])
    return [_line(words) for words in lines.values()]


def _line(words: list[list[str]]) -> list[Word]:
    """Gives all of a line's words one height, since the boxes of "a" and "Ty" differ."""
    middle = statistics.median(int(top) + int(height) / 2 for _, top, _, height, *_ in words)
    half = 0.62 * statistics.median_high(int(word[3]) for word in words)
    top, bottom = middle - half, middle + half
    return [
        Word(text.strip(), int(x), int(x) + int(width), top, bottom, confidence=float(confidence))
        for x, _, width, _, confidence, text in words
    ]


def orientation(picture: Image.Image, seconds: float | None) -> tuple[int | None, str]:
    """Returns the clockwise turn that rights the picture, if that is clear, and its script."""
    report = _run(picture, ["--psm", "0", "-c", "min_characters_to_try=20"], seconds).stdout
    found = dict(re.findall(r"(?m)^(.+): (.+)$", report.decode(errors="replace")))
    is_clear = float(found.get("Orientation confidence", 0)) >= 1
    return int(found["Rotate"]) if is_clear else None, found.get("Script", "")


def _run(
    picture: Image.Image, arguments: list[str], seconds: float | None
) -> subprocess.CompletedProcess[bytes]:
    data = io.BytesIO()
    picture.save(data, "PPM")
    try:
        return subprocess.run(
            ["tesseract", "stdin", "stdout", "--dpi", "250", *arguments],
            input=data.getvalue(),
            capture_output=True,
            timeout=seconds,
            # Its threads spin against each other on a sandbox's one CPU.
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        )
    except FileNotFoundError:
        raise ReadError(
            "Reading a scan needs Tesseract with its English and Chinese data, which is not "
            "installed here."
        ) from None
