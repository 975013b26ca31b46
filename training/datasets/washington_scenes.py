"""The Washington RGB-D Scenes layout: a folder of frames, and its boxes in a .mat beside it."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from core.cameras.camera import Calibration
from core.cameras.folders.layouts import list_frames
from core.frame import Box
from core.system.errors import UserError
from training.datasets.dataset import Listing
from training.datasets.mat_file import read_variable

_FRAME_NUMBER = re.compile(r".*_(\d{1,9})_depth", re.IGNORECASE)


class Scene(NamedTuple):
    folder: Path
    labels: Path


def find_scene(path: Path) -> Scene | None:
    """`path` is a scene's folder of frames, or its .mat file."""
    if path.suffix.lower() == ".mat" and path.is_file():
        return Scene(path.with_suffix(""), path)
    beside = (path.parent / f"{path.name}{suffix}" for suffix in (".mat", ".MAT"))
    return next((Scene(path, labels) for labels in beside if labels.is_file()), None)


def unlabelled(tree: dict[Path, list[str]], scenes: list[Scene]) -> list[str]:
    """A sentence for each folder that holds a scene's frames, but is none of `scenes`."""
    labelled = {scene.folder for scene in scenes}
    return [
        f"{folder} has no {folder.name}.mat beside it."
        for folder, names in tree.items()
        if folder not in labelled and any(_FRAME_NUMBER.match(name) for name in names)
    ]


def list_samples(root: Path, scenes: list[Scene], calibration: Calibration) -> Listing:
    listing = Listing("Washington Scenes")
    for scene in scenes:
        labels = read_scene_labels(scene.labels)
        found = list_frames(scene.folder, calibration, root=root)
        listing.calibrations.append(found.calibrated)
        listing.skipped += found.skipped
        for files in found.frames:
            number = _frame_number(files.depth)
            if not 1 <= number <= len(labels):
                listing.skipped.append(f"{scene.labels} has no entry for {files.depth.name}.")
                continue
            for label, box in labels[number - 1]:
                listing.add(label, scene.folder.name, files, box)
    return listing


def read_scene_labels(path: Path) -> list[list[tuple[str, Box]]]:
    """The labelled boxes of each frame."""
    cells = read_variable(path, "bboxes")
    try:
        return [[_labelled(entry) for entry in cell] for cell in cells]
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise UserError(
            f"{path}: bboxes should have a cell for each frame, and in it boxes with category, "
            "top, bottom, left and right."
        ) from error


def _labelled(entry: dict[str, Any]) -> tuple[str, Box]:
    """The file counts from 1, and includes the last row and column."""
    (left,), (top,), (right,), (bottom,) = (map(round, entry[side]) for side in Box._fields)
    return "".join(entry["category"]), Box(left - 1, top - 1, right, bottom)


def _frame_number(depth: Path) -> int:
    if match := _FRAME_NUMBER.fullmatch(depth.stem):
        return int(match[1])
    raise UserError(f"{depth} is not named as a scene's frames are, such as table_1_7_depth.png.")
