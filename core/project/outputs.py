"""Checks of a path that the user names for output, to be made before the slow part."""

from pathlib import Path

from core.project.database import DATABASE_FILE
from core.project.folder import SESSIONS
from core.system.disk import keep_reserve
from core.system.drafts import clear_drafts
from core.system.errors import UserError

_OWN_FOLDERS = (SESSIONS, "models", "noise", "jobs", "cache")


def check_output(path: Path) -> None:
    """Refuse a place among any project's own files, and a full disk."""
    real = path.resolve()
    for part in (real, *real.parents):
        name = part.name.lower()
        is_own = name in _OWN_FOLDERS or name.startswith(DATABASE_FILE)
        if is_own and (part.parent / DATABASE_FILE).is_file():
            raise UserError(
                f"{path} is among the files of the project {part.parent}. Choose another place."
            )
    keep_reserve(path)


def check_new_file(path: Path) -> None:
    clear_drafts(path.parent, path.suffix)  # they may be what fills the disk
    check_output(path)
    if path.exists() or path.is_symlink():
        raise UserError(f"{path} already exists. Choose a new name.")
