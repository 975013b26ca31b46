"""Our own modules as child processes, from a checkout or an installation alike."""

import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from core.system.errors import UserError
from core.system.progress import Progress

NICENESS, NICEST = 10, 19
_POLL_S = 0.1
_PACKAGES = Path(__file__).resolve().parents[2]


def module_command(module: str, *arguments: object) -> list[str]:
    """Run it with `child_environment()`. -P keeps a user's own app.py or core/ off the path."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def child_environment() -> dict[str, str]:
    """Our environment, in which a child finds our packages before any of the same names."""
    paths = [str(_PACKAGES), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}


def run_module(
    module: str, *arguments: object, activity: str, progress: Progress, nice: bool = True
) -> str:
    """Wait for heavy work in a process of its own, which takes its memory with it when it ends.

    Returns what it printed. Cancelling kills it; if it fails, its last words are the message.
    A `nice` one yields to the live view.
    """
    with subprocess.Popen(
        module_command(module, *arguments),
        env=child_environment() | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as child:
        output = None
        try:
            if nice:
                lower_priority(child.pid)
            while output is None:
                progress(activity, 0, 0)
                with suppress(subprocess.TimeoutExpired):
                    output = child.communicate(timeout=_POLL_S)
        finally:
            if child.poll() is None:
                end_tree(child.pid)
    printed, complaints = (text.strip() for text in output)
    if child.returncode > 0 and complaints:
        raise UserError(complaints.rpartition("\n")[2].removeprefix("Error: "))
    if child.returncode:  # whatever a killed process said last was not about its end
        raise UserError(f"{activity}: the process {describe_exit(child.returncode)}.")
    return printed


def describe_exit(code: int) -> str:
    return f"crashed ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"


def lower_priority(pid: int) -> None:
    """Call it at once: on Linux each thread has a priority of its own, which new ones inherit."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if sys.platform == "win32":
            process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
            for interpreter in process.children():  # A virtual environment's python.exe starts it.
                interpreter.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            process.nice(min(process.nice() + NICENESS, NICEST))


def end_tree(pid: int) -> None:
    """Kill a process and all that it started, itself last, so that it may be the caller."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in (*root.children(recursive=True), root):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def pip_install(packages: str) -> str:
    """The command that installs into this very environment."""
    return f"{quoted(sys.executable)} -m pip install {packages}"


def quoted(path: str) -> str:
    """For a command that the user is to type."""
    if sys.platform == "win32":  # PowerShell does not run a command that starts with a quote
        return f'"{path}"' if " " in path else path
    return shlex.quote(path)
