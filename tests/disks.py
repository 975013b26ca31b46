"""A disk with little room, without filling a real one."""

import shutil

from core.disk import RESERVE_BYTES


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
