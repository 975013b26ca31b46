"""Starting a job's process so that it yields to the live view and outlives the window."""

import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from core.processes import child_environment, module_command
from training.jobs.folder import JobFolder, Owner, write_record

NICENESS, NICEST = 10, 19


def launch(folder: JobFolder, arguments: Sequence[str]) -> None:
    """Run the command line `arguments` as the job in `folder`."""
    process = _start_aside([*arguments, "--job", str(folder.path)], folder.log)
    lower_priority(process.pid)
    threading.Thread(target=process.wait, name="job reaper", daemon=True).start()
    _await_command_line(process)
    write_record(folder.owner, Owner(pid=process.pid))


def _start_aside(arguments: Sequence[str], log: Path) -> subprocess.Popen[bytes]:
    """Start a FusionSight command, with its output going to a new file.

    A process group of its own keeps the terminal's Ctrl-C and hang-up from it. A session of its
    own would too, but Linux shares the CPU evenly between sessions, however nice they are.
    """
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    with log.open("xb") as output:
        return subprocess.Popen(
            module_command("app", *arguments),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=child_environment() | {"PYTHONIOENCODING": "utf-8"},
            creationflags=flags,
            process_group=0,  # ignored on Windows
        )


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


def _await_command_line(process: subprocess.Popen[bytes]) -> None:
    """For a moment a new process has none, and would be taken for dead."""
    with suppress(psutil.Error):
        while process.returncode is None and not psutil.Process(process.pid).cmdline():
            time.sleep(0.002)
