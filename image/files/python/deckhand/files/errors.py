"""The sentences that say why a file cannot be read, and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deckhand.files.model import Message, ReadError


def truncated(path: Path, kind: Message) -> ReadError:
    return ReadError(
        "{name} is truncated: the end of this {kind} is missing, as after an interrupted "
        "download or copy. Get the whole file and send it again.",
        name=path.name,
        kind=kind,
    )


def protected(path: Path, kind: Message) -> ReadError:
    return ReadError(
        "{name} is a password-protected {kind}. Save a copy without the password and send that.",
        name=path.name,
        kind=kind,
    )


def unsupported(path: Path, kind: Message, advice: Message) -> ReadError:
    return ReadError(
        "{name} is {kind}, which the reader does not support. {advice}",
        name=path.name,
        kind=kind,
        advice=advice,
    )


def damaged(path: Path, kind: Message, cause: str) -> ReadError:
    return ReadError(
        "{name} is a damaged {kind} ({cause}). Save or download it again.",
        name=path.name,
        kind=kind,
        cause=cause,
    )


@contextmanager
def parsing(path: Path, kind: Message) -> Iterator[None]:
    """Explains a parser's failure. Given bad bytes, parsers raise errors of every class."""
    try:
        yield
    except (ReadError, MemoryError, ImportError):
        raise
    except EOFError as error:
        raise truncated(path, kind) from error
    except Exception as error:
        if "truncated" in str(error).lower() or "unexpected end of data" in str(error):
            raise truncated(path, kind) from error
        raise damaged(path, kind, str(error)[:200] or type(error).__name__) from error
