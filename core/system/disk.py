"""The room that every writer leaves on a disk, so that things can still be edited and deleted."""

import shutil
from pathlib import Path

from core.system.drafts import is_draft
from core.system.errors import UserError

RESERVE_BYTES = 32 << 20
SMALL_BYTES = 64 << 10  # notes and flags up to this size are what the reserve is kept for


class DiskFull(UserError):
    """Writing would eat into the reserve. A cache catches this and carries on without."""


def keep_reserve(path: Path, needed: int = 0) -> int:
    """Refuse to add `needed` bytes at `path`, which need not exist, unless the reserve would stay.

    Returns the bytes that are free now.
    """
    path = path.absolute()
    free = shutil.disk_usage(next(p for p in (path, *path.parents) if p.is_dir())).free
    if free - needed < RESERVE_BYTES:
        path = next((p.parent for p in reversed(path.parents) if is_draft(p)), path)  # they vanish
        raise DiskFull(
            f"The disk that holds {path} is full. Free some space, or empty the project's trash."
        )
    return free
