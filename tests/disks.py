"""What goes wrong on a disk: little room, and writers that never finish."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

from core.system.disk import RESERVE_BYTES
from core.system.processes import child_environment

HALF_WRITTEN = """
import pathlib, sys
from core.system.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as scratch:
    scratch.write_text("slow")
    print(flush=True)
    sys.stdin.read()
"""


@contextmanager
def writing(path):
    """Another process, in the middle of writing this file."""
    command = [sys.executable, "-c", HALF_WRITTEN, path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=child_environment(), **pipes) as process:
        process.stdout.readline()
        yield process


def kill_while_writing(path):
    with writing(path) as process:
        process.kill()
    assert list(path.parent.glob(".*"))


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def leave_room(monkeypatch, folder, room):
    """From now on, the reserve is reached when `folder` has grown by `room` bytes."""
    real, total = shutil.disk_usage(folder), size_of(folder) + room + RESERVE_BYTES

    def usage(path):
        while True:
            try:
                return real._replace(free=total - size_of(folder))
            except FileNotFoundError:  # another thread has renamed a file
                continue

    monkeypatch.setattr(shutil, "disk_usage", usage)
