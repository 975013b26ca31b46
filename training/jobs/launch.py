"""Starting a job's process so that it yields to the live view and outlives the window."""

import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from core.system.processes import child_environment, lower_priority, module_command
from training.jobs.folder import JobFolder, Owner, write_record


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


def _await_command_line(process: subprocess.Popen[bytes]) -> None:
    """For a moment a new process has none, and would be taken for dead."""
    with suppress(psutil.Error):
        while process.returncode is None and not psutil.Process(process.pid).cmdline():
            time.sleep(0.002)
