"""Tells text from binary data, and one kind of text from another, by a file's first bytes."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

from deckhand.files.fixed_width import find_layout, is_ruled_line
from deckhand.files.model import Format, Message

# Control characters, less those that separate fields or colour a log.
_CONTROL = re.compile("[\x00\x02-\x07\x0e-\x19]")
_PROLOGUE = re.compile(r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+", re.DOTALL)
_PAGE = re.compile(r"<(!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_FRAGMENT = re.compile(r"<(table|meta|style|script|title|link|div|h[1-3]|p)[\s>]", re.IGNORECASE)
_XML_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<([^\W\d][\w:.-]*)[\s/>]",
    re.DOTALL,
)
_HEADER_BLOCK = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++")
_MAIL_PROGRAM_HEADERS = {"mime-version", "message-id", "return-path", "delivered-to"}
_SIGN_IN = re.compile(r"""type=["']?password|\b(sign|log)[ -]?(in|on)\b|登录""", re.IGNORECASE)
# Files with these extensions are text, whatever commas, tags and braces they hold.
_PROSE_OR_CODE = re.compile(
    r"\.(md|markdown|rst|tex|log|py|ipynb|r|[jt]sx?|go|rs|java|c|h|cpp|rb|php|sh|sql|css|vue"
    r"|ya?ml|toml|ini|cfg|conf|svg|srt|vtt|ics|vcf|diff|patch)"
)


def unless_binary(text: str) -> str | None:
    """Returns the text less any zeros that pad its end, or None if it is binary data."""
    unpadded = text.rstrip("\x00")
    controls = len(_CONTROL.findall(unpadded))
    stray = controls == 1 and "\n" in unpadded and "\ufffd" not in unpadded
    if controls > len(unpadded) // 50 and not stray:
        return None
    # A short signature before a run of zeros is a binary header, not padded text.
    return unpadded if unpadded == text or "\n" in unpadded else None


def text_format(path: Path, text: str, tail: bytes, whole: bool) -> Format:
    suffix = path.suffix.lower()
    if _PROSE_OR_CODE.fullmatch(suffix):
        is_json_log = suffix == ".log" and _json_format(suffix, text, tail, whole) == "jsonl"
        return "jsonl" if is_json_log else "text"
    if found := _mime_format(suffix, text):
        return found
    markup = _PROLOGUE.sub("", text, count=1)
    if _PAGE.match(markup):
        return "html"
    if (
        suffix != ".xml"
        and _FRAGMENT.match(markup)
        and (suffix not in (".csv", ".tsv") or "<table" in markup.lower())
    ):
        return "html"
    if found := _xml_format(suffix, text, markup, tail):
        return found
    if found := _json_format(suffix, text, tail, whole):
        return found
    if suffix in (".csv", ".tsv"):
        return "csv"
    if suffix in (".html", ".htm") and re.search(r"<\w+[^>]*>", text):
        return "html"
    return "csv" if not markup.startswith("<") and _is_delimited(text, whole) else "text"


def _mime_format(suffix: str, text: str) -> Format | None:
    start = re.sub(r"\r\n?", "\n", text.lstrip())
    if suffix == ".eml":  # which may keep the line that began it in a mailbox
        start = re.sub(r"\AFrom .*\n", "", start)
    block = _HEADER_BLOCK.match(start)
    names = set(re.findall(r"(?m)^([\w-]+):", block[0].lower())) if block else set()
    # A memo also begins with From and To.
    is_made_by_program = len(names) > 1 and names & _MAIL_PROGRAM_HEADERS
    is_multipart = block and re.search(r"(?im)^content-type:\s*multipart/", block[0])
    if not (is_made_by_program or is_multipart or (suffix == ".eml" and names)):
        return None
    is_page = "content-location:" in text.lower() and not names & {"to", "message-id", "received"}
    return "mhtml" if is_page else "eml"


def _xml_format(suffix: str, text: str, markup: str, tail: bytes) -> Format | None:
    root = _XML_ROOT.match(markup)
    if not root:
        return None
    name = root[1].rpartition(":")[2]
    if name == "Workbook" and "urn:schemas-microsoft-com:office:spreadsheet" in markup:
        return "xml2003"
    if name == "wordDocument":
        return "doc"
    is_closed = tail.rstrip().endswith(f"</{root[1]}>".encode()) and suffix not in (".html", ".htm")
    return "xml" if suffix == ".xml" or text.lstrip().startswith("<?xml") or is_closed else None


def _json_format(suffix: str, text: str, tail: bytes, whole: bool) -> Format | None:
    by_name: dict[str, Format] = {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}
    named = by_name.get(suffix)
    text = text.strip()
    if not text.startswith(("{", "[")):
        return named if re.match(r"((```|//|#).*\n\s*)+[\[{]", text) else None
    try:
        _, end = json.JSONDecoder(strict=False).raw_decode(text)
    except json.JSONDecodeError as error:
        # A fault at the very end is still JSON: this is only its start, or it was cut short.
        near_end = error.pos > max(len(text) - 8, 4) or error.msg.startswith("Unterminated string")
        if not near_end or (whole and '"' not in text):
            return named
        if "\n" not in text and re.search(rb"\}\r?\n\{", tail):
            return "jsonl"
        return "json" if "\n" in text else named or "json"
    except (RecursionError, ValueError):
        return named
    if end == len(text):
        return "json" if "\n" in text else named or "json"
    if "\n" not in text[:end] and re.match(r"[ \t\r]*\n\s*[\[{]", text[end:]):
        return "jsonl"
    return named


def _is_delimited(text: str, whole: bool) -> bool:
    if re.match(r'"?sep=."?\s', text, re.IGNORECASE):
        return True
    if re.match(r"\W?[\d/-]+[ T]\d\d:\d\d:\d\d,\d{3}\W? ", text):
        return False  # a log whose times have a comma before the milliseconds
    lines = text.splitlines(keepends=True)
    lines = (lines if whole else lines[:-1])[:200]
    unruled = [line for line in lines if not is_ruled_line(line)]
    if any(_has_columns(unruled, separator) for separator in "\t;,|"):
        return True
    layout = find_layout("".join(lines))
    return layout is not None and layout.has_header


def _has_columns(lines: list[str], separator: str) -> bool:
    try:
        rows = [row for row in csv.reader(lines, delimiter=separator) if "".join(row).strip()]
    except csv.Error:
        return False
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return False
    width, count = widths.most_common(1)[0]
    # A title and a footer may surround the table, but they do not outweigh it.
    if count < 2 or count < 0.6 * len(rows) or count < 0.75 * widths.total():
        return False
    body = [row for row in rows if len(row) == width]
    if any(not any(row[edge].strip() for row in body) for edge in (0, -1)) and width == 2:
        return False  # lines that are indented, or end in a comma or semicolon
    if separator == "\t":
        return True
    # Sentences have commas too, but a header is made of short labels.
    is_sentence = body[0][-1].rstrip().endswith((".", "!", "?")) and body[0][-1].startswith(" ")
    spaced = all(cell.startswith(" ") for row in body for cell in row[1:])
    longest = max(len(cell.split()) for cell in body[0])
    return not is_sentence and longest <= (3 if spaced else 12)


def wrong_download_notes(text: str) -> list[Message]:
    """A download that needed a session saves the site's page under the wanted file's name."""
    if _SIGN_IN.search(text) and (len(re.findall("(?i)<tr", text)) < 3 or "password" in text):
        return [
            Message(
                "It looks like a sign-in page that was saved in place of the file. Sign in, "
                "download the file and send that."
            )
        ]
    if "<table" not in text.lower():
        return [
            Message("A download may have saved a web page in place of the file that was wanted.")
        ]
    return []
