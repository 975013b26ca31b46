"""The Washington RGB-D Scenes layout: a folder of frames, and its boxes in a .mat beside it."""

import re
from pathlib import Path
from typing import NamedTuple

from core.cameras.camera import Calibration
from core.cameras.layouts import list_frames
from core.errors import UserError
from training.datasets.dataset import Listing
from training.datasets.scene_labels import read_scene_labels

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


def list_samples(scenes: list[Scene], calibration: Calibration) -> Listing:
    listing = Listing("Washington Scenes")
    for scene in scenes:
        labels = read_scene_labels(scene.labels)
        found = list_frames(scene.folder, calibration)
        listing.skipped += found.skipped
        for files in found.frames:
            number = _frame_number(files.depth)
            if not 1 <= number <= len(labels):
                listing.skipped.append(f"{scene.labels} has no entry for {files.depth.name}.")
                continue
            for label, box in labels[number - 1]:
                listing.add(label, scene.folder.name, files, box)
    return listing


def _frame_number(depth: Path) -> int:
    if match := _FRAME_NUMBER.fullmatch(depth.stem):
        return int(match[1])
    raise UserError(f"{depth} is not named as a scene's frames are, such as table_1_7_depth.png.")
