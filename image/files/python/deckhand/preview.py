"""Redraws a picture as JPEGs that any model takes, for the gateway's agent/workspace/picture.go."""

import json
import math
import sys
from pathlib import Path

from PIL import Image, ImageOps

from deckhand.files import heic

# A picture is cut if it is this much longer than it is broad, and would shrink to less than LEGIBLE.
LONG, LEGIBLE = 2.5, 0.6
# Pieces share this many pixels, so that each line of text is whole in one of them.
OVERLAP = 100


def draw(
    source: Path, folder: Path, side: int, first: int, most: int, limit: int = sys.maxsize
) -> dict[str, object]:
    """Writes up to `most` pieces, from number `first` on, as 1.jpg and so on, of `limit` bytes."""
    heic.prepare_pillow(source)
    with Image.open(source) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        breadth, length = sorted(picture.size)
        cut = length > LONG * breadth and side / length < LEGIBLE
        scale = min(1, side / (breadth if cut else length))
        span, step = side / scale, (side - OVERLAP) / scale
        pieces = 1 + math.ceil(max(0, length - span) / step) if cut else 1
        drawn = list(range(first, min(first + most, pieces + 1)))
        kept = 1.0
        for number in drawn:
            start = round((number - 1) * step)
            end = min(length, round(start + span))
            tall = picture.height > picture.width
            piece = picture.crop((0, start, breadth, end) if tall else (start, 0, end, breadth))
            size = max(1, round(piece.width * scale)), max(1, round(piece.height * scale))
            kept = min(kept, _save(_on_white(piece, size), folder / f"{number}.jpg", limit))
        width, height = picture.size
    measures = {"width": width, "height": height, "percent": round(100 * scale * kept)}
    return {**measures, "pieces": pieces, "pictures": drawn}


def _save(piece: Image.Image, path: Path, limit: int) -> float:
    """Gives up quality, and then size, until the file fits. Returns the scale that it came to."""
    for quality in (80, 60, 45):
        piece.save(path, quality=quality)
        if path.stat().st_size <= limit:
            return 1
    smaller = piece.resize((math.ceil(piece.width * 0.75), math.ceil(piece.height * 0.75)))
    return 0.75 * _save(smaller, path, limit)


def _on_white(piece: Image.Image, size: tuple[int, int]) -> Image.Image:
    if piece.mode.startswith("I"):  # 16-bit scans would clip to white
        piece = piece.convert("I").point(lambda value: value / 256)
    piece = piece.convert("RGBA").resize(size, reducing_gap=2)
    page = Image.new("RGB", size, "white")
    page.paste(piece, mask=piece)
    return page


if __name__ == "__main__":
    try:
        print(json.dumps(draw(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))))
    except (OSError, Image.DecompressionBombError) as error:
        sys.exit(f"The image cannot be read: {error}")
