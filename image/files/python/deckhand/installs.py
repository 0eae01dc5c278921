"""What the person has installed with pip, where it takes the place of the image's own libraries.

This uses nothing that an install could replace.
"""

import os
import re
import site
import sys
from typing import NoReturn

_FAILURE = "DECKHAND_FAILED_START"


def _distributions(folder: str) -> set[str]:
    try:  # not a glob, which is slower, since this runs after every cell
        found = [name for name in os.listdir(folder) if name.endswith(".dist-info")]
    except OSError:
        return set()
    return {re.sub(r"[-_.]+", "-", name.split("-")[0]).lower() for name in found}


class Installs:
    def __init__(self) -> None:
        self._folder = site.getusersitepackages()
        self._in_image = {name for path in site.getsitepackages() for name in _distributions(path)}
        self._replaced = self._replacements()
        self._failure = os.environ.pop(_FAILURE, "")
        self._blame = bool(self._replaced) and not self._failure

    def _replacements(self) -> set[str]:
        return _distributions(self._folder) & self._in_image

    def _way_back(self) -> str:
        if self._replaced:
            return "pip uninstall -y " + " ".join(sorted(self._replaced))
        return f"rm -rf {self._folder}/*"

    def start_without(self, error: BaseException) -> NoReturn:
        """Replaces this process with one that takes the image's libraries first."""
        if self._failure:
            raise error
        os.environ[_FAILURE] = f"{type(error).__name__}: {error}"[:500]
        os.execv(sys.executable, [sys.executable, "-s", *sys.orig_argv[1:]])

    def started(self) -> None:
        if self._failure:
            site.addsitedir(self._folder)
            print(
                f"[Python could not start with the packages that were installed ({self._failure})."
                " Cells use the built-in versions instead, but shell commands do not. To remove"
                f" the installed ones: {self._way_back()}]"
            )

    def end_cell(self, succeeded: bool) -> None:
        replaced = self._replacements()
        if changed := ", ".join(sorted(replaced ^ self._replaced)):
            print(
                f"[The version of {changed} has changed. What is imported already stays as it was"
                " until Python restarts: os._exit(0) does that, and loses the variables.]"
            )
        self._replaced = replaced
        if self._blame and replaced and not succeeded:
            self._blame = False
            print(
                "[Installed packages have replaced built-in ones, which may be the cause."
                f" To go back: {self._way_back()}]"
            )
