"""A long-lived IPython shell, driven by the gateway's sandbox/kernel.go.

Each line of standard input is a JSON request with a cell's code. Whatever the
cell prints, from Python, C or a child process, goes straight to standard
output, and a marker follows it. Then a JSON reply goes to descriptor 3. The
kernel moves all three to private descriptors, out of the cell's way.
"""

import builtins
import contextlib
import gc
import json
import os
import signal
import sys
import warnings
from types import FrameType
from typing import NoReturn

from deckhand import figures
from deckhand.shell import make_shell


class Interrupts:
    """Lets SIGINT end a cell, and ignores it between cells."""

    def __init__(self) -> None:
        self.allowed = False
        # A handler, unlike SIG_IGN, is not inherited by child processes.
        signal.signal(signal.SIGINT, self._handle)

    def _handle(self, _number: int, _frame: FrameType | None) -> None:
        if self.allowed:
            raise KeyboardInterrupt


def no_input(_prompt: object = "") -> NoReturn:
    raise EOFError("nobody can type here; to get something from the person, use the ask tool")


def preload() -> dict[str, object]:
    """Imports what nearly every task needs, while the model is still thinking."""
    try:
        import pandas as pd

        from deckhand import prelude
    except Exception as error:
        # A package that the person installed may be broken, and the kernel is how they mend it.
        print(f"The usual names could not be imported: {error!r}")
        return {}
    # A model takes news of a later version for an error, and spends a step on it.
    warnings.simplefilter("ignore", pd.errors.PandasChangeWarning)
    pd.set_option("display.width", 160, "display.max_columns", 40)
    return {name: getattr(prelude, name) for name in prelude.__all__}


def flush_output() -> None:
    """C's own buffers need no flush: PYTHONUNBUFFERED turns them off."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()


def main(marker: bytes) -> None:
    interrupts = Interrupts()
    requests, output, replies = os.fdopen(os.dup(0), "rb"), os.dup(1), os.fdopen(os.dup(3), "wb")
    os.close(3)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    builtins.input = no_input
    pid = os.getpid()

    gc.disable()  # imports make many objects and no garbage
    figures.install(os.getcwd())
    shell = make_shell(preload())
    sys.path.append("")
    gc.freeze()
    gc.enable()

    for line in requests:
        ok = False
        try:
            interrupts.allowed = True
            ok = shell.run_cell(json.loads(line)["code"]).success
            if os.getpid() != pid:
                os._exit(0)  # the cell forked, and this is the child
            figures.finish_cell(ok)
            interrupts.allowed = False
        except KeyboardInterrupt:
            interrupts.allowed = False
        flush_output()
        os.write(output, marker)
        replies.write(json.dumps({"ok": ok, "figures": figures.take_report()}).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main(b"\0" + sys.argv[1].encode() + b"\0")
