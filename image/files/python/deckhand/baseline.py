"""The state of the process that delivery, uploads and later cells rely on.

A cell may change any of it for its own use, and it is put back when the cell ends. What a cell
adds, such as a variable in the environment or a folder on the path, stays.
"""

import _signal  # type: ignore[import-not-found]  # signal wraps it in enums, at ten times the cost
import builtins
import contextlib
import importlib
import os
import resource
import signal
import sys
import time
from typing import Any

from deckhand.streams import report

_SIGNALS = (signal.SIGINT, signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ)
_LIMITS = ("RLIMIT_AS", "RLIMIT_DATA", "RLIMIT_NOFILE", "RLIMIT_NPROC", "RLIMIT_CPU")


class _FreshImports:
    """Lets a cell find what was installed since the last, at no cost to one that loads nothing."""

    def __init__(self) -> None:
        importlib.invalidate_caches()  # its first call imports modules, which must not come here
        self.stale = False
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any, target: Any = None) -> None:
        if self.stale:
            self.stale = False
            importlib.invalidate_caches()


class Baseline:
    def __init__(self, folder: str, names: dict[str, Any], prelude: dict[str, Any]) -> None:
        self._folder, self._outputs = folder, os.path.join(folder, "outputs")
        self._imports = _FreshImports()
        self._names, self._first_names = names, dict(names)
        self._prelude, self._rebound = prelude, set[str]()
        self._builtins = dict(vars(builtins))
        self._environment = dict(os.environ)
        self._path, self._arguments = list(sys.path), list(sys.argv)
        self._handlers = {number: _signal.getsignal(number) for number in _SIGNALS}
        self._umask = os.umask(0o022)
        self._recursion_limit = sys.getrecursionlimit()
        self._limits = {name: resource.getrlimit(getattr(resource, name)) for name in _LIMITS}
        self._zone = ""

    def begin_cell(self, zone: str) -> None:
        """Catches up with what commands, uploads and threads have done since the last cell."""
        # The gateway changes this one from outside, when a full workspace has room again.
        self._limits["RLIMIT_FSIZE"] = resource.getrlimit(resource.RLIMIT_FSIZE)
        self._enter_folder()
        self._imports.stale = True
        if zone != self._zone:
            self._zone = zone
            self._restore_zone()
            if duckdb := sys.modules.get("duckdb"):
                with contextlib.suppress(Exception):  # it reads TZ only once, and knows fewer forms
                    duckdb.execute("SET GLOBAL TimeZone = ?", [zone])

    def restore_for_reply(self) -> None:
        """Puts back the little that reporting on a cell needs, since the model waits for that."""
        vars(builtins).update(self._builtins)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), self._recursion_limit))
        sys.settrace(None)
        sys.setprofile(None)
        signal.alarm(0)  # it would go off in another cell, or end the process between two
        self._restore_limits()

    def restore(self) -> None:
        """Puts back the rest."""
        for number, handler in self._handlers.items():
            _signal.signal(number, handler)
        _signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        os.umask(self._umask)
        sys.path += [entry for entry in self._path if entry not in sys.path]
        sys.argv = list(self._arguments)
        for name, value in self._first_names.items():
            self._names.setdefault(name, value)
        for name in self._environment.keys() - set(os.environ):
            os.environ[name] = self._environment[name]
        folders = os.environ["PATH"].split(":")
        if lost := [one for one in self._environment["PATH"].split(":") if one not in folders]:
            os.environ["PATH"] = ":".join(folders + lost)
        self._restore_zone()

    def _restore_zone(self) -> None:
        if self._zone:
            os.environ["TZ"] = self._zone
            time.tzset()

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
        rebound = {
            n for n, value in self._prelude.items() if self._names.get(n, value) is not value
        }
        if names := ", ".join(sorted(rebound - self._rebound)):
            print(f"[This cell reused {names}. To undo that: from deckhand.prelude import {names}]")
        self._rebound = rebound

    def _restore_limits(self) -> None:
        for name, first in self._limits.items():
            soft, hard = resource.getrlimit(kind := getattr(resource, name))
            if soft % 2**64 >= first[0] % 2**64:  # no limit reads as -1
                continue
            try:
                resource.setrlimit(kind, (first[0], hard))
            except ValueError:  # only root may raise a hard limit
                self._limits[name] = (soft, hard)
                report(f"[{name} stays lowered until Python restarts: os._exit(0) does that.]\n")

    def _enter_folder(self) -> bool:
        """Returns false if the folder was not as it should be."""
        existed = True
        if not os.path.isdir(self._outputs):
            if not (existed := os.path.isdir(self._folder)):
                print(f"[{self._folder} was deleted or moved, with its uploads. It is now empty.]")
            try:
                os.makedirs(self._outputs, exist_ok=True)
            except OSError as error:
                print(f"[No file can be sent from outputs/ until this is mended: {error}]")
        with contextlib.suppress(OSError):
            os.chdir(self._folder)
        return existed
