"""Hidden folders for unfinished work, which the next writer clears if their process was killed.

Each has a lock file beside it. The system releases a lock when its process ends, however it ends.
"""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX, _LOCK = ".fusionsight-draft-", ".lock"
_DRAFT = re.compile(rf"({re.escape(_PREFIX)}[0-9a-f]{{16}})(?:{re.escape(_LOCK)})?")
# The first release's drafts have no lock: a random UUID, or a temporary folder around "draft".
_UUID = re.compile(r"\.[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}")
_TEMPORARY = re.compile(r"\.[a-z0-9_]{8}")


@contextmanager
def drafting(folder: Path, suffix: str | None = None) -> Iterator[Path]:
    """Yield an empty folder inside `folder`. What is not moved out of it is deleted afterwards."""
    from filelock import FileLock  # slow to import

    folder.mkdir(parents=True, exist_ok=True)
    clear_drafts(folder, suffix)
    draft = folder / f"{_PREFIX}{uuid.uuid4().hex[:16]}"
    with FileLock(lock_of(draft)):
        try:
            draft.mkdir()
            yield draft
        finally:
            remove_with_lock(draft)


def is_draft(path: Path) -> bool:
    """Whether it is a draft or its lock, of a live process or a dead one."""
    return bool(_DRAFT.fullmatch(path.name))


def clear_drafts(folder: Path, suffix: str | None = None) -> None:
    """Delete the drafts of dead processes that lie directly in `folder`, as far as that is allowed.

    The first release's are known only by their look, so just those of files that end in `suffix`
    go, or without one those of folders.
    """
    from filelock import FileLock

    with suppress(OSError):
        for path in list(folder.glob(".*")):
            with suppress(OSError):  # a held lock raises one too
                if found := _DRAFT.fullmatch(path.name):
                    draft = folder / found[1]
                    if not lock_of(draft).is_symlink():
                        with FileLock(lock_of(draft), timeout=0):
                            remove_with_lock(draft)
                elif suffix is not None:
                    if path.suffix == suffix and _UUID.fullmatch(path.stem):
                        path.unlink()
                elif _UUID.fullmatch(path.name) or (
                    _TEMPORARY.fullmatch(path.name) and list(path.iterdir()) == [path / "draft"]
                ):
                    shutil.rmtree(path)


def lock_of(draft: Path) -> Path:
    return draft.with_name(draft.name + _LOCK)


def remove_with_lock(draft: Path) -> None:
    """While holding the lock."""
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(OSError):  # Windows cannot delete a held lock; its release does
        lock_of(draft).unlink()
