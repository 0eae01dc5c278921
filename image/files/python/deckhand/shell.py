"""IPython, set up for a model that reads plain text and never types."""

import contextlib
import re
import subprocess
import sys
import traceback
import warnings
from collections.abc import Iterator
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from traitlets.config import Config

from deckhand import displays, figures, streams

# An error's message may quote a whole file, and must not push its own name out of the output's tail.
MAX_MESSAGE = 2000


class PlainDisplayHook(DisplayHook):
    """Prints a cell's last value with no Out[n] before it."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        displays.show(format_dict)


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
        lines.append(_ends(f"Caused by {type(cause).__name__}: {cause}\n"))
    message = _ends("".join(report.format_exception_only(show_group=True)))
    return "".join(["Traceback:\n", *lines[-12:], message])


def _ends(text: str) -> str:
    half = MAX_MESSAGE // 2
    return text if len(text) <= MAX_MESSAGE else f"{text[:half]} […] {text[-half:]}"


def is_clean_exit(error: BaseException | None) -> bool:
    return isinstance(error, SystemExit) and error.code in (0, None)


def allow_exit(shell: InteractiveShell) -> None:
    """Makes exit() end a cell as it would a script. An exported notebook does the same."""

    def forgive(result: ExecutionResult | None) -> None:
        if result is not None and is_clean_exit(result.error_in_exec):
            result.error_in_exec = None

    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    shell.events.register("post_run_cell", forgive)
    warnings.filterwarnings("ignore", "To exit: use")


class Transformer(TransformerManager):
    """Spares plain Python the search for IPython's own syntax, which tokenizes the whole cell."""

    _escape = re.compile(r"[%!?]|^\s*[,;/]", re.MULTILINE)

    def do_token_transforms(self, lines: list[str]) -> Any:
        if not self._escape.search("".join(lines)):
            return lines
        return super().do_token_transforms(lines)  # type: ignore[no-untyped-call]


class Shell(InteractiveShell):
    def should_run_async(self, raw_cell: str, **details: Any) -> bool:
        """IPython finds out by compiling the cell an extra time."""
        waits = "await" in raw_cell or "async" in raw_cell
        return waits and super().should_run_async(raw_cell, **details)

    def system(self, cmd: str) -> None:
        """Runs a !command on the kernel's own output."""
        command = self.var_expand(cmd, depth=1)  # type: ignore[no-untyped-call]
        self.user_ns["_exit_code"] = subprocess.call(["/bin/bash", "--norc", "-c", command])

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str | None, str]:
        """Accepts %matplotlib, and keeps the backend that captures figures."""
        return gui, figures.BACKEND

    @contextlib.contextmanager
    def _tee(self, channel: str) -> Iterator[None]:
        """IPython would keep a copy of all output for as long as the kernel lives."""
        yield

    def showtraceback(self, *_arguments: object, **_options: object) -> None:
        """Leaves out the libraries' frames, which cost hundreds of tokens and bury the cause."""
        if (error := sys.exception()) is not None and not is_clean_exit(error):
            streams.report(brief_traceback(error))

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        streams.report("".join(stb))

    def init_display_formatter(self) -> None:
        self.display_formatter = displays.Formatter(parent=self)

    def init_user_ns(self) -> None:
        """Runs again at %reset, which would bring back an exit() that lets the cell go on."""
        super().init_user_ns()  # type: ignore[no-untyped-call]
        self.user_ns.update(exit=sys.exit, quit=sys.exit)

    def init_virtualenv(self) -> None:
        pass


def make_shell(names: dict[str, Any]) -> InteractiveShell:
    config = Config()
    config.HistoryManager.enabled = False
    shell = Shell.instance(
        config=config,
        user_ns=names,
        ipython_dir="/tmp",
        displayhook_class=PlainDisplayHook,
        display_pub_class=displays.Publisher,
        input_transformer_manager=Transformer(),  # type: ignore[no-untyped-call]
        cache_size=0,  # or every result that was shown would stay in memory
        colors="nocolor",
        xmode="Plain",
    )
    allow_exit(shell)
    return shell
