"""YOLO: data.yaml, and images/, labels/ and depth/, each split into train/ and val/."""

from collections import Counter
from pathlib import Path

from core.frame import Box
from core.project.contents import StoredFrame
from core.project.project import Project
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from training.datasets.holdout import HELD_OUT, hold_out
from training.exports.frames import (
    Exported,
    class_names,
    copy_image,
    labelled_frames,
    missing_file,
    new_folder,
    stem,
)

NO_VALIDATION = "No frame can be spared for validation, so `val` names the training images."


def export_yolo(project: Project, folder: Path, progress: Progress = quietly) -> Exported:
    frames, skipped = [], []
    for frame in labelled_frames(project):
        if problem := missing_file(frame):
            skipped.append(problem)
        elif frame.files.color is None:
            skipped.append(f"{frame.files.depth} has no colour image.")
        else:
            frames.append(frame)
    if not frames:
        raise UserError(f"No frame can be exported for YOLO. {skipped[0]}")
    names = class_names(frames)
    numbers = {class_id: number for number, class_id in enumerate(names)}
    held_out = _held_out(frames) or _last_spare(frames)
    with new_folder(folder) as scratch:
        for done, frame in enumerate(frames):
            progress("Writing YOLO", done, len(frames))
            _write_frame(frame, numbers, scratch, "val" if frame.id in held_out else "train")
        text = _description(list(names.values()), "val" if held_out else "train")
        (scratch / "data.yaml").write_text(text, encoding="utf-8")
    samples = sum(len(frame.boxes) for frame in frames)
    return Exported(folder, len(frames), samples, skipped, "" if held_out else NO_VALIDATION)


def _held_out(frames: list[StoredFrame]) -> set[int]:
    """The frames whose every box is one that training would validate on."""
    boxes = [box for frame in frames for box in frame.boxes]
    split = hold_out([box.sample for box in boxes])
    return {boxes[row].frame_id for row in split.validation} - {
        boxes[row].frame_id for row in split.train
    }


def _last_spare(frames: list[StoredFrame]) -> set[int]:
    """The last frames that each class can do without: a score on training images misleads."""
    left = Counter(class_id for frame in frames for class_id in class_names([frame]))
    spare: set[int] = set()
    for frame in reversed(frames):
        classes = list(class_names([frame]))
        if len(spare) < HELD_OUT * len(frames) and all(left[each] > 1 for each in classes):
            left.subtract(classes)
            spare.add(frame.id)
    return spare


def _write_frame(frame: StoredFrame, numbers: dict[int, int], folder: Path, part: str) -> None:
    for kind, source in (("images", frame.files.color), ("depth", frame.files.depth)):
        if source:
            copy_image(frame, source, folder, f"{kind}/{part}")
    labels = folder / "labels" / part / f"{stem(frame)}.txt"
    labels.parent.mkdir(parents=True, exist_ok=True)
    lines = [f"{numbers[b.class_id]} {_fractions(b.box, frame.bounds)}\n" for b in frame.boxes]
    labels.write_text("".join(lines), encoding="ascii")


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
