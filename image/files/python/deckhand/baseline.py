"""The state of the process that delivery, uploads and later cells rely on.

A cell may change any of it for its own use, and it is put back when the cell ends. What a cell
adds, such as a variable in the environment or a folder on the path, stays.
"""

import builtins
import contextlib
import importlib
import os
import signal
import sys
import time
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ)


class Baseline:
    def __init__(self, folder: str, names: dict[str, Any], prelude: dict[str, Any]) -> None:
        self._folder = folder
        self._names, self._first_names = names, dict(names)
        self._prelude, self._rebound = prelude, set[str]()
        self._builtins = dict(vars(builtins))
        self._environment = dict(os.environ)
        self._path, self._arguments = list(sys.path), list(sys.argv)
        self._handlers = {number: signal.getsignal(number) for number in _SIGNALS}
        self._umask = os.umask(0o022)
        self._recursion_limit = sys.getrecursionlimit()
        self._zone = ""

    def begin_cell(self, zone: str) -> None:
        """Catches up with what commands, uploads and threads have done since the last cell."""
        self._enter_folder()
        importlib.invalidate_caches()
        if zone:
            os.environ["TZ"] = zone
            time.tzset()
        if zone != self._zone and (duckdb := sys.modules.get("duckdb")):
            with contextlib.suppress(Exception):  # it reads TZ only once, and knows fewer forms
                duckdb.execute("SET GLOBAL TimeZone = ?", [zone])
        self._zone = zone

    def restore(self) -> None:
        vars(builtins).update(self._builtins)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), self._recursion_limit))
        sys.settrace(None)
        sys.setprofile(None)
        signal.alarm(0)  # it would go off in another cell, or end the process between two
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        os.umask(self._umask)
        for name, value in self._environment.items():
            os.environ.setdefault(name, value)
        sys.path += [entry for entry in self._path if entry not in sys.path]
        sys.argv = list(self._arguments)
        for name, value in self._first_names.items():
            self._names.setdefault(name, value)

    def end_cell(self) -> None:
        """Goes back to the folder, and tells the model what it would otherwise trip over."""
        try:
            moved = os.getcwd() != self._folder
        except OSError:
            moved = True
        if self._enter_folder() and moved:
            print(
                f"[A change of folder lasts for one cell: the next starts in {self._folder}."
                " Uploads are there, and only the outputs/ there is sent.]"
            )
        rebound = {name for name, value in self._prelude.items() if self._names[name] is not value}
        if names := ", ".join(sorted(rebound - self._rebound)):
            print(f"[This cell reused {names}. To undo that: from deckhand.prelude import {names}]")
        self._rebound = rebound

    def _enter_folder(self) -> bool:
        """Returns false if the folder was not as it should be."""
        existed = os.path.isdir(self._folder)
        if not existed:
            print(f"[{self._folder} was deleted or moved, with its uploads. It is now empty.]")
        try:
            os.makedirs(os.path.join(self._folder, "outputs"), exist_ok=True)
        except OSError as error:
            print(f"[No file can be sent from outputs/ until this is mended: {error}]")
        with contextlib.suppress(OSError):
            os.chdir(self._folder)
        return existed
