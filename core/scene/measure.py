"""Position and size: the smallest upright box around an object's visible points."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from core.scene.planes import Doubles
from core.scene.room import Room
from core.scene.sighting import Sighting
from core.scene.track import Footprint, Vector

FEWEST_POINTS = 12
LEAST_COVER = 0.15  # of the object's pixels must have a reading
MOST_POINTS = 900
CLEARED_M = 0.02  # an object's foot is this near to its surface at most, and is cleared with it


@dataclass(frozen=True, eq=False)
class Measure:
    centre: Doubles  # in the camera's coordinates
    size_m: Vector
    footprint: Footprint


def measure(sighting: Sighting, room: Room) -> Measure | None:
    """None where too little of the object has depth."""
    points = _points(sighting)
    if points is None:
        return None
    axes = room.axes
    upright = (axes @ points).astype(np.float32)
    (right, ahead), (length, width), angle = cv2.minAreaRect(np.ascontiguousarray(upright[:2].T))
    if width > length:
        length, width, angle = width, length, angle + 90
    bottom, top = float(upright[2].min()), float(upright[2].max())
    for sheet in room.sheets:
        clearance = float(sheet.heights(np.array([right, ahead, bottom]) @ axes))
        if sheet.supports and 0 < clearance < CLEARED_M:
            bottom -= clearance
    centre = np.array([right, ahead, (bottom + top) / 2]) @ axes
    footprint = Footprint(right, ahead, length, width, angle % 180)
    return Measure(centre, (length, width, top - bottom), footprint)


def _points(sighting: Sighting) -> Doubles | None:
    """3 x N. The outline is left out, as readings there mix the object with what is behind."""
    cloud, cells = sighting.cloud, sighting.cells
    z = cloud.z[cells.slices]
    valid = sighting.mask & (z > 0)
    count = np.count_nonzero(valid)
    if count < max(FEWEST_POINTS, LEAST_COVER * np.count_nonzero(sighting.mask)):
        return None
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    inner = cv2.erode(valid.view(np.uint8), cross, borderValue=0).view(np.bool_)
    chosen = np.flatnonzero(inner if np.count_nonzero(inner) > count / 2 else valid)
    rows, columns = np.divmod(chosen[:: math.ceil(len(chosen) / MOST_POINTS)], cells.width)
    depth = z[rows, columns]
    x, y = cloud.ray_x[cells.left :][columns], cloud.ray_y[cells.top :][rows]
    return np.array([x * depth, y * depth, depth])
