"""COCO: images/ and depth/, with the labels twice: with exact masks, and with polygons."""

import hashlib
import json
from pathlib import Path
from typing import Any

from core import images
from core.project.contents import StoredBox, StoredFrame
from core.project.project import Project
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from training.datasets.label_files.coco_format import (
    ANNOTATIONS_FILE,
    POLYGONS_DIGEST,
    POLYGONS_FILE,
    Annotation,
    Attributes,
    Category,
    CocoFile,
    Image,
    RunLengths,
)
from training.datasets.outlines import polygons_of
from training.exports.folder import new_folder
from training.exports.frames import Exported, ExportedFrame, Partial, require_samples, select_frames

_INFO = {"description": "Exported by FusionSight", "version": "1"}


def export_coco(
    project: Project,
    folder: Path,
    progress: Progress = quietly,
    partial: Partial = "complete",
    device: str = "auto",
) -> Exported:
    require_samples(project)
    with new_folder(folder, ANNOTATIONS_FILE) as scratch:
        selection = select_frames(project, partial, device, progress)
        categories = [Category(id=id, name=name) for id, name in selection.class_names().items()]
        exact, outlined = (
            CocoFile(info=dict(_INFO), categories=categories, images=[], annotations=[])
            for _ in range(2)
        )
        for name in ("images", "annotations"):
            (scratch / name).mkdir()
        for done, frame in enumerate(selection.frames):
            progress("Writing COCO", done, len(selection.frames))
            image = _copy_images(frame, scratch)
            with_runs, with_polygons = zip(
                *(_annotations(b, frame.stored) for b in frame.boxes), strict=True
            )
            exact.images.append(image)
            exact.annotations += with_runs
            if frame.stored.files.color:  # Datumaro looks for every picture in images/
                name = image.file_name.removeprefix("images/")
                outlined.images.append(image.model_copy(update={"file_name": name}))
                outlined.annotations += with_polygons
        exact.info[POLYGONS_DIGEST] = _write(scratch / POLYGONS_FILE, outlined)
        _write(scratch / ANNOTATIONS_FILE, exact)
    return selection.written(folder)


def _write(path: Path, content: CocoFile) -> str:
    """In ASCII, because pycocotools opens the file in the system's encoding. Returns its digest."""
    text = json.dumps(content.model_dump(exclude_none=True), separators=(",", ":")).encode("ascii")
    path.write_bytes(text)
    return hashlib.sha256(text).hexdigest()


def _copy_images(frame: ExportedFrame, folder: Path) -> Image:
    files, bounds = frame.stored.files, frame.stored.bounds
    depth_name = frame.copy_image(files.depth, folder, "depth")
    color_name = frame.copy_image(files.color, folder, "images") if files.color else depth_name
    capture: dict[str, Any] = dict(frame.capture()) | {"depth_file_name": depth_name}
    return Image(
        id=frame.stored.id,
        file_name=color_name,
        width=bounds.width,
        height=bounds.height,
        **capture,
    )


def _annotations(stored: StoredBox, frame: StoredFrame) -> tuple[Annotation, Annotation]:
    """With run lengths, and with polygons."""
    box = stored.box
    fields: dict[str, Any] = {
        "id": stored.id,
        "image_id": frame.id,
        "category_id": stored.class_id,
        "bbox": (box.left, box.top, box.width, box.height),
        "attributes": Attributes(model_labelled=True) if stored.sample.model_labelled else None,
    }
    if stored.sample.mask is None:
        bare = Annotation(**fields, area=box.area)
        return bare, bare
    mask = images.read_mask(stored.sample.mask)
    if mask.shape != (box.height, box.width) or box.intersection(frame.bounds) != box:
        raise UserError(f"A mask of {frame.files.depth} does not fit. Fix its box in Review.")
    fields["area"] = int(mask.sum())
    return (
        Annotation(**fields, segmentation=RunLengths.of(mask, box, frame.bounds)),
        Annotation(**fields, segmentation=polygons_of(mask, box)),
    )
