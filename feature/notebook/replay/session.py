"""Makes a Jupyter kernel behave as the sandbox's does, where a cell could tell the difference."""

import asyncio
import builtins
import importlib
import os
import re
import sys
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Any

import deckhand
from deckhand import figures, shell

from . import programs
from .place import Place, here, settle

_asyncio_run = asyncio.run
_set_aside: list[dict[str, object]] = []


def start(home: Path, root: Path, folder: str, archive: str | None = None) -> None:
    """Begins a run in `root`, where the set-up cell has unpacked. The notebook is in `home`."""
    _check_libraries(root / "requirements.txt")
    if archive is not None:
        if not (home / archive).is_file():
            raise FileNotFoundError(f"Put {archive}, which came with the notebook, in {home}.")
        with zipfile.ZipFile(home / archive) as inputs:
            inputs.extractall(root)
    programs.stop_programs()
    settle(Place(home, root, folder))
    if _translate not in _kernel().input_transformers_cleanup:
        _adapt_kernel()
    restart_python()
    print(f"Results go to {root.name}/workspace/{folder}/outputs")


def restart_python() -> None:
    """Forgets variables and the conversation's own modules, and keeps its files."""
    import matplotlib

    place = here()
    os.chdir(place.enter())
    os.environ.update(place.environment())
    for name, module in list(sys.modules.items()):
        source = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(source, str) and Path(source).is_relative_to(Path.cwd()):
            del sys.modules[name]
    # The folder comes last, so that an upload such as json.py shadows nothing.
    sys.path[:] = [*(entry for entry in sys.path if entry), ""]

    figures.install(str(place.folder))
    matplotlib.rcdefaults()
    matplotlib.use(figures.BACKEND)
    importlib.import_module("deckhand.deliver.style").apply()

    kernel = _kernel()
    for name in set(kernel.user_ns) - set(kernel.user_ns_hidden):
        if not name.startswith("_"):
            del kernel.user_ns[name]
    exec("from deckhand.prelude import *", kernel.user_ns)


def begin_agent() -> None:
    """Sets the variables aside, since a sub-agent shares the folder and has a Python of its own."""
    kernel = _kernel()
    names = set(kernel.user_ns) - set(kernel.user_ns_hidden)
    _set_aside.append({name: kernel.user_ns[name] for name in names})
    restart_python()


def end_agent() -> None:
    """Brings back what begin_agent set aside."""
    variables = _set_aside.pop()
    restart_python()
    _kernel().user_ns.update(variables)


def until_error(code: str, error_name: str) -> None:
    """Runs code that got part of the way in the conversation, and then raised that error."""
    kernel, outcome = _kernel(), "no error"
    try:
        exec(kernel.transform_cell(code), kernel.user_ns)
    except (Exception, SystemExit) as error:
        if type(error).__name__ == error_name.rpartition(".")[2]:
            print(f"Stopped at the same {error_name} as in the conversation.")
            return
        outcome = repr(error)
    print(f"The conversation got {error_name} here, and this run {outcome}.", file=sys.stderr)


def _check_libraries(requirements: Path) -> None:
    def is_installed(name: str) -> bool:
        return any(metadata.distributions(name=name))

    pinned = re.findall(r"^([\w.-]+)==", requirements.read_text(), re.MULTILINE)
    if missing := [name for name in pinned if not is_installed(name)]:
        advice = f'Run %pip install -r "{requirements}", restart the kernel, and run all cells.'
        if {"pandas", "matplotlib"} & set(missing):
            raise ModuleNotFoundError(f"The notebook's libraries are not installed. {advice}")
        print(f"A step may need {', '.join(missing)}. If so: {advice}", file=sys.stderr)


def _kernel() -> Any:
    return importlib.import_module("IPython").get_ipython()


def _adapt_kernel() -> None:
    kernel = _kernel()
    kernel.input_transformers_cleanup.append(_translate)
    shell.allow_exit(kernel)
    kernel.events.register("post_run_cell", _show_figures)
    kernel.events.register("pre_run_cell", lambda _cell: os.chdir(here().enter()))
    sys.argv[:] = ["cell"]
    # The sandbox's backend stays, since with it savefig() after show() saves the chart.
    kernel.enable_matplotlib = lambda gui=None: (gui, figures.BACKEND)
    kernel.system = _shell_escape
    vars(asyncio)["run"] = _in_a_thread(_asyncio_run)  # Jupyter's own loop has this thread
    vars(builtins)["deckhand"] = deckhand  # outlives a cell that clears the variables


def _translate(lines: list[str]) -> list[str]:
    return [here().translate(line) for line in lines]


def _show_figures(result: Any) -> None:
    display = importlib.import_module("IPython.display")
    figures.finish_cell(result is not None and result.success)
    for figure in figures.take_report():
        pictures = [figure["shown"], *reversed(figure["saved"])]
        if found := [name for name in pictures if name.endswith(".png") and os.path.isfile(name)]:
            display.display(display.Image(filename=found[0]))


def _shell_escape(command: str) -> None:
    kernel = _kernel()
    kernel.user_ns["_exit_code"] = programs.shell_escape(kernel.var_expand(command, depth=1))


def _in_a_thread(function: Callable[..., object]) -> Callable[..., object]:
    def call(*arguments: object, **options: object) -> object:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(function, *arguments, **options).result()

    return call
