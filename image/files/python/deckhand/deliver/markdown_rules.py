"""The Markdown parser, which departs from CommonMark where that would lose part of a value.

The rules are those of the chats, in the gateway's package internal/markdown.
Both are tested on image/tests/markdown_cases.json.
"""

import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from markdown_it import MarkdownIt, helpers, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from deckhand.deliver import markdown_inline

_Rule = Callable[[StateBlock, int, int, bool], bool]

_NEARBY = 12  # how many lines away a sum's other signs are looked for
_MONEY = markdown_inline.CURRENCIES
_SIGNED_FIGURE = re.compile(
    rf"[-*] +\(?[{_MONEY}]?\d[\d{_MONEY} .,%()*/+=×÷-]*$|\+ +\(?[{_MONEY}]?\d"
)
_COMPARISON = re.compile(rf">(?:=|>> | ?-?[{_MONEY}]?\d+(?:$|[^\d.)]|[.)]\S))")
_TELLING = {"- ": ("= ", "+ "), "+ ": ("= ", "- "), "* ": ("= ",)}
_EXTENSION = r"\.(?:[A-Za-z][A-Za-z0-9]{0,9}|7z)"
_ADDRESS = re.compile(
    rf"<|#|\.{{0,2}}/|[A-Za-z][A-Za-z0-9+.-]+:|\S*[^\W\d_]{{2}}/|\S*{_EXTENSION}(?:$|[\s#?:/])"
)
_SPACED_FILE = re.compile(rf'([^<"]* [^"]*{_EXTENSION})(?: +"[^"]*")?')


def parser() -> MarkdownIt:
    md = MarkdownIt("commonmark", {"html": False, "breaks": True})
    md.enable(["table", "strikethrough"])
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    rules: list[tuple[str, _Rule, list[str]]] = [
        ("table", _table, interrupts[:2]),
        ("blockquote", _unless(rules_block.blockquote, _is_comparison), interrupts),
        ("hr", _unless(rules_block.hr, lambda s, n: _line(s, n) == "* * * * *"), interrupts),
        ("list", _unless(rules_block.list_block, _is_no_list), interrupts[:3]),
        ("reference", _unless(rules_block.reference, _is_remark), []),
        ("heading", _unless(rules_block.heading, _is_count), interrupts[:3]),
        ("lheading", _unless(rules_block.lheading, _is_not_underlined), []),
    ]
    for name, rule, ends in rules:
        md.block.ruler.at(name, rule, {"alt": ends})
    md.block.ruler.before("lheading", "formula", _formula_lines, {"alt": interrupts[:3]})
    md.core.ruler.at("inline", _inline)
    md.core.ruler.after("block", "as_written", _keep_as_written)
    markdown_inline.install(md)
    overridden = {**vars(helpers), "parseLinkDestination": _destination}
    vars(md).update(helpers=SimpleNamespace(**overridden))
    vars(md).update(validateLink=lambda _: True)  # the writers keep only links to the web
    return md


def _line(state: StateBlock, number: int) -> str:
    line: str = state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]
    return line.strip()


def _unless(rule: _Rule, is_text: Callable[[StateBlock, int], bool]) -> _Rule:
    return lambda state, start, end, silent: (
        not is_text(state, start) and rule(state, start, end, silent)
    )


def _is_comparison(state: StateBlock, number: int) -> bool:
    return bool(_COMPARISON.match(_line(state, number)))


def _is_count(state: StateBlock, number: int) -> bool:
    return _line(state, number).startswith("# of ")


def _is_not_underlined(state: StateBlock, number: int) -> bool:
    """Tells a sign on a line of its own, or the line under a sum, from a heading's underline."""
    is_title = any(map(str.isalpha, _line(state, number)))
    return not (is_title and re.fullmatch("={3,}|-{3,}", _line(state, number + 1)))


def _is_no_list(state: StateBlock, number: int) -> bool:
    line = _line(state, number)
    if state.sCount[number] < state.blkIndent and state.listIndent >= 0:
        return False  # the next item of a list that has begun
    if _SIGNED_FIGURE.match(line) or re.match(r"\* \* |0\d", line):
        return True
    if re.fullmatch(r"[-+*]|\d+[.)]", line):
        return bool(state.sCount[number + 1] < state.sCount[number] + 2)
    # Beside an equals sign or its opposite, a plus or a minus means something.
    for step in (-1, 1) if line[:2] in _TELLING else ():
        for other in range(number + step, number + step * (_NEARBY + 1), step):
            if other < 0 or state.isEmpty(other):
                break
            is_aligned = state.sCount[other] == state.sCount[number]
            if is_aligned and _line(state, other).startswith(_TELLING[line[:2]]):
                return True
    return False


def _is_remark(state: StateBlock, number: int) -> bool:
    """A definition that nothing uses is more likely one, such as "[Total]: 5"."""
    found = re.match(r"(\[[^]]+]):\s*(.*)", _line(state, number))
    if not found:
        return False
    is_used = state.src.lower().count(found[1].lower()) > 1
    return not (is_used and _ADDRESS.match(found[2] or _line(state, number + 1)))


def _destination(source: str, start: int, end: int) -> Any:
    """Takes a file's name with spaces in it, and refuses the arguments in handlers[0](5)."""
    result = helpers.parseLinkDestination(source, start, end)
    if not source[max(start - 20, 0) : start].rstrip().endswith("]("):
        return result
    depth = 1
    for position in range(start, min(end, start + 1000)):
        depth += {"(": 1, ")": -1}.get(source[position], 0)
        if source[position] == "\n":
            break
        if depth == 0:
            target = source[start:position].strip()
            if file := _SPACED_FILE.fullmatch(target):
                result.ok, result.str, result.pos = True, file[1], position
            elif not _ADDRESS.match(target):
                result.ok, result.pos = True, end  # where no parenthesis closes it
            break
    return result


def _formula_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keeps a displayed formula in one paragraph, though its lines look like a list."""
    line = _line(state, start)
    opener, at = line[:2], state.bMarks[start] + state.tShift[start] + 2
    if opener not in ("$$", "\\["):
        if not line.endswith(" \\["):
            return False
        opener, at = "\\[", at - 2 + len(line)
    close = markdown_inline.formula_end(state.src, at, opener)
    if close < state.eMarks[start] or "```" in state.src[at:close]:
        return False
    if not silent:
        state.line = min(start + state.src.count("\n", at, close) + 1, end)
        state.push("paragraph_open", "p", 1)
        token = state.push("inline", "", 0)
        token.content = state.getLines(start, state.line, state.blkIndent, False).strip()
        token.children = []
        state.push("paragraph_close", "p", -1)
    return True


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Splits each row again, since markdown-it drops what is past the last column."""
    first = len(state.tokens)
    if not rules_block.table(state, start, end, silent):
        return False
    rows: dict[int, list[Token]] = {}
    for token in state.tokens[first:]:
        if token.type == "inline" and token.map:
            rows.setdefault(token.map[0], []).append(token)
    for number, cells in rows.items():
        texts = _cells(_line(state, number), len(cells))
        for cell, text in zip(cells, texts, strict=False):
            cell.content, cell.meta["in_cell"] = text.strip().replace("\\|", "|"), True
    return True


def _cells(row: str, columns: int) -> list[str]:
    """With too many bars, those in code or with no space around them may be text."""
    row = re.sub(r"^\||(?<!\\)\|$", "", row)
    bars = [bar.start() for bar in re.finditer(r"(?<!\\)\|", row)]
    if len(bars) >= columns:
        outside_code = [at for at in bars if row.count("`", 0, at) % 2 == 0]
        spaced = [at for at in outside_code if row[at - 1 : at + 2] == " | "]
        fitting = (some for some in (outside_code, spaced) if len(some) == columns - 1)
        bars = next(fitting, bars[: columns - 1])
    return [row[a + 1 : b] for a, b in zip([-1, *bars], [*bars, len(row)], strict=True)]


def _keep_as_written(state: StateCore) -> None:
    for position, token in enumerate(state.tokens):
        if token.type == "list_item_open" and token.info:
            token.attrs["value"] = int(token.info)
        elif token.type == "fence" and not re.fullmatch(
            r"(?a)\s*([A-Za-z][\w+#.-]*)?\s*", token.info
        ):
            token.content, token.info = f"{token.info.strip()}\n{token.content}", ""
        elif token.type == "inline" and state.tokens[position - 2].type == "list_item_open":
            token.content = re.sub(r"^\[ ](?= +\S)", "☐", token.content)
            token.content = re.sub(r"^\[[xX]](?= +\S)", "☑", token.content)


def _inline(state: StateCore) -> None:
    """As markdown-it's own rule, but tells the inline rules whether they are in a cell."""
    for token in state.tokens:
        if token.type == "inline":
            token.children = []
            state.md.inline.parse(
                token.content, state.md, {**state.env, **token.meta}, token.children
            )
