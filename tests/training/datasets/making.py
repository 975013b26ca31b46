"""Tiny datasets in each layout."""

import numpy as np
import scipy.io
from PIL import Image

from tests.core.project.making import small_frame

FIELDS = ["category", "instance", "top", "bottom", "left", "right"]


def write_pair(color, depth, number):
    frame = small_frame(number)
    for path, pixels in ((color, frame.rgb), (depth, frame.depth_mm)):
        if path is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(path)
    return frame


def write_crop(folder, name, number, corner="284,239\n", color=True):
    write_pair(
        folder / f"{name}_crop.png" if color else None, folder / f"{name}_depthcrop.png", number
    )
    Image.fromarray(np.tri(48, 64, dtype=bool)).save(folder / f"{name}_maskcrop.png")
    (folder / f"{name}_loc.txt").write_bytes(corner.encode())


def write_labels(path, frames, **options):
    """`frames` has a list of rows of FIELDS for each frame."""
    cells = np.empty((1, len(frames)), object)
    for place, rows in enumerate(frames):
        boxes = np.array([rows], [(field, object) for field in FIELDS])
        cells[0, place] = boxes if rows else np.zeros((1, 0))
    scipy.io.savemat(path, {"other": "text", "bboxes": cells}, **options)


def write_scene(folder, frames, first=0):
    for number in range(1, len(frames) + 1):
        stem = f"{folder.name}_{number}"
        write_pair(folder / f"{stem}.png", folder / f"{stem}_depth.png", first + number)
    write_labels(folder.with_suffix(".mat"), frames)
    return folder
