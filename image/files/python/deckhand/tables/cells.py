"""Every source gives its cells as text, so that one set of rules reads them all."""

import datetime
import decimal
import json
import math

# Begins a number that its file stored as one, so that its point is known to be a decimal point.
# A second one may follow the digits, and then the unit that the cell's format shows.
STORED = "\x01"


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case int():
            return str(value)
        case float() | decimal.Decimal():
            return "" if math.isnan(value) else f"{STORED}{value}"
        case datetime.datetime():
            midnight = value.tzinfo is None and value.time() == datetime.time()
            return value.date().isoformat() if midnight else value.isoformat(" ")
        case datetime.timedelta() if value < datetime.timedelta():
            return f"-({-value})"  # Python writes minus an hour as "-1 day, 23:00:00"
        case bytes():
            return "\\x" + value.hex()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def shown(cell: str) -> str:
    """Returns a cell as a person would see it."""
    return cell.split(STORED)[1] if cell.startswith(STORED) else cell
