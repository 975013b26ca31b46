"""What the exports share: which frames go out, under which names, into a folder of their own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from core.project.contents import StoredFrame
from core.project.outputs import check_output
from core.project.project import Project
from core.system.disk import keep_reserve
from core.system.drafts import clear_drafts, drafting, is_draft
from core.system.errors import UserError
from core.system.wording import counted


@dataclass(frozen=True)
class Exported:
    folder: Path
    frames: int
    samples: int
    skipped: list[str]
    caution: str = ""

    def summary(self) -> str:
        text = (
            f"Wrote {counted(self.samples, 'sample')} in {counted(self.frames, 'frame')} "
            f"to {self.folder}."
        )
        if self.skipped:
            text += f" Skipped {counted(len(self.skipped), 'frame')}, such as: {self.skipped[0]}"
        return f"{text} {self.caution}".strip()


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


def copy_image(frame: StoredFrame, source: Path, scratch: Path, subfolder: str) -> str:
    """Into the scratch folder of `new_folder`. Returns its name there."""
    keep_reserve(scratch.parent, source.stat().st_size)
    name = f"{subfolder}/{stem(frame)}{source.suffix}"
    (scratch / subfolder).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, scratch / name)
    return name


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder whose contents appear at `path` only if the block succeeds."""
    _refuse_contents(path)
    clear_drafts(path)  # first, since a killed export may be what fills the disk
    check_output(path)
    if any(map(is_draft, path.glob(".*"))):
        raise UserError(f"Another export is being written to {path}. Choose a new name.")
    with drafting(path) as scratch:
        yield scratch
        keep_reserve(path)
        _refuse_contents(path)
        # Folders first: the file that lists the images appears once they are all there.
        for entry in sorted(scratch.iterdir(), key=Path.is_file):
            entry.rename(path / entry.name)


def _refuse_contents(path: Path) -> None:
    """Hidden files, such as a file manager leaves, are in nobody's way."""
    if path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise UserError(f"{path} already exists and is not an empty folder. Choose a new name.")
