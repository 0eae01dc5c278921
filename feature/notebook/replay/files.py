"""Uploads, and the tools that change files."""

import filecmp
import itertools
import os
import shutil

from .place import here


def upload(name: str, kept_as: str | None = None) -> None:
    """Puts an input in the folder. What a step had made under its name is kept as name.~1~."""
    place = here()
    candidates = (place.root / "inputs" / (kept_as or name), place.home / name)
    sources = [path for path in candidates if path.is_file()]
    if not sources:
        raise FileNotFoundError(f"{name} did not come with the notebook. Put it in {place.home}.")
    target = place.enter() / name
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_file() and filecmp.cmp(sources[0], target, shallow=False):
        return
    if os.path.lexists(target):
        backups = (target.with_name(f"{target.name}.~{n}~") for n in itertools.count(1))
        target.rename(next(path for path in backups if not os.path.lexists(path)))
    shutil.copyfile(sources[0], target)


def write_file(path: str, content: str) -> None:
    target = here().resolve(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content.encode())


def edit_file(path: str, old: str, new: str) -> None:
    """Replaces text that occurs once, leaving every other byte as it is."""
    target = here().resolve(path)
    content = target.read_bytes()
    # The cell's paths were translated, and those in a file that was uploaded were not.
    untranslated = old.replace(here().workspace.as_posix(), "/workspace")
    for text in (old, untranslated):
        for before, after in ((text, new), (_as_on_windows(text), _as_on_windows(new))):
            if content.count(before.encode()) == 1:
                target.write_bytes(content.replace(before.encode(), after.encode()))
                return
    raise ValueError(
        f"{path} differs from the conversation's: the old text is not in it just once."
    )


def _as_on_windows(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n")
