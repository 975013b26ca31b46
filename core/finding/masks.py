"""Which pixels of a drawn or labelled box are the object."""

import numpy as np

from core.finding.cutting import count_labels, cut
from core.finding.planes import CELL, find_planes
from core.finding.room import room_of
from core.frame import Box, Frame, Mask
from core.regions.cloud import Labels, thin
from core.regions.sighting import Sighting
from core.system.kernels import kernel

CONTEXT = 0.3  # of the box's size on each side: what goes on out there is not the object
POINTS = 80 * 80
LEAST_INSIDE = 0.75  # of a patch or a plane, for it to belong to the object
LEAST_COVER = 0.15  # of the box


def mask_in_box(frame: Frame, box: Box) -> Mask | None:
    """A mask of the box's size, or None where depth shows no object. The box is in the frame."""
    sighting = object_in_box(frame, box)
    return sighting.region().mask if sighting else None


def object_in_box(frame: Frame, box: Box) -> Sighting | None:
    cloud = thin(frame, box.grown(CONTEXT).intersection(frame.bounds), POINTS)
    inner = cloud.to_grid(box)
    if min(cloud.z.shape) < 2 * CELL or not inner.area:
        return None
    planes = find_planes(cloud)
    cells = Box(*[(side + CELL // 2) // CELL for side in inner])
    within = count_labels(planes.cells[cells.slices].copy(), len(planes.counts) + 1)[1:]
    room = room_of(cloud, planes, within < LEAST_INSIDE * planes.counts)
    patches = cut(cloud, room.loose, room.noise)
    mask, pixels = _patches_within(patches.labels, patches.count, *inner)
    return Sighting(cloud, inner, mask, box) if pixels >= LEAST_COVER * inner.area else None


@kernel
def _patches_within(
    labels: Labels, count: int, left: int, top: int, right: int, bottom: int
) -> tuple[Mask, int]:
    """Of a box, the pixels whose patches lie mostly inside it, and their number."""
    inner = labels[top:bottom, left:right].copy()
    whole, inside = count_labels(labels, count + 1), count_labels(inner, count + 1)
    mask, pixels = np.zeros(inner.shape, np.bool_), 0
    for v in range(inner.shape[0]):
        for u in range(inner.shape[1]):
            mask[v, u] = inside[inner[v, u]] > LEAST_INSIDE * whole[inner[v, u]]
            pixels += mask[v, u]
    return mask, pixels
