"""Waiting for heavy work in a process of its own, which takes its memory with it when it ends."""

import subprocess
from contextlib import suppress

from core.errors import UserError
from core.processes import child_environment, module_command
from core.progress import Progress
from training.jobs.launch import end_tree, lower_priority

POLL_S = 0.1


def run_module(module: str, *arguments: object, activity: str, progress: Progress) -> str:
    """Returns what it printed. Cancelling kills it; if it fails, its last words are the message."""
    with subprocess.Popen(
        module_command(module, *arguments),
        env=child_environment() | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as child:
        lower_priority(child.pid)
        output = None
        try:
            while output is None:
                progress(activity, 0, 0)
                with suppress(subprocess.TimeoutExpired):
                    output = child.communicate(timeout=POLL_S)
        finally:
            if child.poll() is None:
                end_tree(child.pid)
    printed, complaints = (text.strip() for text in output)
    if child.returncode:
        last_words = complaints.rpartition("\n")[2].removeprefix("Error: ")
        raise UserError(last_words or f"{activity} failed with exit code {child.returncode}.")
    return printed
