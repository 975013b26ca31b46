"""The per-user cache of compiled networks, and clearing it."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from core.system.drafts import clear_drafts
from core.system.folders import cache_folder

UNUSED_FOR_S = 30 * 86400  # no project knows what the others need, so disuse has to tell


def folder_for(digest: str, variant: str) -> Path:
    return cache_folder() / "compiled" / f"{digest[:16]}-{variant}"


def note_use(folder: Path) -> None:
    with suppress(OSError):  # the cache may be read-only
        os.utime(folder)


def prune(dropped_weights: Iterable[str] = ()) -> None:
    """An engine holds its networks in memory, and compiles any that it misses when it starts."""
    oldest = time.time() - UNUSED_FOR_S
    dropped = tuple(folder_for(digest, "").name for digest in dropped_weights)
    for folder in cache_folder().glob("compiled/*"):
        with suppress(OSError):
            if folder.name.startswith(dropped) or folder.stat().st_mtime < oldest:
                shutil.rmtree(folder)
            else:
                clear_drafts(folder, ".blob")
    clear_drafts(cache_folder() / "streams", ".safetensors")
    clear_drafts(cache_folder() / "downloads", ".pth")
