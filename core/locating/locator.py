"""Each object's upright box, in the user's coordinates and steady from frame to frame."""

import math
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from core.finding.room import Room
from core.frame import Doubles, Vector
from core.locating.footprint import Footprint
from core.locating.points import points_of
from core.locating.rectangle import rectangle_around
from core.locating.resting import resting_level
from core.locating.rotations import Quaternion, quaternion_of
from core.regions.sighting import Sighting

THINNEST_M = 0.001

_UNMOVED = np.eye(4)


@dataclass(frozen=True)
class Location:
    position_m: Vector
    orientation: Quaternion
    size_m: Vector
    footprint: Footprint
    depth_coverage: float


class Locator:
    """A box looks the same turned half round, so each object keeps the heading that it had."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[Doubles, Quaternion]] = {}  # its length's direction, too

    def locate(
        self, track_id: int, seen: Sighting, room: Room, to_world: Doubles | None
    ) -> Location | None:
        """None where too little of the object has depth."""
        if (points := points_of(seen, room)) is None:
            return None
        to_world = _UNMOVED if to_world is None else to_world
        axes = to_world[:3, :3] @ room.axes.T  # from right, ahead and up, to the user's
        heading = orientation = None
        if track_id in self._last:
            along, orientation = self._last[track_id]
            right, ahead, _ = (along @ axes).tolist()
            heading = math.atan2(ahead, right)
        footprint, angle = rectangle_around(points.ground, heading)
        bottom = resting_level(footprint, points, room)
        height = max(points.top - bottom, THINNEST_M)

        cos, sin = math.cos(angle), math.sin(angle)
        rotation = axes @ ((cos, -sin, 0), (sin, cos, 0), (0, 0, 1))
        orientation = quaternion_of(rotation, near=orientation)
        self._last[track_id] = rotation[:, 0], orientation
        centre = axes @ (footprint.right_m, footprint.ahead_m, bottom + height / 2)
        x, y, z = (centre + to_world[:3, 3]).tolist()
        size = max(footprint.length_m, THINNEST_M), max(footprint.width_m, THINNEST_M), height
        return Location((x, y, z), orientation, size, footprint, points.coverage)

    def keep_only(self, track_ids: Container[int]) -> None:
        self._last = {key: each for key, each in self._last.items() if key in track_ids}
