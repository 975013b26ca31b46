"""Which pixels of a drawn or labelled box are the object."""

import numpy as np

from core.frame import Box, Frame, Mask
from core.scene.cloud import Cloud, thin
from core.scene.cutting import count_labels, cut
from core.scene.planes import CELL, find_planes
from core.scene.room import room_of
from core.scene.sighting import Sighting

CONTEXT = 0.3  # of the box's size on each side: what goes on out there is not the object
POINTS = 80 * 80
LEAST_INSIDE = 0.75  # of a patch or a plane, for it to belong to the object
LEAST_COVER = 0.15  # of the box


def mask_in_box(frame: Frame, box: Box) -> Mask | None:
    """A mask of the box's size, or None where depth shows no object. The box is in the frame."""
    sighting = object_in_box(frame, box)
    return sighting.region().mask if sighting else None


def contents(frame: Frame, box: Box, cloud: Cloud) -> Sighting:
    """The object in a box or else, from the whole frame's cloud, all that the box holds."""
    if sighting := object_in_box(frame, box):
        return sighting
    cells = cloud.to_grid(box)
    return Sighting(cloud, cells, np.ones((cells.height, cells.width), np.bool_), box, solid=False)


def object_in_box(frame: Frame, box: Box) -> Sighting | None:
    cloud = thin(frame, box.grown(CONTEXT).intersection(frame.bounds), POINTS)
    inner = cloud.to_grid(box)
    if min(cloud.z.shape) < 2 * CELL or not inner.area:
        return None
    planes = find_planes(cloud)
    cells = Box(*((side + CELL // 2) // CELL for side in inner))
    within = np.bincount(planes.cells[cells.slices].ravel(), minlength=len(planes.counts) + 1)[1:]
    room = room_of(cloud, planes, within < LEAST_INSIDE * planes.counts)
    patches = cut(cloud, room.loose, room.noise)
    labels = patches.labels[inner.slices].copy()
    whole, inside = np.zeros((2, patches.count + 1), np.int32)
    chosen = count_labels(labels, inside) > LEAST_INSIDE * count_labels(patches.labels, whole)
    if inside[chosen].sum() < LEAST_COVER * inner.area:
        return None
    return Sighting(cloud, inner, chosen.take(labels), box)
