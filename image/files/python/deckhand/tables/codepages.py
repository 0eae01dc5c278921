"""Picks the code page in which some bytes look most like words.

A table may hold one accented name among thousands of numbers. Statistical detectors need prose,
so charset-normalizer is asked only when none of the usual pages fits.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

_WORD = re.compile(r"[A-Za-z]*[^\x00-\x7f][^\x00-\x40\x5b-\x60\x7b-\x7f]*")
_PUNCTUATION = "€£¥©®°§«»–—‘’“”„…•·×±½¼²³µ™№\u00a0¿¡ºª"
_WESTERN = ("äöüß", "àâçéèêëîïôùûœ", "áéíóúñü", "ãõáàâçéêíóôú", "àèéìòù", "åäöé", "æøåé", "ðþæöáéíóúý")  # fmt: skip
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíľĺňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž")
_TURKISH = ("çğıöşüâİ",)
_COMMON_HANGUL = "이다의는에을가고하지한로서기사리도대자어시인수일정부전상아주김박최번호명름금액날짜울산품목구동성원"


def _well_cased(letters: str) -> bool:
    return letters[1:] == letters[1:].lower() or letters.replace("ß", "").isupper()


def _latin(alphabets: tuple[str, ...], word: str) -> float:
    odd = [c for c in word if c > "\x7f"]
    letters = "".join(c for c in word if c not in _PUNCTUATION)
    accents = {c if c == "İ" else c.lower() for c in letters if c > "\x7f"}
    if re.search(r"[^\W\d_][£¥©§±½¼²³¿¡]+[^\W\d_]|[£¥³][a-z]", word):
        return 0.1
    if not accents:
        return 0.9 if len(odd) <= 2 or len(word) > len(odd) else 0.3
    if not letters.isalpha():
        return 0.0
    score = 1.0 if any(accents <= set(alphabet) for alphabet in alphabets) else 0.5
    # These letters have their places in Portuguese and Icelandic, and elsewhere are misread.
    if re.search(r"õ(?!e)|.þ|^ð|ý$|Ý[a-z]", letters) and alphabets is _WESTERN:
        score *= 0.9
    if len(odd) == len(word):
        score *= 0.6 if len(word) == 1 else 0.3
    return score if _well_cased(letters) else score * 0.4


def _alphabet(letters_of_script: str, frequent: str, word: str) -> float:
    letters = "".join(c for c in word if c not in _PUNCTUATION)
    if not letters:
        return 0.85
    if not re.fullmatch(f"[{letters_of_script}]+", letters):
        return 0.0
    share = sum(c in frequent for c in letters.lower()) / len(letters)
    score = min(0.65 + 0.4 * share, 0.995 if len(letters) > 3 else 0.97) * (
        0.6 if len(letters) == 1 else 1
    )
    if letters.isupper():
        return score * 0.9
    return score if _well_cased(letters) else score * 0.3


def _double_byte(codec: str, common: tuple[tuple[int, int], ...], word: str) -> float:
    """Each of these standards puts its everyday characters in ranges of their own."""
    scores = []
    for character in (c for c in word if c > "\x7f"):
        code = int.from_bytes(character.encode(codec, "replace"))
        if character == "\ufffd":
            scores.append(-1.0)
        elif code < 0x100:
            scores.append(0.45)  # half-width katakana
        elif codec == "cp949":
            everyday = character in _COMMON_HANGUL
            scores.append(
                1.2 if everyday else 0.8 * ("가" <= character <= "힣" and code >> 8 > 0xAF)
            )
        elif any(low <= code <= high for low, high in common):
            scores.append(1.0 if codec != "gb18030" or code & 0xFF > 0xA0 else 0.2)
        else:
            scores.append(0.4)
    # An accent and the letter after it can pass for one ideograph inside a Latin word.
    inside_latin = len(scores) < len(word) and not re.search(r"[^\x00-\x7f]{2}", word)
    return sum(scores) / len(scores) * (0.5 if inside_latin else 1)


# Codec, label, how usual it is, and how to score a word.
_PAGES: tuple[tuple[str, str, float, Callable[[str], float]], ...] = (
    ("cp1252", "Western European", 1.0, partial(_latin, _WESTERN)),
    ("cp1250", "Central European", 0.98, partial(_latin, _CENTRAL)),
    ("cp1254", "Turkish", 0.96, partial(_latin, _TURKISH)),
    ("cp1251", "Cyrillic", 1.0, partial(_alphabet, "А-яЁёІіЇїЄєҐґЎў", "оеаинтсрвлкмдпуії")),
    ("cp1253", "Greek", 0.93, partial(_alphabet, "Ά-ώ", "αοιετσνηυρπκμλςάέίόή")),
    ("cp1256", "Arabic", 0.92, partial(_alphabet, "\u060c-\u06d2", "اليمونرتبةعدسح")),
    ("cp1255", "Hebrew", 0.9, partial(_alphabet, "א-ת", "יוהלארתבמשםנ")),
    ("gb18030", "Chinese, GBK", 0.99, partial(_double_byte, "gb18030", ((0xA1A1, 0xA3FE), (0xB0A1, 0xD7F9)))),
    ("cp932", "Japanese, Shift-JIS", 0.99, partial(_double_byte, "cp932", ((0x8140, 0x8396), (0x889F, 0x9872)))),
    ("cp950", "Chinese, Big5", 0.95, partial(_double_byte, "cp950", ((0xA140, 0xC67E),))),
    ("cp949", "Korean", 0.98, partial(_double_byte, "cp949", ())),
    ("mac_roman", "Mac Roman", 0.8, partial(_latin, _WESTERN)),
    ("cp850", "DOS Western", 0.8, partial(_latin, _WESTERN)),
)  # fmt: skip


def likeliest(evidence: bytes) -> tuple[str, str]:
    """Returns a codec, and its name for people."""
    ranked = []
    for codec, label, prior, score in _PAGES:
        words = list(dict.fromkeys(_WORD.findall(evidence.decode(codec, "replace"))))[:300]
        weights = [sum(c > "\x7f" for c in word) for word in words]
        total = sum(score(word) * weight for word, weight in zip(words, weights, strict=True))
        ranked.append((prior * total / max(sum(weights), 1), codec, label))
    best, codec, label = max(ranked)
    if best < 0.45 and len(evidence) > 200:
        from charset_normalizer import from_bytes

        if match := from_bytes(evidence).best():
            return match.encoding, match.language
    return codec, label
