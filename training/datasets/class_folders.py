"""A folder per class of colour and depth pairs, each picture showing one object.

A class's folder holds the pairs itself, or one folder of them for each object or recording.
"""

from pathlib import Path

from core.cameras.camera import Calibration, CameraError
from core.cameras.layouts import list_frames
from core.cameras.pairing import pair_files
from core.cameras.sidecars import read_camera_file
from core.errors import UserError
from training.datasets.dataset import Listing

_PARTS_OF_A_RECORDING = {"color", "colour", "rgb", "depth"}
_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}


def list_samples(root: Path, folders: list[Path], calibration: Calibration) -> Listing:
    _refuse_splits(root, folders)
    listing = Listing("a folder per class")
    for folder in folders:
        parts = folder.relative_to(root).parts
        if not 1 <= len(parts) <= 2 or _PARTS_OF_A_RECORDING & {part.lower() for part in parts}:
            continue
        pairing = pair_files(folder)
        listing.skipped += pairing.skipped
        if not pairing.pairs:
            continue
        try:
            frames = list_frames(
                folder, _inherited(calibration, folder, root), may_be_crops=True
            ).frames
        except CameraError as error:
            listing.skipped.append(str(error))
            continue
        for files in frames:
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


def _inherited(given: Calibration, folder: Path, root: Path) -> Calibration:
    """The user's word comes first, then the nearest camera.json up to the dataset's own folder."""
    scale, intrinsics = given.depth_scale, given.intrinsics
    own = read_camera_file(folder)
    for parent in folder.relative_to(root).parents:
        stored = read_camera_file(root / parent)
        if own.depth_scale is None:
            scale = scale or stored.depth_scale
        if own.intrinsics is None and stored.intrinsics:
            intrinsics = intrinsics or stored.intrinsics.intrinsics()
    return Calibration(scale, intrinsics)


def _no_labels(root: Path) -> UserError:
    if pair_files(root).pairs:
        return UserError(
            f"{root} holds frames but no labels. A Washington scene needs {root.name}.mat beside "
            "its folder. For a folder per class, choose the folder above. To label a recording, "
            "open it as a camera and teach or record from it."
        )
    return UserError(
        f"{root} holds no labelled frames. Choose a Washington Scenes or Object folder, a COCO "
        "export of FusionSight, or a folder that has a folder of colour and depth pairs per class."
    )
