"""Makes a photo or a scan look like print: evenly lit, level, and without rulings."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageOps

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


def is_mostly_paper(picture: Image.Image) -> bool:
    """Whether most of it is of one shade, as a page or a screen is and a scene is not."""
    shades = np.bincount(np.asarray(picture.reduce(2)).ravel(), minlength=256)
    return bool(np.convolve(shades, np.ones(24)).max() > 0.6 * shades.sum())


def ink_bands(picture: Image.Image) -> list[tuple[int, int]]:
    """The top and bottom of each strip of ink that has the height of a line of text."""
    inked = (np.asarray(picture) < _INK).sum(axis=1) >= 6
    edges = np.flatnonzero(np.diff(np.pad(inked, 1)))
    bands = zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True)
    return [(top, bottom) for top, bottom in bands if 14 <= bottom - top <= 120]


def only(picture: Image.Image, bands: list[tuple[int, int]]) -> Image.Image:
    """A copy that is blank outside the bands."""
    copy = Image.new("L", picture.size, 255)
    for top, bottom in bands:
        top, bottom = max(top - 4, 0), min(bottom + 4, picture.height)
        copy.paste(picture.crop((0, top, picture.width, bottom)), (0, top))
    return copy


def sheet_in(picture: Image.Image) -> Image.Image | None:
    """Whitens what lies around a photographed sheet, since a desk's grain reads as letters."""
    small = picture.reduce(max(picture.size) // 200 + 1)
    shades = np.asarray(small.filter(ImageFilter.MaxFilter(5)).filter(ImageFilter.MinFilter(5)))
    if min(small.size) < 20:
        return None
    rise = np.hypot(*np.gradient(shades.astype(np.float32)))
    # Paper is smooth up to its edges, however it is lit.
    smooth = Image.fromarray((rise < 6).astype(np.uint8)).copy()
    centre = small.width // 2, small.height // 2
    if not smooth.getpixel(centre):
        return None
    ImageDraw.floodfill(smooth, centre, 2)
    paper = np.asarray(smooth) == 2
    sheet = _between(paper) | _between(paper.T).T
    around = np.asarray(small)[~sheet]
    if not 0.15 < sheet.mean() < 0.9 or paper.sum() < 0.7 * sheet.sum():
        return None
    is_screen = np.bincount(around).max() > 0.3 * around.size  # a panel of one exact shade
    if is_screen or around.mean() > 0.9 * shades[paper].mean():
        return None
    mask = Image.fromarray(sheet.astype(np.uint8) * 255).resize(picture.size)
    blank = Image.new("L", picture.size, int(np.median(shades[paper])))
    return Image.composite(picture, blank, mask).crop(mask.getbbox())


def _between(marks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Fills each row from its first mark to its last."""
    from_left = np.logical_or.accumulate(marks, axis=1)
    filled: NDArray[np.bool_] = (
        from_left & np.logical_or.accumulate(marks[:, ::-1], axis=1)[:, ::-1]
    )
    return filled
