"""What becomes of a value that a notebook would draw: a picture to send, a file, or plain text."""

import base64
import io
import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from IPython import display
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from PIL import Image, ImageOps, ImageShow

from deckhand import figures

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_PAGES = {"image/svg+xml": ".svg", "text/html": ".html"}
_TEXTS = ("text/markdown", "text/latex", "application/json", "text/plain")

ImageShow.register(ImageShow.IPythonViewer, 0)  # or show() would look for a desktop


class Formatter(DisplayFormatter):
    """Asks for a rich form only where the plain one is a bare <Name>, and so never of a table."""

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> tuple[Any, Any]:
        if (charts := sys.modules.get("matplotlib.figure")) and isinstance(obj, charts.Figure):
            figures.show(obj)
        elif isinstance(obj, Image.Image):
            figures.show_picture(_as_png(obj))
        elif isinstance(obj, display.Image) and obj.data:
            _show_encoded(obj.data, obj.filename)
        else:
            plain = super().format(obj, ["text/plain"])  # type: ignore[no-untyped-call]
            if plain[0].get("text/plain", "").startswith("<"):
                return super().format(obj)  # type: ignore[no-untyped-call,no-any-return]
            return plain  # type: ignore[no-any-return]
        return {}, {}


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *_arguments: Any, **_options: Any) -> None:
        show(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


def show(forms: Mapping[str, Any]) -> None:
    """Takes a value's forms by media type, and uses the best."""
    if kind := next((kind for kind in _PICTURES if kind in forms), None):
        _show_encoded(forms[kind], None)
    elif kind := next((kind for kind in _PAGES if kind in forms), None):
        name = figures.keep_page(forms[kind], _PAGES[kind])
        print(f"[Nobody has seen this. It is saved as {name} and is sent if you link to it.]")
    elif kind := next((kind for kind in _TEXTS if kind in forms), None):
        text = forms[kind]
        print(text if isinstance(text, str) else json.dumps(text, ensure_ascii=False, default=str))
    elif forms:
        print(f"[{', '.join(forms)} cannot be shown. Save it as a file in outputs/.]")


def _show_encoded(data: bytes | str, source: str | None) -> None:
    content = base64.b64decode(data) if isinstance(data, str) else data
    with Image.open(io.BytesIO(content)) as picture:
        if picture.format != "PNG":
            content = _as_png(picture)
    figures.show_picture(content, os.path.abspath(source) if source else None)


def _as_png(picture: Image.Image) -> bytes:
    picture = ImageOps.exif_transpose(picture)  # the PNG has no tag to say which way is up
    if picture.mode not in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA"):
        picture = picture.convert("RGBA")
    png = io.BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()
