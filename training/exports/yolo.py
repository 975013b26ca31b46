"""YOLO: data.yaml, and images/, labels/ and depth/, each split into train/ and val/."""

from collections import Counter
from pathlib import Path

from core.frame import Box
from core.project.project import Project
from core.system.progress import Progress, quietly
from training.datasets.holdout import HELD_OUT, hold_out
from training.datasets.label_files.yolo import FRAMES_FILE, FrameNotes, FramesFile
from training.exports.folder import new_folder
from training.exports.frames import Exported, ExportedFrame, Partial, require_samples, select_frames

DESCRIPTION_FILE = "data.yaml"
NO_VALIDATION = "No frame can be spared for validation, so `val` names the training images."


def export_yolo(
    project: Project,
    folder: Path,
    progress: Progress = quietly,
    partial: Partial = "complete",
    device: str = "auto",
) -> Exported:
    require_samples(project)
    with new_folder(folder, DESCRIPTION_FILE) as scratch:
        selection = select_frames(project, partial, device, progress, need_color=True)
        frames, names = selection.frames, selection.class_names()
        numbers = {class_id: number for number, class_id in enumerate(names)}
        held_out = _held_out(frames) or _last_spare(frames)
        notes = {}
        for done, frame in enumerate(frames):
            progress("Writing YOLO", done, len(frames))
            part = "val" if frame.stored.id in held_out else "train"
            notes[frame.stem] = _write_frame(frame, numbers, scratch, part)
        text = FramesFile(frames=notes).model_dump_json(exclude_none=True)
        (scratch / FRAMES_FILE).write_text(text, encoding="utf-8")
        text = _description(list(names.values()), "val" if held_out else "train")
        (scratch / DESCRIPTION_FILE).write_text(text, encoding="utf-8")
    if not held_out:
        selection.notes.append(NO_VALIDATION)
    return selection.written(folder)


def _held_out(frames: list[ExportedFrame]) -> set[int]:
    """The frames whose every stored box is one that training would validate on."""
    boxes = [box for frame in frames for box in frame.stored.boxes]
    split = hold_out([box.sample for box in boxes])
    return {boxes[row].frame_id for row in split.validation} - {
        boxes[row].frame_id for row in split.train
    }


def _last_spare(frames: list[ExportedFrame]) -> set[int]:
    """The last frames that each class can do without: a score on training images misleads."""
    classes = {frame.stored.id: {box.class_id for box in frame.stored.boxes} for frame in frames}
    left = Counter(class_id for own in classes.values() for class_id in own)
    spare: set[int] = set()
    for frame_id, own in reversed(classes.items()):
        if len(spare) < HELD_OUT * len(frames) and all(left[each] > 1 for each in own):
            left.subtract(own)
            spare.add(frame_id)
    return spare


def _write_frame(
    frame: ExportedFrame, numbers: dict[int, int], folder: Path, part: str
) -> FrameNotes:
    files, bounds = frame.stored.files, frame.stored.bounds
    for kind, source in (("images", files.color), ("depth", files.depth)):
        if source:
            frame.copy_image(source, folder, f"{kind}/{part}")
    labels = folder / "labels" / part / f"{frame.stem}.txt"
    labels.parent.mkdir(parents=True, exist_ok=True)
    rows = [f"{numbers[box.class_id]} {_fractions(box.box, bounds)}" for box in frame.boxes]
    labels.write_text("".join(f"{row}\n" for row in rows), encoding="ascii")
    marked = [row for row, box in zip(rows, frame.boxes, strict=True) if box.sample.model_labelled]
    return FrameNotes(**dict(frame.capture()), model_labelled=marked)


def _fractions(box: Box, bounds: Box) -> str:
    x, y = box.centre[0] / bounds.width, box.centre[1] / bounds.height
    return f"{x:.6f} {y:.6f} {box.width / bounds.width:.6f} {box.height / bounds.height:.6f}"


def _description(names: list[str], validation: str) -> str:
    lines = ["train: images/train", f"val: images/{validation}", "names:"]
    lines += [f"  {n}: {_quoted(name)}" for n, name in enumerate(names)]
    return "\n".join(lines) + "\n"


def _quoted(name: str) -> str:
    """Quotes keep "no" and "1.0" text. YAML forbids some unprintable characters unless escaped."""
    plain = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08X}" for c in name)
    return f'"{"".join(plain)}"'
