"""Redraws a picture as a JPEG that any model takes: preview.py SOURCE TARGET LONGEST_SIDE."""

import sys
from pathlib import Path

from PIL import Image, ImageOps


def main(source: str, target: str, longest_side: int) -> None:
    with Image.open(source) as original:
        picture = ImageOps.exif_transpose(original).convert("RGBA")
    picture.thumbnail((longest_side, longest_side))
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    page.save(target, quality=80)


if __name__ == "__main__":
    try:
        main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
    except OSError as error:
        sys.exit(f"The image cannot be read: {error}")
