"""LaTeX as text that reads the same without a typesetter. An unknown command stays as written."""

import html
import re
import unicodedata
from typing import NamedTuple

CURRENCIES = "$¢£¤¥฿＄￡￥￦" + "".join(map(chr, range(0x20A0, 0x20C1)))
_MAX_GROUPS = 20
# HTML has these under the same names.
_ENTITIES = """alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi
    rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega
    times div pm mp le leq ge geq ne lt gt ll gg approx sim simeq equiv propto sum prod int nabla in
    notin subset subseteq cup cap emptyset forall rightarrow leftarrow Rightarrow Leftarrow
    leftrightarrow Leftrightarrow iff uparrow downarrow therefore lfloor rfloor lceil rceil langle
    rangle perp angle prime ell euro yen"""
_SIGNS = """cdot· infty∞ neq≠ to→ partial∂ circ∘ degree° ldots… cdots… dots… neg¬ land∧ lor∨
    implies⇒ lvert| rvert| ast* mid| |‖"""
_FUNCTIONS = "sin cos tan log ln exp min max lim det gcd mod"
_LAYOUT = "left right big Big bigl bigr Bigl Bigr displaystyle limits nonumber hline !"
_FONT_NAMES = """text textbf textit textrm texttt mathrm mathbf mathit mathbb mathcal mathsf boldsymbol
    operatorname boxed mbox"""
_SYMBOLS = {
    **{name: html.unescape(f"&{name};") for name in _ENTITIES.split()},
    **{sign[:-1]: sign[-1] for sign in _SIGNS.split()},
    **{name: name for name in _FUNCTIONS.split()},
    **dict.fromkeys(_LAYOUT.split(), ""),
    **dict.fromkeys(["quad", "qquad", *",;: \n"], " "),
    "\\": "\n",
}
_FONTS = _FONT_NAMES.split()
_FRACTIONS = ("frac", "dfrac", "tfrac")
_ACCENTS = {
    "bar": "\u0304",
    "overline": "\u0304",
    "hat": "\u0302",
    "tilde": "\u0303",
    "vec": "\u20d7",
}
_TOKEN = re.compile(r"(?s)\\[A-Za-z]+|\\?.")
# It needs no parentheses as an operand: a number, a letter or a word.
_SIMPLE = re.compile(
    rf"[{CURRENCIES}]?\d+(?:[.,]\d+)*|[^\W\d_][\u0300-\u036f\u20d7]*|[^\W\d_]{{3,}}|[\W_]"
)


def is_word(c: str) -> bool:
    return unicodedata.category(c)[0] in "LNM" and c != "\ufe0f"


def is_command(name: str) -> bool:
    return name in (*_SYMBOLS, *_ACCENTS, *_FONTS, *_FRACTIONS, "sqrt", "begin")


def operand(text: str) -> str:
    text = text.strip()
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def readable(source: str) -> str:
    lines = _Reader(source).sequence(0).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


class _Term(NamedTuple):
    text: str
    guarded: str = ""  # used if a neighbour could be read as part of it
    is_fraction: bool = False


class _Reader:
    def __init__(self, source: str) -> None:
        self.rest = source
        self.ampersand = "&"  # in an environment it aligns, or parts values

    def sequence(self, depth: int) -> str:
        """Reads up to the end of the group."""
        terms = []
        while self.rest and (depth == 0 or self.rest[0] != "}"):
            if (term := self.term(depth)).text:
                terms.append(term)
        self.rest = self.rest.removeprefix("}")
        out, last = "", " "
        for term, following in zip(terms, [*terms[1:], _Term(" ")], strict=False):
            text, after = term.text, following.text[0]
            binds = term.is_fraction and (after in "^!(√" or last in "/÷")
            if term.guarded and (is_word(after) or binds):
                text = term.guarded
            elif term.is_fraction and is_word(last):
                out += " "  # two and a half is not 21/2
            out, last = out + text, last if text == " " else text[-1]
        return out

    def term(self, depth: int) -> _Term:
        found = _TOKEN.match(self.rest)
        token = found[0] if found else ""
        self.rest = self.rest[len(token) :]
        if token in ("\n", "&"):
            return _Term(self.ampersand if token == "&" else " ")
        if depth >= _MAX_GROUPS:
            return _Term(token)
        if len(token) > 1:
            return self.command(token[1:], depth + 1)
        if token == "{":
            inside = self.sequence(depth + 1)
            return _Term(inside if not inside or _SIMPLE.fullmatch(inside) else f"{{{inside}}}")
        if token in ("^", "_") and self.rest.startswith(("{", "\\")):
            raised = self.argument(depth + 1)
            return (
                _Term("°")
                if raised == "∘"
                else _Term(token + operand(raised), f"{token}({raised})")
            )
        return _Term(token)

    def argument(self, depth: int) -> str:
        self.rest = self.rest.lstrip(" \n")
        if self.rest[:1] in ("", "}"):
            return ""
        if self.rest[0] != "{":
            return self.term(depth).text
        self.rest = self.rest[1:]
        return self.sequence(depth)

    def command(self, name: str, depth: int) -> _Term:
        if name in _SYMBOLS:
            if name in ("left", "right"):
                self.rest = self.rest.removeprefix(".")
            is_function = _SYMBOLS[name] == name and not self.rest.startswith(("(", "_", "^"))
            return _Term(_SYMBOLS[name] + " " * is_function)
        if name in _FONTS:
            return _Term(self.argument(depth))
        if name in _FRACTIONS:
            text = f"{operand(self.argument(depth))}/{operand(self.argument(depth))}"
            return _Term(text, f"({text})", is_fraction=True)
        if name == "sqrt" and not self.rest.startswith("["):
            inside = self.argument(depth)
            return _Term("√" + operand(inside), f"√({inside})")
        if name == "sqrt" and _SIMPLE.fullmatch(index := self.rest[1:].partition("]")[0]):
            self.rest = self.rest[len(index) + 2 :]
            return _Term(f"{operand(self.argument(depth))}^(1/{index})")
        if name in _ACCENTS:
            inside = self.argument(depth)
            return _Term(inside + _ACCENTS[name] if len(inside) == 1 else f"{name}({inside})")
        if name in ("begin", "end"):
            return _Term(self.environment(name == "begin", depth))
        if name in set("%$#&_{}"):
            return _Term(name)
        text = "\\" + name
        while self.rest.startswith("{"):
            text += f"{{{self.argument(depth)}}}"
        return _Term(text)

    def environment(self, begins: bool, depth: int) -> str:
        name = self.argument(depth)
        if begins and name == "array":
            self.argument(depth)  # how its columns are aligned
        is_matrix = name.endswith("matrix")
        self.ampersand = ", " if begins and (is_matrix or name == "cases") else " "
        if not is_matrix:
            return " "
        return "|" if name == "vmatrix" else "[" if begins else "]"
