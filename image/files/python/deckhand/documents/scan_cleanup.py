"""Makes a photo or a scan look like print: evenly lit, level, and without rulings."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

_INK = 160
_MAX_TILT_DEGREES = 6


def clean(picture: Image.Image) -> Image.Image:
    """Takes and gives a greyscale picture."""
    if np.median(np.asarray(picture.reduce(4))) < np.asarray(picture.reduce(4)).mean() < 110:
        picture = ImageOps.invert(picture)  # light text on a dark screen
    return _without_rulings(_level(_evenly_lit(picture)))


def _evenly_lit(picture: Image.Image) -> Image.Image:
    small = picture.reduce(max(max(picture.size) // 200, 4))
    paper = small.filter(ImageFilter.MaxFilter(5)).filter(ImageFilter.BoxBlur(2))
    light = np.asarray(paper.resize(picture.size, Image.Resampling.BILINEAR), dtype=np.float32)
    even = np.asarray(picture, dtype=np.float32) * 270 / np.maximum(light, 1)
    return Image.fromarray(even.clip(0, 255).astype(np.uint8))


def _level(picture: Image.Image) -> Image.Image:
    """Rows of ink are sharpest along the angle at which the lines of text lie."""
    down, across = np.nonzero(np.asarray(picture)[::2, ::2] < _INK)
    if len(down) < 100:
        return picture
    stride = len(down) // 50_000 + 1
    down, across = down[::stride], across[::stride]

    def sharpness(degrees: float) -> float:
        rows = np.rint(down - across * np.tan(np.radians(degrees))).astype(np.int64)
        return float(np.square(np.bincount(rows - rows.min())).sum())

    tilts = [step / 10 for step in range(-10 * _MAX_TILT_DEGREES, 10 * _MAX_TILT_DEGREES + 1)]
    tilt = max(tilts, key=sharpness)
    if sharpness(tilt) < 1.03 * sharpness(0):
        return picture
    return picture.rotate(tilt, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def _without_rulings(picture: Image.Image) -> Image.Image:
    """Tesseract reads a table's lines as letters, or skips the cells between them."""
    pixels = np.array(picture)
    ink = pixels < 200
    length = max(max(picture.size) // 25, 70)
    lines = _thin_runs(ink, length) | _thin_runs(np.ascontiguousarray(ink.T), length).T
    pixels[lines] = 255
    return Image.fromarray(pixels)


def _thin_runs(ink: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """Marks long horizontal runs of ink, unless thick enough to be big type or a filled bar."""
    edges = np.flatnonzero(np.diff(np.pad(ink, ((0, 0), (1, 1))).ravel()))
    starts, ends = edges[::2], edges[1::2]
    runs = np.zeros((ink.shape[0], ink.shape[1] + 2), dtype=np.bool_)
    long = ends - starts >= length
    for start, end in zip(starts[long], ends[long], strict=True):
        runs.ravel()[start + 1 : end + 1] = True
    runs = runs[:, 1:-1]
    thickness = max(length // 14, 6)
    thin = runs & ~np.roll(runs, thickness, axis=0) & ~np.roll(runs, -thickness, axis=0)
    with_fringe: NDArray[np.bool_] = thin | np.roll(thin, 1, axis=0) | np.roll(thin, -1, axis=0)
    return with_fringe
