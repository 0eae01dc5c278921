"""Phrases for notes, which stay short however much they are about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

SHOWN = 5


def quoted(text: str, limit: int = 50) -> str:
    text = " ".join(text.split())
    return '"' + (text if len(text) <= limit else text[: limit - 1] + "…") + '"'


def some(items: Sequence[object], total: int | None = None, shown: int = SHOWN) -> str:
    listed = [str(item) for item in items[:shown]]
    more = (len(items) if total is None else total) - len(listed)
    return ", ".join(listed) + (f" and {more:,} more" if more > 0 else "")


def names(columns: Sequence[str]) -> str:
    return some([quoted(name) for name in columns])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def rows(numbers: Sequence[object], total: int | None = None) -> str:
    return ("row " if (total or len(numbers)) == 1 else "rows ") + some(numbers, total)


def runs(numbers: Iterable[int]) -> list[list[int]]:
    """Splits rising numbers at their gaps."""
    groups = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    return [[number for _, number in group] for _, group in groups]


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


@dataclass
class Places:
    """A count of rows or cells, and the first few of them."""

    count: int = 0
    first: list[object] = field(default_factory=list)

    def add(self, place: object) -> None:
        self.extend([place], 1)

    def extend(self, places: Iterable[object], count: int) -> None:
        self.count += count
        self.first += islice(places, SHOWN - len(self.first))

    def as_rows(self) -> str:
        return rows(self.first, self.count)

    def __bool__(self) -> bool:
        return self.count > 0

    def __str__(self) -> str:
        return some(self.first, self.count)
