"""The one way to ask for a formula, and its spelling inside a workbook."""

import functools
import re

_QUOTED = re.compile(r"""("(?:[^"]|"")*"|'(?:[^']|'')*')""")
_CALL = re.compile(r"(?<![\w.])([A-Za-z_][\w.]*)\(")
_SPILLING = re.compile(r"=(FILTER|SORT|SORTBY|UNIQUE|SEQUENCE|TEXTSPLIT)\(", re.IGNORECASE)


class Formula:
    """A live spreadsheet formula, such as Formula("=B{row}*C{row}").

    {row} stands for the row of the cell that it lands in. It is not a str, since pandas would
    turn it back into a plain one.
    """

    def __init__(self, text: str) -> None:
        if not isinstance(text, str) or not text.strip("= "):
            raise ValueError('Formula takes the text of a formula, such as "=SUM(B2:B9)"')
        self.text = "=" + text.strip().removeprefix("=")
        _check(self.text)

    def __repr__(self) -> str:
        return self.text

    def in_row(self, row: int) -> str:
        """The formula as a file stores it, for a cell in this row."""
        pieces = _QUOTED.split(self.text.replace("{row}", str(row)))
        pieces[::2] = [_CALL.sub(lambda call: _stored_call(call[1]), code) for code in pieces[::2]]
        return "".join(pieces)


def functions_in(formula: str) -> set[str]:
    return set(_CALL.findall(_QUOTED.sub("", formula)))


def _check(text: str) -> None:
    """Excel offers to "repair" a whole workbook for one formula that it cannot parse."""
    code = re.sub(r"\{[^}]*\}|\[.*\]", "", _QUOTED.sub("", text))
    if code.count("(") != code.count(")") or '"' in code:
        raise ValueError(f"{text} has an unclosed bracket or quote")
    if ";" in code:
        raise ValueError(f"{text} must separate its arguments with commas, in every language")
    if _SPILLING.match(text):
        raise ValueError(f"{text} would fill several cells. Write those values from pandas")
    if re.search(r"(?<![\w.])(LET|LAMBDA)\(", code, re.IGNORECASE):
        raise ValueError(f"{text}: write it without LET or LAMBDA, with a helper column if need be")


@functools.cache
def _stored_call(name: str) -> str:
    """Functions newer than Excel 2007 show #NAME? without a prefix. XlsxWriter lists them."""
    from xlsxwriter.worksheet import Worksheet

    if name.startswith("_xl"):
        return name + "("
    return str(Worksheet()._prepare_formula(name.upper() + "(", expand_future_functions=True))
