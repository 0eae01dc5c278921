"""The sentences that say why a file cannot be read, and what to do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deckhand.reader.model import ReadError


def truncated(path: Path, kind: str) -> ReadError:
    return ReadError(
        f"{path.name} is truncated: the end of this {kind} is missing, as after an interrupted "
        "download or copy. Get the whole file and send it again."
    )


def protected(path: Path, kind: str) -> ReadError:
    return ReadError(
        f"{path.name} is a password-protected {kind}. Save a copy without the password and send "
        "that."
    )


def unsupported(path: Path, kind: str, cure: str) -> ReadError:
    return ReadError(f"{path.name} is {kind}, which the reader does not support. {cure}")


def damaged(path: Path, kind: str, cause: object) -> ReadError:
    return ReadError(
        f"{path.name} is a damaged {kind} ({str(cause)[:200]}). Save or download it again."
    )


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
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
        raise damaged(path, kind, str(error) or type(error).__name__) from error
