"""Text that a person may be sent: why a file cannot be read, or that it is not what it seems."""

from __future__ import annotations

_LONGEST = 600


class Message(str):
    """English text that can also be put into Chinese.

    The pattern is for str.format. Write it as a literal, and give it an entry in chinese.py.
    """

    _pattern: str
    _values: dict[str, object]

    def __new__(cls, pattern: str, /, **values: object) -> Message:
        # A copy is made from the finished text, whose braces are no longer fields.
        message = super().__new__(cls, pattern.format(**values) if values else pattern)
        message._pattern, message._values = pattern, values
        return message

    def by_language(self) -> dict[str, str]:
        """The text under each language's code, short enough to post."""
        from deckhand.files.chinese import CHINESE

        return {"en": self[:_LONGEST], "zh": self._translated(CHINESE)[:_LONGEST]}

    def _translated(self, catalogue: dict[str, str]) -> str:
        """A value that is a message is translated too. Any other, such as a file's name, is not."""
        values = {
            name: value._translated(catalogue) if isinstance(value, Message) else value
            for name, value in self._values.items()
        }
        return catalogue.get(self._pattern, self._pattern).format(**values)
