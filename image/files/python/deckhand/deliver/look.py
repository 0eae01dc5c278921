"""The colours and text measures that all deliverables share."""

import re
import unicodedata

NAVY = "1F3A5F"
INK = "222222"
GREY = "666666"
RULE = "D0D7DE"
TINT = "F3F6F9"
LINK = "0072B2"

_AMOUNT = re.compile(r"[(+\-−~]*[$€£¥₹]?\s?[+\-−]?\d[\d,. ]*\s?(%|pp|[kKMBx×€]|bn)?\)?")


def width(text: str) -> int:
    """In Latin letters, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def is_amount(text: str) -> bool:
    return _AMOUNT.fullmatch(text.strip()) is not None


def is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(letter) for letter in text[:2000]]
    return directions.count("AL") + directions.count("R") > directions.count("L")


def cjk_language(text: str) -> str | None:
    """The same character is drawn differently in each of these languages."""
    for language, letters in (("ja", "ぁ-ヺ"), ("ko", "가-힣"), ("zh", "\u4e00-\u9fff")):
        if re.search(f"[{letters}]", text):
            return language
    return None
