"""COCO: annotations.json, with images/ and depth/ beside it. It can be imported again."""

import dataclasses
import json
from pathlib import Path

from core import images
from core.cameras.folders.sidecars import Lens
from core.project.contents import StoredBox, StoredFrame
from core.project.project import Project
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from training.datasets.coco_format import (
    ANNOTATIONS_FILE,
    Annotation,
    Category,
    CocoFile,
    Image,
    RunLengths,
)
from training.exports.frames import (
    Exported,
    class_names,
    copy_image,
    labelled_frames,
    missing_file,
    new_folder,
)


def export_coco(project: Project, folder: Path, progress: Progress = quietly) -> Exported:
    frames = labelled_frames(project)
    content = CocoFile(
        info={"description": "Exported by FusionSight", "version": "1"},
        categories=[Category(id=id, name=name) for id, name in class_names(frames).items()],
        images=[],
        annotations=[],
    )
    skipped = []
    with new_folder(folder) as scratch:
        for done, frame in enumerate(frames):
            progress("Writing COCO", done, len(frames))
            if problem := missing_file(frame):
                skipped.append(problem)
                continue
            content.images.append(_copy_images(frame, scratch))
            content.annotations += [_annotation(box, frame) for box in frame.boxes]
        # ASCII, because pycocotools opens the file in the system's encoding.
        text = json.dumps(content.model_dump(), separators=(",", ":"))
        (scratch / ANNOTATIONS_FILE).write_text(text, encoding="ascii")
    return Exported(folder, len(content.images), len(content.annotations), skipped)


def _copy_images(frame: StoredFrame, folder: Path) -> Image:
    files = frame.files
    depth_name = copy_image(frame, files.depth, folder, "depth")
    color_name = copy_image(frame, files.color, folder, "images") if files.color else depth_name
    return Image(
        id=frame.id,
        file_name=color_name,
        width=frame.bounds.width,
        height=frame.bounds.height,
        depth_file_name=depth_name,
        depth_scale=files.depth_scale,
        intrinsics=Lens(**dataclasses.asdict(files.intrinsics)),
        time=files.time_s,
        session=frame.boxes[0].sample.group,
    )


def _annotation(stored: StoredBox, frame: StoredFrame) -> Annotation:
    box = stored.box
    annotation = Annotation(
        id=stored.id,
        image_id=frame.id,
        category_id=stored.class_id,
        bbox=(box.left, box.top, box.width, box.height),
        area=box.area,
    )
    if stored.sample.mask is not None:
        mask = images.read_mask(stored.sample.mask)
        if mask.shape != (box.height, box.width) or box.intersection(frame.bounds) != box:
            raise UserError(f"A mask of {frame.files.depth} does not fit. Fix its box in Review.")
        annotation.segmentation = RunLengths.of(mask, box, frame.bounds)
        annotation.area = int(mask.sum())
    return annotation
