"""An export's own folder, whose contents appear only once they are whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.project.outputs import check_output
from core.system.disk import keep_reserve
from core.system.drafts import clear_drafts, drafting, is_draft
from core.system.errors import UserError
from training.datasets.label_files.yolo import FRAMES_FILE

_UNFINISHED = ".fusionsight-unfinished"


@contextmanager
def new_folder(path: Path, index_name: str) -> Iterator[Path]:
    """Yield a scratch folder whose contents are moved to `path` if the block succeeds.

    The file that lists the rest moves first, under a hidden name, and gets its own name last. So
    the hidden name marks a move that was cut short, which the next export clears away.
    """
    clear_drafts(path)  # first, since a killed export may be what fills the disk
    if any(map(is_draft, path.glob(".*"))):
        raise UserError(f"Another export is being written to {path}. Choose a new name.")
    _clear_unfinished(path)
    _refuse_contents(path)
    check_output(path)
    with drafting(path) as scratch:
        yield scratch
        keep_reserve(path)
        _refuse_contents(path)
        os.utime(scratch / index_name)
        (scratch / index_name).rename(path / _UNFINISHED)
        for entry in list(scratch.iterdir()):
            entry.rename(path / entry.name)
        (path / _UNFINISHED).rename(path / index_name)


def _clear_unfinished(path: Path) -> None:
    """Not if anything has been put there since, which would be the user's."""
    if not (mark := path / _UNFINISHED).is_file() or not set(_visible(path)) <= _parts(path):
        return
    inner = (each for entry in _visible(path) for each in entry.rglob("*"))
    files = [each for each in (*_visible(path), *inner) if not each.is_dir() or each.is_symlink()]
    if any(each.is_symlink() or each.stat().st_mtime > mark.stat().st_mtime for each in files):
        return
    for entry in _visible(path):
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    mark.unlink()


def _parts(path: Path) -> set[Path]:
    return {path / name for name in ("images", "depth", "labels", "annotations", FRAMES_FILE)}


def _refuse_contents(path: Path) -> None:
    if path.exists() and (not path.is_dir() or _visible(path)):
        raise UserError(f"{path} already exists and is not an empty folder. Choose a new name.")


def _visible(path: Path) -> list[Path]:
    """Hidden files, such as a file manager leaves, are in nobody's way."""
    return list(path.glob("[!.]*"))
