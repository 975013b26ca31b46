"""What the exports share: which frames go out, with which labels, under which names."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from core.cameras.folders.sidecars import Lens
from core.project.contents import StoredBox, StoredFrame
from core.project.project import Project
from core.system.disk import keep_reserve
from core.system.errors import UserError
from core.system.progress import Progress
from core.system.wording import counted
from training.datasets.label_files.coco_format import Capture
from training.datasets.stamps import FRAME_DIGITS, Stamp, fingerprint

# What becomes of a frame that shows a taught object without its label.
Partial = Literal["complete", "skip", "keep"]


@dataclass(frozen=True)
class ExportedFrame:
    stored: StoredFrame
    boxes: Sequence[StoredBox]  # its own, then any that complete them
    stem: str

    def capture(self) -> Capture:
        files = self.stored.files
        return Capture(
            depth_scale=files.depth_scale,
            intrinsics=Lens(**vars(files.intrinsics)),
            time=files.time_s,
            session=self.boxes[0].sample.group,
        )

    def copy_image(self, source: Path, scratch: Path, subfolder: str) -> str:
        """Into the scratch folder of `new_folder`. Returns its name there."""
        keep_reserve(scratch.parent, source.stat().st_size)
        name = f"{subfolder}/{self.stem}{source.suffix}"
        (scratch / subfolder).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, scratch / name)
        return name


@dataclass
class Selection:
    frames: list[ExportedFrame] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def class_names(self) -> dict[int, str]:
        """By permanent id, oldest first, so that a new class never renumbers the others."""
        names = {box.class_id: box.sample.label for frame in self.frames for box in frame.boxes}
        return dict(sorted(names.items()))

    def written(self, folder: Path) -> "Exported":
        samples = sum(len(frame.boxes) for frame in self.frames)
        return Exported(folder, len(self.frames), samples, self.skipped, self.notes)


@dataclass(frozen=True)
class Exported:
    folder: Path
    frames: int
    samples: int
    skipped: list[str]
    notes: list[str]

    def summary(self) -> str:
        text = (
            f"Wrote {counted(self.samples, 'sample')} in {counted(self.frames, 'frame')} "
            f"to {self.folder}."
        )
        if self.skipped:
            text += f" Skipped {counted(len(self.skipped), 'frame')}, such as: {self.skipped[0]}"
        return "\n".join([text, *self.notes])


def require_samples(project: Project) -> None:
    if not project.classes():
        raise UserError(f"{project.folder} has no samples to export. Teach or import some first.")


def select_frames(
    project: Project, partial: Partial, device: str, progress: Progress, *, need_color: bool = False
) -> Selection:
    """A frame with no box may well show an object that was lost, so it is no negative example."""
    selection, frames, doubtful = Selection(), [], []
    class_ids = {each.id for each in project.classes()}
    for session in project.sessions():
        usable = []
        for frame in project.frames(session.id):
            if frame.boxes and (problem := _problem(frame, need_color)):
                selection.skipped.append(problem)
            elif frame.boxes:
                usable.append(frame)
        frames += usable
        if session.kind != "imported":  # a dataset is taken to label all that it shows
            doubtful.append([f for f in usable if class_ids - {box.class_id for box in f.boxes}])
    if not frames:
        raise UserError(f"No frame can be exported. {''.join(selection.skipped[:1])}")
    lacking: dict[int, list[StoredBox]] = {}
    if partial != "keep" and any(doubtful):
        from training.exports.completing import unlabelled_objects  # slow to import

        try:
            lacking = unlabelled_objects(project, doubtful, device, progress)
        except UserError as error:
            raise UserError(
                f"Objects without labels cannot be looked for. {error} Or leave them unlabelled, "
                "with --partial keep."
            ) from error
    if partial == "skip" and not (frames := [f for f in frames if f.id not in lacking]):
        raise UserError("Every frame shows a taught object without its label. Have them completed.")
    digests = {each.id: each.digest for each in project.known_frames()}
    for frame in frames:
        boxes = [*frame.boxes, *lacking.get(frame.id, ())]
        stamp = Stamp(
            *(boxes[0].session_id, frame.files.index, digests.get(frame.id, "")[:FRAME_DIGITS]),
            *(fingerprint((b.sample.label, b.box) for b in each) for each in (frame.boxes, boxes)),
        )
        selection.frames.append(ExportedFrame(frame, boxes, str(stamp)))
    if count := sum(map(len, doubtful)):
        selection.notes.append(_what_was_done(partial, count, lacking))
    return selection


def _problem(frame: StoredFrame, need_color: bool) -> str | None:
    if need_color and frame.files.color is None:
        return f"{frame.files.depth} has no colour image."
    paths = filter(None, (frame.files.color, frame.files.depth))
    return next((f"{path} is missing." for path in paths if not path.is_file()), None)


def _what_was_done(partial: Partial, doubtful: int, lacking: dict[int, list[StoredBox]]) -> str:
    if partial == "keep":
        return (
            f"Not completed: {counted(doubtful, 'frame')} may show taught objects without labels, "
            "which a detector would learn as background."
        )
    if not lacking:
        return "The model found no taught object without its label, so nothing was completed."
    frames = counted(len(lacking), "frame")
    if partial == "skip":
        return f"Left out {frames} in which the model found a taught object without its label."
    boxes = counted(sum(map(len, lacking.values())), "box")
    return (
        f"Completed {frames} with {boxes} on taught objects that had no label. "
        "These are marked as model-labelled, and are not in the project."
    )
