"""Which pixels of a drawn or labelled box are the object."""

import cv2
import numpy as np

from core.frame import Box, Frame, Mask
from core.scene.cloud import Cloud, thin
from core.scene.patches import cut_patches
from core.scene.planes import CELL, find_planes
from core.scene.room import room_of

CONTEXT = 0.3  # of the box's size on each side: what goes on out there is not the object
POINTS = 80 * 80
LEAST_INSIDE = 0.75
LEAST_COVER = 0.12  # of the box


def mask_in_box(frame: Frame, box: Box) -> Mask | None:
    """A mask of the box's size, or None where depth shows no object. The box is in the frame."""
    cloud = thin(frame, box.grown(CONTEXT).intersection(frame.bounds), POINTS)
    inner = cloud.to_grid(box)
    if min(cloud.z.shape) < 2 * CELL or not inner.area:
        return None
    planes = find_planes(cloud)
    cells = Box(*((side + CELL // 2) // CELL for side in inner))
    within = np.bincount(planes.cells[cells.slices].ravel(), minlength=len(planes.counts) + 1)[1:]
    room = room_of(cloud, planes, within < LEAST_INSIDE * planes.counts)
    labels = cut_patches(cloud, room.loose, room.noise, np.eye(3)).labels
    sizes = np.bincount(labels.ravel())
    chosen = np.bincount(labels[inner.slices].ravel(), minlength=len(sizes)) >= LEAST_INSIDE * sizes
    chosen[0] = False
    mask = chosen[labels]
    if mask[inner.slices].mean() < LEAST_COVER:
        return None
    return _enlarged(cloud, mask, box)


def _enlarged(cloud: Cloud, mask: Mask, box: Box) -> Mask:
    solid = cv2.dilate(mask.view(np.uint8), None)
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(solid, outlines, -1, 255, cv2.FILLED)
    step, window = cloud.step, cloud.window
    shift = np.array(
        [
            [step, 0, window.left - box.left + step // 2],
            [0, step, window.top - box.top + step // 2],
        ],
        float,
    )
    return (
        cv2.warpAffine(solid, shift, (box.width, box.height), borderMode=cv2.BORDER_REPLICATE) > 127
    )
