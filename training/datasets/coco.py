"""Reading FusionSight's own COCO export."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from pydantic import ValidationError

from core import images
from core.cameras.camera import Calibration
from core.cameras.folders.calibrating import (
    WHOLE_FRAME_PX,
    Claim,
    NoDepth,
    calibrate,
    probe,
    stored_claims,
)
from core.cameras.folders.pairing import Pair
from core.frame import Box
from core.samples import FrameFiles
from core.system.errors import UserError, explain
from core.system.files import is_inside, read_text
from core.system.progress import Progress
from training.datasets.coco_format import ANNOTATIONS_FILE, Annotation, CocoFile, Image, RunLengths
from training.datasets.dataset import Listing

MAX_COCO_BYTES = 256 << 20

_MAX_TIME_S = 1e11  # far beyond any Unix time, and far short of one in milliseconds

_Size = tuple[int, int] | None  # the width and height of whole frames; None for crops


def find_annotations(path: Path) -> Path | None:
    file = path / ANNOTATIONS_FILE if path.is_dir() else path
    return file if file.suffix.lower() == ".json" and file.is_file() else None


def list_samples(path: Path, given: Calibration, progress: Progress) -> Listing:
    content = _parse(path)
    listing = Listing("COCO with depth")
    labels = {category.id: category.name for category in content.categories}
    listed = {image.id: image for image in content.images}
    frames: dict[int, FrameFiles] = {}
    cameras = _by_camera(content)
    for done, ((_, size), pictures) in enumerate(cameras.items()):
        progress("Checking the calibration", done, len(cameras))
        try:
            frames |= _calibrated(path, pictures, size, given, listing)
        except NoDepth as error:
            listing.skipped.append(str(error))
    for done, annotation in enumerate(content.annotations):
        progress("Reading the labels", done, len(content.annotations))
        if annotation.image_id not in listed or annotation.category_id not in labels:
            listing.skipped.append(
                f"{path}: annotation {annotation.id} names an image or category that is not listed."
            )
            continue
        if (files := frames.get(annotation.image_id)) is None:
            continue
        group = listed[annotation.image_id].session or path.parent.name
        mask = _mask(annotation)
        listing.add(labels[annotation.category_id], group, files, annotation.box(), mask)
    listing.samples.sort(key=lambda sample: sample.files.index)
    return listing


def _parse(path: Path) -> CocoFile:
    try:
        content = CocoFile.model_validate_json(read_text(path, MAX_COCO_BYTES))
    except ValidationError as error:
        raise UserError(
            f"{path} is not a COCO file with depth, as `export coco` writes: {explain(error)}."
        ) from error
    for kind, entries in (("categories", content.categories), ("images", content.images)):
        for repeated, count in Counter(entry.id for entry in entries).most_common(1):
            if count > 1:
                raise UserError(f"{path} gives the id {repeated} to {count} {kind}.")
    if late := next((image for image in content.images if abs(image.time) > _MAX_TIME_S), None):
        raise UserError(f"{path}: the time of image {late.id}, {late.time:g}, is not in seconds.")
    return content


def _by_camera(content: CocoFile) -> dict[tuple[object, _Size], dict[int, Image]]:
    """The labelled images, under their places in the file, by what they say of their camera."""
    boxes = {annotation.image_id: annotation.box() for annotation in content.annotations}
    cameras: dict[tuple[object, _Size], dict[int, Image]] = defaultdict(dict)
    for index, image in enumerate(content.images):
        lens, size = image.intrinsics, (image.width, image.height)
        if image.id not in boxes:
            continue
        if boxes[image.id] == Box(0, 0, *size) or max(size) < WHOLE_FRAME_PX:
            cameras[(image.depth_scale, lens.fx, lens.fy), None][index] = image
        else:
            cameras[(image.depth_scale, lens), size][index] = image
    return cameras


def _calibrated(
    path: Path, pictures: dict[int, Image], size: _Size, given: Calibration, listing: Listing
) -> dict[int, FrameFiles]:
    """The files of one camera's images, by their ids."""
    pairs = [_pair(path, image) for image in pictures.values()]
    probes, first = probe(pairs), next(iter(pictures.values()))
    if size and all(raw.shape[::-1] != size for _, raw in probes):
        height, width = probes[0].raw.shape
        raise UserError(
            f"{probes[0].pair.depth} is {width}x{height}, but {path} gives its boxes and "
            f"intrinsics for {size[0]}x{size[1]}. Use the images that were labelled."
        )
    own = Claim(path.name, Calibration(first.depth_scale, first.intrinsics.intrinsics()))
    claims = [*stored_claims(path.parent, path.parent), own]
    calibrated = calibrate(path.parent, probes, given, claims, may_be_crops=size is None)
    listing.calibrations.append(calibrated)
    frames = {}
    for (index, image), pair in zip(pictures.items(), pairs, strict=True):
        lens = calibrated.intrinsics
        if lens == own.calibration.intrinsics:
            lens = image.intrinsics.intrinsics()  # each crop has a principal point of its own
        elif size is None:
            lens = lens.centred(image.width, image.height)
        frames[image.id] = replace(calibrated.files(pair, image.time, index), intrinsics=lens)
    return frames


def _pair(path: Path, image: Image) -> Pair:
    depth = _inside(path, image.depth_file_name)
    color = None if image.file_name == image.depth_file_name else _inside(path, image.file_name)
    return Pair(color, depth)


def _inside(path: Path, name: str) -> Path:
    relative = PureWindowsPath(name)  # which takes both kinds of slash
    file = path.parent.joinpath(*relative.parts)
    is_plain = name.isprintable() and not relative.anchor
    if not (is_plain and is_inside(file, path.parent)):
        raise UserError(f"{path} names {name!r}, which is not inside its folder.")
    return file


def _mask(annotation: Annotation) -> bytes | None:
    """Only our own form is read. A box with no mask gets one from depth when it is used."""
    if not isinstance(annotation.segmentation, RunLengths):
        return None
    height, width = annotation.segmentation.size
    box = annotation.box().intersection(Box(0, 0, width, height))
    return images.encode_mask(annotation.segmentation.mask()[box.slices]) if box.area else None
