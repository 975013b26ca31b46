"""What the exports share: which frames go out, under which names, into a folder of their own."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from core.errors import UserError
from core.project.project import Project
from core.project.records import StoredFrame
from core.wording import counted


@dataclass(frozen=True)
class Exported:
    folder: Path
    frames: int
    samples: int
    skipped: list[str]

    def summary(self) -> str:
        text = (
            f"Wrote {counted(self.samples, 'sample')} in {counted(self.frames, 'frame')} "
            f"to {self.folder}."
        )
        if self.skipped:
            text += f" Skipped {counted(len(self.skipped), 'frame')}, such as: {self.skipped[0]}"
        return text


def labelled_frames(project: Project) -> list[StoredFrame]:
    """A frame with no box may well show an object that was lost, so it is no negative example."""
    frames = [f for session in project.sessions() for f in project.frames(session.id) if f.boxes]
    if not frames:
        raise UserError(f"{project.folder} has no samples to export. Teach or import some first.")
    return frames


def class_names(frames: list[StoredFrame]) -> dict[int, str]:
    """By permanent id, oldest first, so that a new class never renumbers the others."""
    return dict(sorted({b.class_id: b.sample.label for f in frames for b in f.boxes}.items()))


def stem(frame: StoredFrame) -> str:
    return f"{frame.boxes[0].session_id:04d}_{frame.files.index:06d}"


def missing_file(frame: StoredFrame) -> str | None:
    paths = filter(None, (frame.files.color, frame.files.depth))
    return next((f"{path} is missing." for path in paths if not path.is_file()), None)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder whose contents appear at `path` only if the block succeeds."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UserError(f"{path} already exists and is not an empty folder. Choose a new name.")
    scratch = path / f".{uuid.uuid4().hex}"
    scratch.mkdir(parents=True)
    try:
        yield scratch
        # Folders first: the file that lists the images appears once they are all there.
        for entry in sorted(scratch.iterdir(), key=Path.is_file):
            entry.rename(path / entry.name)
    finally:
        shutil.rmtree(scratch)
