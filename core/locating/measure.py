"""Position and size: the smallest upright box around an object's visible points."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from core.finding.room import Room
from core.frame import Doubles, Floats, Mask, Vector
from core.locating.footprint import Footprint
from core.regions.sighting import Sighting
from core.system.kernels import kernel

FEWEST_POINTS = 10
LEAST_COVER = 0.15  # of the object's pixels must have a reading
SMOOTH = 0.01  # of the depth: how far out of line neighbours may be, and still be averaged
ENOUGH_POINTS = 400
CLEARED_M = 0.02  # an object's foot is cleared along with its surface, up to about this height
DEEPEST_M = 0.15  # in a box with no mask, anything further from the middle is something else


@dataclass(frozen=True, eq=False)
class Measure:
    centre: Doubles  # in the camera's coordinates
    rotation: Doubles  # its columns point along the length, the width and the height
    size_m: Vector
    footprint: Footprint
    coverage: float


def measure(seen: Sighting, room: Room, heading: Doubles | None = None) -> Measure | None:
    """None where too little has depth. The length points as near to `heading` as it can."""
    mask = seen.mask if seen.solid else _at_middle_depth(seen)
    pixels = np.count_nonzero(mask)
    if pixels < LEAST_COVER * seen.mask.size and not seen.solid:
        return None
    cloud, cells, axes = seen.cloud, seen.cells, room.axes
    stride = math.ceil(pixels / ENOUGH_POINTS)
    ground, bottom, top = _upright_points(
        cloud.z, cloud.ray_x, cloud.ray_y, mask, cells.left, cells.top, axes, stride
    )
    if len(ground) < FEWEST_POINTS:
        return None
    (right, ahead), (length, width), angle = cv2.minAreaRect(ground)
    if width > length:
        length, width, angle = width, length, angle + 90
    foot = np.array([right, ahead, bottom]) @ axes
    clearances = (sheet.height_of(*foot.tolist()) for sheet in room.supports)
    cleared = next((clearance for clearance in clearances if 0 < clearance < CLEARED_M), 0.0)
    height = top - bottom + cleared
    centre = foot + (height / 2 - cleared) * room.up
    along = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle)), 0]) @ axes
    if along @ (axes[0] if heading is None else heading) < 0:
        along = -along
    rotation = np.column_stack([along, np.cross(room.up, along), room.up])
    coverage = np.count_nonzero(cloud.z[cells.slices][mask]) / np.count_nonzero(seen.mask)
    footprint = Footprint(right, ahead, length, width, angle % 180)
    return Measure(centre, rotation, (length, width, height), footprint, coverage)


def _at_middle_depth(seen: Sighting) -> Mask:
    z = seen.cloud.z[seen.cells.slices]
    rows, columns = z.shape
    middle = z[rows // 4 : rows - rows // 4, columns // 4 : columns - columns // 4]
    readings = middle[middle > 0]
    if len(readings) < middle.size / 3:
        return np.zeros_like(seen.mask)
    return (z > 0) & (np.abs(z - np.median(readings)) < DEEPEST_M)


@kernel
def _upright_points(
    z: Floats,
    ray_x: Floats,
    ray_y: Floats,
    mask: Mask,
    left: int,
    top: int,
    axes: Doubles,
    stride: int,
) -> tuple[Floats, float, float]:
    """Some of the points as seen from above, and the least and greatest height of them all.

    Each is averaged with its neighbours, or the sensor's noise would add to every extent. All of
    the outline is kept, as a round thing's furthest points are there.
    """
    rows, columns = mask.shape
    ground = np.zeros((rows * columns, 2), np.float32)
    lowest, highest, count, kept = np.inf, -np.inf, 0, 0
    for row in range(max(top, 1), min(top + rows, z.shape[0] - 1)):
        for column in range(max(left, 1), min(left + columns, z.shape[1] - 1)):
            if not mask[row - top, column - left]:
                continue
            here = z[row, column]
            total, readings = here + 0.0, 1
            for dv, du in ((0, 1), (1, 0)):
                pair = z[row - dv, column - du] + z[row + dv, column + du]
                if abs(pair / 2 - here) < SMOOTH * here:
                    total, readings = total + pair, readings + 2
            if here == 0:
                continue
            depth = total / readings
            x, y = depth * ray_x[column], depth * ray_y[row]
            height = x * axes[2, 0] + y * axes[2, 1] + depth * axes[2, 2]
            lowest, highest = min(lowest, height), max(highest, height)
            count += 1
            if count % stride == 0 or readings < 5:
                for k in range(2):
                    ground[kept, k] = x * axes[k, 0] + y * axes[k, 1] + depth * axes[k, 2]
                kept += 1
    return ground[:kept], lowest, highest
