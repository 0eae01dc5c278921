import ast
import copy
import string
import unittest
from pathlib import Path

import deckhand
from deckhand.files.chinese import CHINESE
from deckhand.files.model import Message


def fields(pattern):
    return {part[1:] for part in string.Formatter().parse(pattern) if part[1] is not None}


def messages_in_source():
    """mypy sees to it that whatever a person may be sent is a Message."""
    for path in Path(deckhand.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
            # A ReadError hands its own arguments on to a Message.
            if (
                name in ("Message", "ReadError")
                and ast.unparse(node) != "Message(pattern, **values)"
            ):
                yield ast.literal_eval(node.args[0]), {keyword.arg for keyword in node.keywords}


class Messages(unittest.TestCase):
    def test_each_has_chinese_that_takes_its_values(self):
        worded = set()
        for pattern, values in messages_in_source():
            self.assertEqual({name for name, _, _ in fields(pattern)}, values, pattern)
            if any(words for words, *_ in string.Formatter().parse(pattern)):
                worded.add(pattern)
        self.assertEqual(worded, set(CHINESE))
        for english, chinese in CHINESE.items():
            self.assertEqual(fields(chinese), fields(english), english)

    def test_only_our_own_words_are_translated(self):
        pattern = "{name} is a damaged {kind} ({cause}). Save or download it again."
        message = Message(pattern, name="image", kind=Message("image"), cause="{0}\n%s")
        self.assertEqual(
            copy.deepcopy(message).by_language(),
            {
                "en": "image is a damaged image ({0}\n%s). Save or download it again.",
                "zh": "image（图片）已损坏：{0}\n%s。请重新保存或下载。",
            },
        )
