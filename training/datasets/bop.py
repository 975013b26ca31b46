"""BOP scenes: scene_gt.json says which objects each frame shows, and masks or boxes say where."""

from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, RootModel

from core import images
from core.cameras.camera import Calibration
from core.cameras.folders.layouts import list_frames
from core.frame import Box
from core.system.errors import UserError
from core.system.progress import Progress
from training.datasets.dataset import Listing, Tree
from training.datasets.label_files.coco_format import Entry, Pixels, read_json

OBJECTS_FILE, BOXES_FILE, MASKS_FOLDER = "scene_gt.json", "scene_gt_info.json", "mask_visib"
LEAST_VISIBLE = 0.1  # BOP's own scores leave out what is more hidden


class _Object(Entry):
    obj_id: Annotated[int, Field(ge=0, lt=10**9)]


class _View(Entry):
    bbox_visib: tuple[Pixels, Pixels, Pixels, Pixels]  # -1 four times where nothing shows
    visib_fract: float = 1.0


_Objects, _Views = RootModel[dict[int, list[_Object]]], RootModel[dict[int, list[_View]]]


def find_scenes(tree: Tree, chosen: Path) -> list[Path]:
    """`chosen` is the tree's root, or a file in it."""
    if chosen.is_file() and chosen.name not in (OBJECTS_FILE, BOXES_FILE):
        return []
    return [folder for folder, names in tree.items() if OBJECTS_FILE in names]


def list_samples(
    root: Path, scenes: list[Path], calibration: Calibration, progress: Progress
) -> Listing:
    listing = Listing("BOP")
    for scene in scenes:
        _add_scene(listing, scene, root, calibration, progress)
    return listing


def _add_scene(
    listing: Listing, scene: Path, root: Path, calibration: Calibration, progress: Progress
) -> None:
    objects = read_json(scene / OBJECTS_FILE, _Objects, "a BOP scene's objects").root
    has_masks, views = (scene / MASKS_FOLDER).is_dir(), {}
    if (scene / BOXES_FILE).exists():
        views = read_json(scene / BOXES_FILE, _Views, "a BOP scene's boxes").root
    elif not has_masks:
        listing.skipped.append(
            f"{scene} has poses, but neither {BOXES_FILE} nor {MASKS_FOLDER} says where its "
            "objects are seen. The BOP toolkit's calc_gt_info.py writes the first."
        )
        return
    found = list_frames(scene, calibration, root=root)
    listing.calibrations.append(found.calibrated)
    listing.skipped += found.skipped
    group = scene.relative_to(root.parent).as_posix()
    for done, files in enumerate(found.frames):
        progress(f"Reading the labels of {group}", done, len(found.frames))
        if not files.depth.stem.isdecimal() or (number := int(files.depth.stem)) not in objects:
            listing.skipped.append(f"{scene / OBJECTS_FILE} has no entry for {files.depth.name}.")
            continue
        own_views = dict(enumerate(views.get(number, ())))
        for place, each in enumerate(objects[number]):
            mask_file = scene / MASKS_FOLDER / f"{number:06d}_{place:06d}.png"
            try:
                if region := _region(own_views.get(place), mask_file):
                    listing.add(f"obj_{each.obj_id:06d}", group, files, *region)
            except UserError as error:
                listing.skipped.append(str(error))


def _region(view: _View | None, mask_file: Path) -> tuple[Box, bytes | None] | None:
    """Of what can be seen. None if that is too little."""
    if view and (view.visib_fract < LEAST_VISIBLE or min(view.bbox_visib[2:]) < 0):
        return None
    if view and not mask_file.exists():
        left, top, width, height = map(round, view.bbox_visib)
        return Box(left, top, left + width + 1, top + height + 1), None  # sizes are last less first
    mask = images.read_mask(mask_file)
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = Box(left, top, left + width, top + height)
    return (box, images.encode_mask(mask[box.slices])) if box.area else None
