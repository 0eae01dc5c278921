"""The shell and process tools."""

import atexit
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .place import here

# The longest that the sandbox lets any step take.
_MAX_SECONDS = 3600


class Program:
    """A bash script. Its output goes to a file: a pipe would stay open for as long as any child."""

    def __init__(
        self, script: str, folder: Path, environment: Mapping[str, str], stdin: int
    ) -> None:
        self._files = tempfile.TemporaryDirectory(prefix="deckhand-")
        source, self._output = Path(self._files.name, "step"), Path(self._files.name, "output")
        source.write_bytes(script.encode())
        self._shown = 0
        with self._output.open("ab") as output:
            self.process = subprocess.Popen(
                ["bash", "--norc", source],
                cwd=folder,
                env=environment,
                stdin=stdin,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        _started.append(self)

    def wait(self, seconds: float) -> int | None:
        """Prints the new output, and returns the exit status if there is one yet."""
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(seconds)
        except KeyboardInterrupt:
            self.kill()
            raise
        with self._output.open("rb") as output:
            output.seek(self._shown)
            print(output.read().decode(errors="replace"), end="")
            self._shown = output.tell()
        # Once its group is empty, its id may go to a stranger.
        self._signal(0)
        return self.process.returncode

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self.process.wait()

    def _signal(self, number: int) -> None:
        if self in _started:
            try:
                os.killpg(self.process.pid, number)
            except OSError:
                _started.remove(self)


# The programs that may still have a process, and those in the background by the conversation's ids.
_started: list[Program] = []
_background: dict[int, Program] = {}


def shell(command: str, status: int = 0) -> None:
    """Runs a command, which ended with `status` in the conversation."""
    program = Program(command, here().enter(), here().environment(), subprocess.DEVNULL)
    now = program.wait(_MAX_SECONDS)
    if now != 0 and status == 0:
        raise RuntimeError(
            f"This step worked in the conversation, and here its exit status is {now}. "
            "If it needs a program that is missing, install that, or skip the cell."
        )
    if now != status:
        print(f"The exit status is {now}, and was {status} in the conversation.", file=sys.stderr)


def shell_escape(command: str) -> int | None:
    """Runs a cell's !command, which has the cell's folder and variables."""
    return Program(command, Path.cwd(), os.environ, subprocess.DEVNULL).wait(_MAX_SECONDS)


def background(number: int, command: str) -> None:
    _background[number] = Program(command, here().enter(), here().environment(), subprocess.PIPE)


def wait(number: int, seconds: float = _MAX_SECONDS) -> None:
    if program := _find(number):
        program.wait(seconds)


def type_into(number: int, line: str) -> None:
    if (program := _find(number)) and program.process.stdin:
        program.process.stdin.write(line.removesuffix("\n").encode() + b"\n")
        program.process.stdin.flush()


def kill(number: int) -> None:
    if program := _find(number):
        program.kill()
        program.wait(0)


def _find(number: int) -> Program | None:
    if number not in _background:
        print(f"Program {number} was not started by a step of this notebook.", file=sys.stderr)
    return _background.get(number)


@atexit.register
def stop_programs() -> None:
    for program in list(_started):
        program.kill()
    _started.clear()
    _background.clear()
