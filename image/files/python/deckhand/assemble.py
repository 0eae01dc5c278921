"""Writes research results as finished files, for the gateway's feature/research."""

import json
import sys
from pathlib import Path

from deckhand.deliver import save_excel, save_pdf


def table(source: Path, target: Path) -> None:
    import pandas as pd

    sheets = {}
    formats: dict[str, str] = {}
    for sheet in json.loads(source.read_text(encoding="utf-8")):
        frame = pd.DataFrame(sheet["rows"], columns=sheet["headings"], dtype=object)
        sheets[sheet["name"]] = frame.where(frame != "", None)
        formats.update(sheet["formats"] or {})
    save_excel(sheets, target, formats=formats)


if __name__ == "__main__":
    _, kind, source, target = sys.argv
    if kind == "table":
        table(Path(source), Path(target))
    else:
        save_pdf(Path(source), target)
