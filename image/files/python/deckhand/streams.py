"""The standard streams of a kernel, which a cell may replace, close or redirect."""

import contextlib
import io
import os
import sys
from typing import TextIO


class _Lasting(io.FileIO):
    """Stays open when a wrapper that a cell put round it is dropped, or logging would stop."""

    def close(self) -> None:
        pass


def flush() -> None:
    """C's own buffers need no flush: PYTHONUNBUFFERED turns them off."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()


def report(text: str) -> None:
    """Prints an error after all that came before it, wherever the cell has pointed sys.stderr."""
    flush()
    with contextlib.suppress(OSError):
        os.write(2, text.encode(errors="backslashreplace"))


class Streams:
    """Keeps a private way to the output, from which the standard ones can be made again."""

    def __init__(self) -> None:
        self._output, self._nothing = os.dup(1), os.open(os.devnull, os.O_RDONLY)
        self._made: dict[int, io.TextIOWrapper] = {}
        self._reader: TextIO | None = None

    def write(self, data: bytes) -> None:
        os.write(self._output, data)

    def restore_output(self) -> None:
        """Is enough for the kernel to print its own notes on a cell."""
        flush()
        os.set_blocking(self._output, True)  # or a full pipe would drop what is printed
        sys.stdout = self._writer(1)

    def restore(self) -> None:
        standard = {"stdin": self._input(), "stdout": self._writer(1), "stderr": self._writer(2)}
        for name, stream in standard.items():
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)

    def _input(self) -> TextIO:
        os.dup2(self._nothing, 0)
        with contextlib.suppress(ValueError):  # a cell has closed or detached it
            if self._reader and not self._reader.read():
                return self._reader
        self._reader = open(0, closefd=False)  # noqa: SIM115
        return self._reader

    def _writer(self, number: int) -> io.TextIOWrapper:
        os.dup2(self._output, number)
        stream = self._made.get(number)
        if stream is None or stream.buffer is None:  # a cell has detached it
            stream = self._made[number] = io.TextIOWrapper(_Lasting(number, "w", closefd=False))
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", write_through=True)
        return stream
