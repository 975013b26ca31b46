"""The Washington RGB-D Object layout: crops named class_instance_video_frame, in any folders."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from core import images
from core.cameras.camera import Calibration
from core.cameras.folders.calibrating import Calibrated, calibrate, probe
from core.cameras.folders.calibration_files import stored_claims
from core.cameras.folders.pairing import Pair
from core.cameras.folders.public_datasets import NOMINAL_RATE, recognise_crops
from core.frame import Intrinsics
from core.samples import FrameFiles
from core.system.errors import UserError
from core.system.files import read_text
from core.system.progress import Progress
from training.datasets.dataset import Listing

MAX_LOCATION_BYTES = 4 << 10

_IMAGE = "|".join(map(re.escape, {*images.COLOR_SUFFIXES, *images.DEPTH_SUFFIXES}))
_NAME = re.compile(
    rf"(.+)_(\d{{1,6}})_(\d{{1,6}})_(\d{{1,6}})_(?:(crop|depthcrop|maskcrop)(?:{_IMAGE})|loc\.txt)",
    re.IGNORECASE,
)
_WHOLE = r"\+?(\d{1,4})(?:\.0*)?"
_SEPARATOR = r"""[\s,;|"']"""
_CORNER = re.compile(rf"{_SEPARATOR}*{_WHOLE}{_SEPARATOR}+{_WHOLE}{_SEPARATOR}*")


class Crop(NamedTuple):
    label: str
    instance: int
    video: int
    frame: int


Crops = dict[Crop, dict[str, Path]]  # each crop's files, by the last word of their names


def find_crops(tree: dict[Path, list[str]]) -> Crops:
    crops: Crops = defaultdict(dict)
    for folder, names in tree.items():
        for name in names:
            if match := _NAME.fullmatch(name):
                crop = Crop(match[1], int(match[2]), int(match[3]), int(match[4]))
                crops[crop][(match[5] or "loc").lower()] = folder / name
    return crops


def list_samples(root: Path, crops: Crops, given: Calibration, progress: Progress) -> Listing:
    has_color = any("crop" in parts for parts in crops.values())
    listing = Listing("Washington Object" if has_color else "Washington Object, depth only")
    # Without colour, since crops are too small to tell whether they are aligned.
    depths = [
        Pair(None, each["depthcrop"]) for _, each in sorted(crops.items()) if "depthcrop" in each
    ]
    if not depths:
        raise UserError(f"{root} has no depth crop, such as apple_1_1_1_depthcrop.png.")
    probes = probe(depths)
    claims = stored_claims(root, root) + recognise_crops({crop.label for crop in crops}, probes)
    calibrated = calibrate(root, probes, given, claims, may_be_crops=True)
    listing.calibrations.append(calibrated)
    for done, (crop, parts) in enumerate(sorted(crops.items())):
        progress("Listing the crops", done, len(crops))
        try:
            files = _files(crop, parts, has_color, calibrated)
        except UserError as error:
            listing.skipped.append(str(error))
        else:
            group = f"{crop.label}_{crop.instance}"
            listing.add(crop.label, group, files, mask=parts.get("maskcrop"))
    return listing


def _files(crop: Crop, parts: dict[str, Path], has_color: bool, whole: Calibrated) -> FrameFiles:
    if "depthcrop" not in parts:
        raise UserError(f"{parts.get('crop') or min(parts.values())} has no depth crop.")
    depth = parts["depthcrop"]
    if has_color and "crop" not in parts:
        raise UserError(f"{depth} has no colour crop.")
    camera = whole.intrinsics
    lens = camera.shifted(*read_corner(parts["loc"])) if "loc" in parts else _centred(camera, depth)
    files = whole.files(Pair(parts.get("crop"), depth), crop.frame / NOMINAL_RATE, crop.frame)
    return replace(files, intrinsics=lens)


def read_corner(path: Path) -> tuple[int, int]:
    """The crop's left and top in the whole frame, from 0. The file counts from 1."""
    lines = read_text(path, MAX_LOCATION_BYTES).splitlines()
    corners = [match for line in lines if (match := _CORNER.fullmatch(line))]
    if len(corners) != 1:
        raise UserError(f"{path} should hold one line with the crop's corner, such as 284,239.")
    return int(corners[0][1]) - 1, int(corners[0][2]) - 1


def _centred(camera: Intrinsics, depth: Path) -> Intrinsics:
    """For a crop whose place is not noted: the dataset's turntable is in the middle of the view."""
    height, width = images.read_raw_depth(depth).shape
    return camera.centred(width, height)
