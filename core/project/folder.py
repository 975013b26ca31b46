"""Where a project keeps its pictures. Every path is made of numbers, never of stored text."""

import os
import time
from contextlib import suppress
from pathlib import Path

from core.samples import FrameFiles
from core.system.drafts import clear_drafts
from core.system.errors import UserError
from core.system.files import is_inside

SESSIONS = "sessions"
STORED_COLOR_SUFFIXES = (".jpg", ".png")
ABANDONED_S = 600  # far longer than writing one picture takes


class SessionFolder:
    """Laid out as a folder of frames, so that it replays as a camera."""

    def __init__(self, project_folder: Path, session_id: int) -> None:
        self.path = project_folder / SESSIONS / f"{session_id:04d}"
        self._color = self.path / "color"
        self._depth = self.path / "depth"

    def color(self, number: int, suffix: str) -> Path:
        if suffix not in STORED_COLOR_SUFFIXES:
            raise ValueError(f"{suffix!r} is not a suffix of colour images")
        return self._color / f"{number:06d}{suffix}"

    def depth(self, number: int) -> Path:
        return self._depth / f"{number:06d}.png"

    def create(self, *, with_color: bool) -> None:
        """Never the project's own folder: if that has vanished, a stand-in must not appear."""
        for folder in (self.path.parent, self.path, self._depth):
            folder.mkdir(exist_ok=True)
        if with_color:
            self._color.mkdir(exist_ok=True)

    def refuse_links(self) -> None:
        for path in (self.path.parent, self.path):
            if path.is_symlink():
                raise _link_error(path)
        for folder in (self.path, self._color, self._depth):
            if folder.is_dir():
                refuse_links(folder)


def clear_unfinished(project_folder: Path) -> None:
    """Delete the drafts and the hidden, half-written pictures that killed writers have left."""
    clear_drafts(project_folder / SESSIONS)
    for path in project_folder.glob(f"{SESSIONS}/*/*/.{'[0-9]' * 6}.???"):
        with suppress(OSError):
            is_abandoned = time.time() - path.stat().st_mtime > ABANDONED_S
            if is_abandoned and is_inside(path, project_folder):
                path.unlink()


def refuse_links(folder: Path) -> None:
    """A link in someone else's project could lead to any file on this machine."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                raise _link_error(Path(entry))


def refuse_escape(project_folder: Path, files: FrameFiles) -> None:
    """The same check for one frame, which is quicker than that of its whole session."""
    for path in filter(None, (files.color, files.depth)):
        if not is_inside(path, project_folder):
            raise _link_error(path)


def _link_error(path: Path) -> UserError:
    return UserError(
        f"{path} is a link, and a project may not reach outside its folder. "
        "Put the real file or folder in its place."
    )
