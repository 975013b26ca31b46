"""Reading FusionSight's own COCO export."""

from collections import Counter
from pathlib import Path, PureWindowsPath

from pydantic import ValidationError

from core import images
from core.errors import UserError, explain
from core.files import is_inside, read_text
from core.frame import Box
from core.progress import Progress
from core.samples import FrameFiles
from training.datasets.coco_format import ANNOTATIONS_FILE, Annotation, CocoFile, Image, RunLengths
from training.datasets.dataset import Listing

MAX_COCO_BYTES = 256 << 20


def find_annotations(path: Path) -> Path | None:
    file = path / ANNOTATIONS_FILE if path.is_dir() else path
    return file if file.suffix.lower() == ".json" and file.is_file() else None


def list_samples(path: Path, progress: Progress) -> Listing:
    content = _parse(path)
    listing = Listing("COCO with depth")
    labels = {category.id: category.name for category in content.categories}
    frames = {
        image.id: (image, _files(path, image, index)) for index, image in enumerate(content.images)
    }
    for done, annotation in enumerate(content.annotations):
        progress("Reading the labels", done, len(content.annotations))
        if annotation.image_id not in frames or annotation.category_id not in labels:
            listing.skipped.append(
                f"{path}: annotation {annotation.id} names an image or category that is not listed."
            )
            continue
        image, files = frames[annotation.image_id]
        group = image.session or path.parent.name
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
    return content


def _files(path: Path, image: Image, index: int) -> FrameFiles:
    depth = _inside(path, image.depth_file_name)
    color = None if image.file_name == image.depth_file_name else _inside(path, image.file_name)
    lens = image.intrinsics.intrinsics()
    return FrameFiles(color, depth, lens, image.depth_scale, image.time, index)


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
