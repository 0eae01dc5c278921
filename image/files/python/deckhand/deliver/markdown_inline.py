"""The rules for a line's text: emphasis, backslashes, formulas and the HTML in a cell."""

import html
import re
import string
import unicodedata
from dataclasses import dataclass

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline.state_inline import Delimiter, StateInline

from deckhand.deliver import latex

CURRENCIES = latex.CURRENCIES
_MAX_FORMULA = 4000
_LOOK_AHEAD = 200  # how far a style's end is looked for, to tell it from an operator
_CLOSERS = {"\\(": "\\)", "\\[": "\\]", "$$": "$$", "$": "$"}
_LETTER = r"[^\W\d_]"
_DUNDER = re.compile(r"__[A-Za-z0-9]+(?:_[A-Za-z0-9]+)*__")
_DRIVE = re.compile(r"(?<![^\W_])(?<!\\)[A-Za-z]:\\(?![\\`\[\]<>#|~&!])")
# A writer who escapes would not have left these in a word.
_UNESCAPED = re.compile(rf"\[(?:0-9|a-z|A-Z)+]|\\__{_LETTER}")
_CHARACTER_CLASS = re.compile(r"\\[dswDSW](?![A-Za-z])|\[(?:0-9|a-z|A-Z)+]")
_PAIRS = re.compile(r"\\(\S)")
_TAG = re.compile(
    r"(?i)<(/?)(br|b|strong|i|em|u|code|small|mark|span|font|p|div|ul|ol|li)"
    r"""(?: +[a-z-]+=(?:"[^"<]*"|'[^'<]*'))* */?>"""
)
_SCRIPT = re.compile(r"(?i)<su([bp])>([^<]+)</su[bp]>")


def install(md: MarkdownIt) -> None:
    md.inline.ruler.before("escape", "formula", _formula)
    md.inline.ruler.at("escape", _backslash)
    md.inline.ruler.at("strikethrough", _emphasis)  # all three marks
    md.inline.ruler.after("autolink", "cell_tag", _cell_tag)


def _literal(state: StateInline, text: str, end: int, silent: bool) -> bool:
    for number, line in enumerate([] if silent else text.split("\n")):
        if number:
            state.push("hardbreak", "br", 0)
        state.push("text", "", 0).content = line
    state.pos = end
    return True


def _is_unspaced(c: str) -> bool:
    """A letter of a script in which a word may touch the next or its particles."""
    ranges = (("\u0590", "\u1cff"), ("\u2e80", "\U0001d3ff"), ("\U00020000", "\U0010ffff"))
    return (
        latex.is_word(c)
        and unicodedata.category(c)[0] != "N"
        and any(a <= c <= b for a, b in ranges)
    )


def _is_operand(c: str) -> bool:
    return (latex.is_word(c) and not _is_unspaced(c)) or c in ")]%"


@dataclass(frozen=True)
class _Run:
    """One or more of a mark, the character before it, and the two after."""

    mark: str
    length: int
    before: str
    after: str
    next: str

    @classmethod
    def at(cls, source: str, start: int) -> "_Run":
        end = start
        while source[end : end + 1] == source[start]:
            end += 1
        after = source[end : end + 2].ljust(2)
        return cls(source[start], end - start, source[start - 1] if start else " ", *after)

    @property
    def is_markup(self) -> bool:
        is_quoted = self.before == self.after and self.before in "'\"/"
        return self.length <= 3 and (self.mark != "~" or self.length == 2) and not is_quoted

    @property
    def opens(self) -> bool:
        before, after = self.before, self.after
        if not self.is_markup or after.isspace() or after in ")]},;" or after + self.next == "/*":
            return False
        if self.mark == "_":
            return not latex.is_word(before) and before not in "./\\)]}"
        if self.length == 1:  # not a product, a wildcard or a footnote
            is_value = latex.is_word(before) or before in "./\\)]}%^°" + CURRENCIES
            return not is_value and after not in "./"
        is_wide_punctuation = not after.isascii() and unicodedata.category(after)[0] == "P"
        return not _is_operand(before) or _is_unspaced(after) or is_wide_punctuation

    @property
    def closes(self) -> bool:
        before, after = self.before, self.after
        if not self.is_markup or before.isspace() or before in "([{":
            return False
        goes_on = latex.is_word(self.next)
        if self.mark == "_":
            return not (latex.is_word(after) or after == "(" or (after in "./\\" and goes_on))
        joins_a_word = latex.is_word(after) and not _is_unspaced(after)
        if self.length == 1:
            return not (
                joins_a_word or after in "($" or before in "/\\" or (after == "." and goes_on)
            )
        if after.isdecimal() and _is_operand(before):
            return False
        return not (joins_a_word and before in ",;=/")

    @property
    def may_be_operator(self) -> bool:
        joins_a_word = latex.is_word(self.after) and not _is_unspaced(self.after)
        return _is_operand(self.before) and (joins_a_word or self.after in "(-" + CURRENCIES)

    def was_opened(self, state: StateInline) -> bool:
        like = (d for d in reversed(state.delimiters) if d.marker == ord(self.mark))
        return next(
            (d.open for d in like if self.mark == "~" or d.length in (self.length, 3)), False
        )

    def is_closed_later(self, source: str, start: int) -> bool:
        """Whether a like run further along the line can only close, as in **2**n is even**."""
        line = source[start : start + _LOOK_AHEAD].partition("\n")[0]
        for found in list(re.finditer(re.escape(self.mark) + "+", line))[1:]:
            later = _Run.at(source, start + found.start())
            is_mark = not later.may_be_operator and (later.opens or later.closes)
            if later.length == self.length and is_mark:
                return later.closes and (not later.opens or _is_operand(later.before))
        return False


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Decides which runs may open or close a style. markdown-it pairs them."""
    source, start = state.src, state.pos
    if silent or source[start] not in "*_~":
        return False
    if name := _DUNDER.match(source, start, state.posMax):
        return _literal(state, name[0], name.end(), silent)
    run = _Run.at(source, start)
    opens, closes = run.opens, run.closes
    is_doubtful = closes and run.may_be_operator
    if is_doubtful and (not run.was_opened(state) or run.is_closed_later(source, start)):
        opens = closes = False
    if not opens and not closes:
        return _literal(state, run.mark * run.length, start + run.length, silent)
    for text in ["~~"] if run.mark == "~" else run.mark * run.length:
        state.push("text", "", 0).content = text
        length = 0 if run.mark == "~" else run.length
        token = len(state.tokens) - 1
        state.delimiters.append(Delimiter(ord(run.mark), length, token, -1, opens, closes))
    state.pos += run.length
    return True


def _backslash(state: StateInline, silent: bool) -> bool:
    """Keeps those of a path, and of any word with a backslash that escapes nothing."""
    source, at = state.src, state.pos
    if source[at] != "\\":
        return False
    line_start, following = source.rfind("\n", 0, at) + 1, source[at + 1 : at + 2]
    is_text = bool(_DRIVE.search(source, line_start, at + 2))
    if following == "\n":
        is_text = is_text or "\\" in source[line_start:at]
    elif following == ".":  # it needs escaping only after a number
        is_text = is_text or not source[at - 1 : at].isdigit()
    if not is_text and following != "\n":
        word = re.split(r"\s", source[line_start:at])[-1] + source[at:].split(maxsplit=1)[0]
        is_text = any(c not in string.punctuation for c in _PAIRS.findall(word))
        is_text = is_text or bool(_UNESCAPED.search(word, word.index("\\")))
    if is_text:
        return _literal(state, "\\", at + 1, silent)
    return bool(rules_inline.escape(state, silent))


def _formula(state: StateInline, silent: bool) -> bool:
    source, at = state.src[: state.posMax], state.pos
    opener = next((opener for opener in _CLOSERS if source.startswith(opener, at)), None)
    before = source[at - 1] if at else " "
    if opener is None or before in "$\\" or (opener == "$" and _is_operand(before)):
        return False
    end = formula_end(source, at + len(opener), opener)
    if end < 0:
        return False
    text = latex.readable(source[at + len(opener) : end])
    return _literal(state, text, end + len(opener), silent)


def formula_end(source: str, start: int, opener: str) -> int:
    """Where the formula that was just opened closes, or -1 for prices and escaped brackets."""
    closer = _CLOSERS[opener]
    marks = re.compile(rf"({re.escape(opener)}|{re.escape(closer)})|\\.", re.DOTALL)
    found = next((m for m in marks.finditer(source, start, start + _MAX_FORMULA) if m[1]), None)
    if found is None or found[1] != closer:
        return -1
    is_formula = _is_formula(
        opener, source[start : found.start()], source[found.end() :][:1] or " "
    )
    return found.start() if is_formula else -1


def _is_formula(opener: str, content: str, after: str) -> bool:
    runs_on = after == "$" or (latex.is_word(after) and not _is_unspaced(after))
    if not content.strip() or (opener[0] == "$" and runs_on):
        return False
    is_tight, has_word = content == content.strip(), bool(re.search(_LETTER + "{3}", content))
    is_latex = bool(re.search(r"([^\W_]|\))\^([^\W_]|\{)|_\{", content)) or any(
        map(latex.is_command, re.findall(r"\\([A-Za-z]+)", content))
    )
    if not is_latex and _CHARACTER_CLASS.search(content):  # a regular expression
        return False
    if opener == "$":
        return is_latex and is_tight and "\n" not in content
    if opener == "$$":
        is_expression = bool(re.match(r"(?s)\s*([^\W_]|[(|-]).*[-+*/=<>^_]", content))
        return is_latex or content[0] == "\n" or (is_expression and (is_tight or not has_word))
    if opener == "\\[":
        return is_latex or content[0].isspace() or "=" in content
    return not (has_word and is_tight and re.fullmatch(rf"({_LETTER}|[ ,.])*", content))


def _cell_tag(state: StateInline, silent: bool) -> bool:
    """Reads the HTML with which a cell gets lines and lists. A tag with no partner is text."""
    if not state.env.get("in_cell"):
        return False
    if raised := _SCRIPT.match(state.src, state.pos, state.posMax):
        text = ("^" if raised[1] in "pP" else "_") + latex.operand(html.unescape(raised[2]))
        return _literal(state, text, raised.end(), silent)
    tag = _TAG.match(state.src, state.pos, state.posMax)
    if not tag:
        return False
    before, after, name = state.src[: tag.start()], state.src[tag.end() :], tag[2].lower()
    if name == "br":
        return bool(before or after) and _literal(state, "\n", tag.end(), silent)
    if not (f"<{tag[2]}" in before if tag[1] else f"</{tag[2]}>" in after):
        return False
    if tag[1]:
        breaks = name in ("li", "p", "div", "ul", "ol") and after.lstrip()[:1] not in ("", "<")
    else:
        breaks = name in ("li", "p", "div") and bool(_TAG.sub("", before))
    bullet = "• " if name == "li" and not tag[1] else ""
    return _literal(state, "\n" * breaks + bullet, tag.end(), silent)
