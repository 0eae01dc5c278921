"""IPython, set up for a model that reads plain text and never types."""

import contextlib
import subprocess
import sys
import traceback
from collections.abc import Iterator
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from deckhand import figures


class PlainDisplayHook(DisplayHook):
    """Prints a cell's last value with no Out[n] before it."""

    def write_output_prompt(self) -> None:
        pass


def brief_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    lines = [
        f"  {'cell' if frame.filename.startswith('<ipython') else frame.filename}"
        f", line {frame.lineno}: {frame.line}\n"
        for frame in report.stack
        if frame.filename.startswith(("<ipython", "/workspace/", "/tmp/"))
        and "/site-packages/" not in frame.filename
    ]
    cause = error.__cause__
    if cause is not None and str(cause) != str(error):
        lines.append(f"Caused by {type(cause).__name__}: {cause}\n")
    return "".join(["Traceback:\n", *lines[-12:], *report.format_exception_only()])


class Shell(InteractiveShell):
    def system(self, cmd: str) -> None:
        """Runs a !command on the kernel's own output."""
        command = self.var_expand(cmd, depth=1)  # type: ignore[no-untyped-call]
        self.user_ns["_exit_code"] = subprocess.call(["bash", "--norc", "-c", command])

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str | None, str]:
        """Accepts %matplotlib, and keeps the backend that captures figures."""
        return gui, figures.BACKEND

    @contextlib.contextmanager
    def _tee(self, channel: str) -> Iterator[None]:
        """IPython would keep a copy of all output for as long as the kernel lives."""
        yield

    def showtraceback(self, *_arguments: object, **_options: object) -> None:
        """Leaves out the libraries' frames, which cost hundreds of tokens and bury the cause."""
        if (error := sys.exception()) is not None:
            print(brief_traceback(error), end="", file=sys.stderr)

    def init_virtualenv(self) -> None:
        pass


def make_shell(names: dict[str, Any]) -> InteractiveShell:
    config = Config()
    config.HistoryManager.enabled = False
    config.DisplayFormatter.active_types = ["text/plain"]
    shell = Shell.instance(
        config=config,
        user_ns=names,
        ipython_dir="/tmp",
        displayhook_class=PlainDisplayHook,
        cache_size=0,  # or every result that was shown would stay in memory
        colors="nocolor",
        xmode="Plain",
    )
    return shell
