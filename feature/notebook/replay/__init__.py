"""Stands in for Deckhand's sandbox and tools when an exported notebook is rerun."""

from .files import edit_file, upload, write_file
from .programs import background, kill, shell, stop_programs, type_into, wait
from .session import begin_agent, end_agent, restart_python, start, until_error

__all__ = [
    "background",
    "begin_agent",
    "edit_file",
    "end_agent",
    "kill",
    "restart_python",
    "shell",
    "start",
    "stop_programs",
    "type_into",
    "until_error",
    "upload",
    "wait",
    "write_file",
]
