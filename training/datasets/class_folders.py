"""A folder per class of colour and depth pairs, each picture showing one object.

A class's folder holds the pairs itself, or one folder of them for each object or recording.
"""

from pathlib import Path

from core.cameras.camera import Calibration
from core.cameras.folders.calibrating import NoDepth
from core.cameras.folders.layouts import list_frames
from core.cameras.folders.names import is_part_of_frames
from core.cameras.folders.pairing import pair_files
from core.system.errors import UserError
from training.datasets.dataset import Listing

_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}


def list_samples(root: Path, folders: list[Path], calibration: Calibration) -> Listing:
    _refuse_splits(root, folders)
    listing = Listing("a folder per class")
    for folder in folders:
        parts = folder.relative_to(root).parts
        if not 1 <= len(parts) <= 2:
            continue
        pairing = pair_files(folder)
        if any(map(is_part_of_frames, parts)) and not pairing.whole_frames:
            continue
        listing.skipped += pairing.skipped
        if not pairing.pairs:
            continue
        try:
            found = list_frames(folder, calibration, root=root, may_be_crops=True)
        except NoDepth as error:
            listing.skipped.append(str(error))
            continue
        listing.calibrations.append(found.calibrated)
        for files in found.frames:
            listing.add(parts[0], "/".join(parts), files)
    if not listing.samples and not listing.skipped:
        raise _no_labels(root)
    return listing


def _refuse_splits(root: Path, folders: list[Path]) -> None:
    """They would be taken for classes. One such name alone may well be a class: a toy train."""
    splits = [each for each in folders if each.parent == root and each.name.lower() in _SPLITS]
    if len(splits) > 1:
        names = " and ".join(split.name for split in splits)
        raise UserError(
            f"{root} is split into {names}, which are not classes. Choose one, such as {splits[0]}."
        )


def _no_labels(root: Path) -> UserError:
    if pair_files(root).pairs:
        return UserError(
            f"{root} holds frames but no labels. A Washington scene needs {root.name}.mat beside "
            "its folder. For a folder per class, choose the folder above. To label a recording, "
            "open it as a camera and teach or record from it."
        )
    return UserError(
        f"{root} holds no labelled frames. Choose a COCO, YOLO, Pascal VOC, BOP or Washington "
        "dataset, or a folder that has a folder of colour and depth pairs per class."
    )
