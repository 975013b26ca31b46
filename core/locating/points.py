"""Which of the readings under a mask are its object's own, and where they lie."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from core.finding.room import Room
from core.frame import Doubles, Floats, Mask
from core.regions.sighting import Sighting
from core.system.kernels import kernel

FEWEST_POINTS = 10
LEAST_COVER = 0.15  # of the pixels must have a reading, unless they stand out from the room
SMOOTH = 0.01  # of the depth: how far out of line neighbours may be, and still be averaged
STEP = 0.02  # of the depth: neighbours that are further apart lie on different surfaces
ENOUGH_POINTS = 400
DEEPEST_M = 0.15  # in a box with no mask, anything further from the middle is something else
FLUSH_M = 0.004  # a reading this near a wall or a table, noise aside, lies on it
LOW_M = 0.03
LEAST_SLOPE = 0.2  # a more glancing ray meets a surface too far from where its pixel really is
_RIM = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Points:
    """In the room's axes: right, ahead and up from the camera."""

    ground: Floats  # N x 2: enough of them, as seen from above
    bottom: float
    top: float
    pixels: float  # that they cover in the room's grid
    coverage: float  # the share of the mask that they come from


def points_of(seen: Sighting, room: Room) -> Points | None:
    """None where too little of the object has depth."""
    cloud, cells = seen.cloud, seen.cells
    z = np.ascontiguousarray(cloud.z[cells.slices])
    rays = cloud.ray_x[cells.left : cells.right], cloud.ray_y[cells.top : cells.bottom]
    if seen.solid:
        mask = np.ascontiguousarray(seen.mask)
        planes = np.array([(*sheet.normal, sheet.distance_m) for sheet in room.sheets])
        raised = _off_planes(z, rays, mask, planes.reshape(-1, 4), room.waviness)
        own, is_flat = _own(z, mask, raised, cloud.focal)
    else:
        own, is_flat = _at_middle_depth(z), True
    pixels = int(np.count_nonzero(own))
    coverage = pixels / max(int(np.count_nonzero(seen.mask)), 1)
    if pixels < FEWEST_POINTS or (is_flat and coverage < LEAST_COVER):
        return None
    ground, bottom, top = _upright(z, rays, own, room.axes, math.ceil(pixels / ENOUGH_POINTS))
    if seen.solid and (level := _low_level(ground[0], top, room)) is not None:
        ground = np.vstack([ground, _laid_flat(z, rays, seen.mask, own, room.axes, level)])
    return Points(ground, bottom, top, pixels * (cloud.step / room.cloud.step) ** 2, coverage)


def _low_level(place: Floats, top: float, room: Room) -> float | None:
    """The height of its middle, if it hardly rises from a surface."""
    point = (np.array([*place.tolist(), top]) @ room.axes).tolist()
    rises = (sheet.height_of(*point) for sheet in room.supports)
    return next((top - rise / 2 for rise in rises if -LOW_M / 2 < rise < LOW_M), None)


def _laid_flat(
    z: Floats, rays: tuple[Floats, Floats], mask: Mask, own: Mask, axes: Doubles, level: float
) -> Floats:
    """Depth cannot tell much of a pen or a fork from the table, so the mask gives its shape.

    Not where most of it has no reading at all: that may as well be something tall and dark.
    """
    is_low = 2 * np.count_nonzero(z[mask]) > np.count_nonzero(mask)
    unmeasured = mask & (cv2.dilate(own.view(np.uint8), _RIM, iterations=2) == 0)
    rows, columns = np.nonzero(unmeasured & is_low)
    directions = np.column_stack([rays[0][columns], rays[1][rows], np.ones(len(rows))]) @ axes.T
    directions = directions[directions[:, 2] * np.sign(level) > LEAST_SLOPE]
    return (directions[:, :2] * (level / directions[:, 2:])).astype(np.float32)


def _eroded(mask: Mask) -> Mask:
    return cv2.erode(mask.view(np.uint8), _RIM, borderValue=0).view(np.bool_)


def _at_middle_depth(z: Floats) -> Mask:
    rows, columns = z.shape
    middle = z[rows // 4 : rows - rows // 4, columns // 4 : columns - columns // 4]
    readings = middle[middle > 0]
    if len(readings) < middle.size / 3:
        return np.zeros(z.shape, np.bool_)
    return (z > 0) & (np.abs(z - np.median(readings)) < DEEPEST_M)


@kernel
def _off_planes(
    z: Floats, rays: tuple[Floats, Floats], mask: Mask, planes: Doubles, noise: float
) -> Mask:
    off = np.zeros((z.shape[0], z.shape[1]), np.bool_)
    for v in range(z.shape[0]):
        for u in range(z.shape[1]):
            if mask[v, u] and z[v, u] > 0:
                off[v, u] = True
                for k in range(len(planes)):
                    slope = planes[k, 0] * rays[0][u] + planes[k, 1] * rays[1][v] + planes[k, 2]
                    height = z[v, u] * slope + planes[k, 3]
                    off[v, u] &= abs(height) > FLUSH_M + 2 * noise * planes[k, 3] * z[v, u]
    return off


def _own(z: Floats, mask: Mask, raised: Mask, focal: float) -> tuple[Mask, bool]:
    """Leave out what lies behind or before the object, and say whether it lies flat on the room.

    A mask from colour spills over the object's edge in depth. What it takes in there is the room,
    or a sliver of something at another distance. Parts of the object that a step divides, such as
    a bowl's two walls, reach the inside of the mask, and are no further apart than it is wide.
    """
    readings = mask & (z > 0)
    inner = _eroded(mask)
    inside = np.count_nonzero(readings & inner)
    is_flat = 4 * np.count_nonzero(raised & inner) < inside or not raised.any()
    telling = readings if is_flat else raised
    # A flat part of a raised thing, such as a blade, counts where it is clear of the outline.
    labels, table = _surfaces(z, telling | (readings & _eroded(inner)), telling, inner)
    rows = table.tolist()
    _, _, front, back = main = max(rows, key=lambda row: (row[1], row[0]), default=[0] * 4)
    width_m = max(z.shape) * back / focal

    def belongs(size: float, within: float, nearest: float, furthest: float) -> bool:
        gap_m = max(nearest - back, front - furthest)
        if within >= FEWEST_POINTS and 2 * within > size:
            return gap_m < width_m
        return within > 0 and gap_m <= 0 and furthest <= back * (1 + STEP)

    kept = [False, *(row is main or belongs(*row) for row in rows)]
    return np.array(kept).take(labels), bool(is_flat)


@kernel
def _surfaces(
    z: Floats, chosen: Mask, telling: Mask, inner: Mask
) -> tuple[NDArray[np.int32], Doubles]:
    """Number the stretches of chosen pixels that no step divides, from 1, and tabulate them.

    A row has the telling pixels, how many of those are inner, and the least and greatest depth.
    """
    rows, columns = z.shape
    labels, queue = np.zeros((rows, columns), np.int32), np.empty((z.size, 2), np.int32)
    table, count = np.empty((z.size, 4)), 0
    for seed in range(z.size):
        if labels.flat[seed] or not chosen.flat[seed]:
            continue
        queue[0, 0], queue[0, 1] = divmod(seed, columns)
        labels.flat[seed], waiting = count + 1, 1
        size, within, nearest, furthest = 0, 0, np.inf, 0.0
        while waiting:
            waiting -= 1
            row, column = queue[waiting, 0], queue[waiting, 1]
            here, tells = z[row, column], telling[row, column]
            size, within = size + tells, within + (tells & inner[row, column])
            nearest, furthest = min(nearest, here), max(furthest, here)
            for dv, du in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                v, u = row + dv, column + du
                is_free = 0 <= v < rows and 0 <= u < columns and labels[v, u] == 0
                if is_free and chosen[v, u] and abs(z[v, u] - here) < STEP * here:
                    labels[v, u], queue[waiting, 0], queue[waiting, 1] = count + 1, v, u
                    waiting += 1
        table[count, 0], table[count, 1] = size, within
        table[count, 2], table[count, 3] = nearest, furthest
        count += 1
    return labels, table[:count]


@kernel
def _upright(
    z: Floats, rays: tuple[Floats, Floats], own: Mask, axes: Doubles, stride: int
) -> tuple[Floats, float, float]:
    """Some of the points as seen from above, and the least and greatest height of them all.

    Each is averaged with its neighbours, or the sensor's noise would add to every extent. All of
    the outline is kept, as a round thing's furthest points are there.
    """
    rows, columns = own.shape
    ground = np.empty((own.size, 2), np.float32)
    lowest, highest, count, kept = np.inf, -np.inf, 0, 0
    for v in range(rows):
        for u in range(columns):
            if not own[v, u]:
                continue
            here = z[v, u]
            total, readings = here + 0.0, 1
            for dv, du in ((0, 1), (1, 0)):
                if dv <= v < rows - dv and du <= u < columns - du:
                    pair = z[v - dv, u - du] + z[v + dv, u + du]
                    if abs(pair / 2 - here) < SMOOTH * here:
                        total, readings = total + pair, readings + 2
            depth = total / readings
            x, y = depth * rays[0][u], depth * rays[1][v]
            height = x * axes[2, 0] + y * axes[2, 1] + depth * axes[2, 2]
            lowest, highest = min(lowest, height), max(highest, height)
            if count % stride == 0 or readings < 5:
                for k in range(2):
                    ground[kept, k] = x * axes[k, 0] + y * axes[k, 1] + depth * axes[k, 2]
                kept += 1
            count += 1
    return ground[:kept], lowest, highest
