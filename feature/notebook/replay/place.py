"""Where the sandbox's folders are on this computer."""

import os
import re
import site
import sys
import tempfile
from pathlib import Path

from deckhand import figures

# Taken before a run changes it, so that a second run in one kernel starts as the first did.
_ENVIRONMENT = {**os.environ, "PYTHONUSERBASE": site.getuserbase()}


class Place:
    """One run's folders. `root` stands for /opt/deckhand, and `workspace` for /workspace."""

    def __init__(self, home: Path, root: Path, folder: str) -> None:
        self.home = home
        self.root = _without_special_characters(root)
        self.workspace = self.root / "workspace"
        self.folder = self.workspace / folder
        self._paths = {
            self.root.as_posix(): self.root.as_posix(),  # translated already
            "/workspace": self.workspace.as_posix(),
            "/opt/deckhand": self.root.as_posix(),
        }
        self._path = re.compile(
            rf"(?<![\w.~*}})-])({'|'.join(map(re.escape, self._paths))})(?![\w-])"
        )

    def translate(self, text: str) -> str:
        """Points the sandbox's absolute paths in some code at this run's folders."""
        return self._path.sub(lambda match: self._paths[match[1]], text)

    def resolve(self, name: str) -> Path:
        """Reads a path as the file tools do, wherever a cell has moved to."""
        name = name.removeprefix("sandbox:")
        if name.startswith("~/"):
            return self.workspace / name[2:].lstrip("/")
        return Path(os.path.normpath(self.folder / self.translate(name)))

    def enter(self) -> Path:
        (self.folder / "outputs").mkdir(parents=True, exist_ok=True)
        return self.folder

    def environment(self) -> dict[str, str]:
        """What a program starts with: this Python, with the reader, and the workspace as ~."""
        search = [os.path.dirname(sys.executable), _ENVIRONMENT.get("PATH", os.defpath)]
        return {
            **_ENVIRONMENT,
            "HOME": str(self.workspace),
            "PATH": os.pathsep.join([*search, str(self.workspace / ".local/bin")]),
            "PYTHONPATH": str(self.root / "python"),
            "PYTHONUNBUFFERED": "1",
            "MPLBACKEND": figures.BACKEND,  # which brings the chart style
            "NPM_CONFIG_PREFIX": str(self.workspace / ".local"),
            "PAGER": "cat",
        }


def _without_special_characters(folder: Path) -> Path:
    """The path is pasted into commands and strings that did not expect to quote it."""
    if os.name == "nt" or re.fullmatch(r"[\w/.-]+", str(folder), re.ASCII):
        return folder
    link = Path(tempfile.mkdtemp(prefix="deckhand-")) / "rerun"
    link.symlink_to(folder)
    return link


_current: Place | None = None


def settle(place: Place) -> None:
    global _current
    _current = place


def here() -> Place:
    if _current is None:
        raise RuntimeError("Run the notebook's first two code cells before this one.")
    return _current
