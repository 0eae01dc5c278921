"""Writes research results as finished files, for the gateway's agent/research."""

import json
import sys
from pathlib import Path

from deckhand.deliver import save_excel, save_pdf


def table(source: Path, target: Path) -> None:
    import pandas as pd

    sheets = {
        sheet["name"]: pd.DataFrame(sheet["rows"], columns=sheet["headings"], dtype=object)
        for sheet in json.loads(source.read_text(encoding="utf-8"))
    }
    save_excel({name: frame.where(frame != "", None) for name, frame in sheets.items()}, target)


if __name__ == "__main__":
    _, kind, source, target = sys.argv
    if kind == "table":
        table(Path(source), Path(target))
    else:
        save_pdf(Path(source), target)
