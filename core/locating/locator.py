"""Each object's pose in the user's coordinates, held steady from frame to frame."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from core.finding.room import Room
from core.frame import Doubles, Vector
from core.locating.footprint import Footprint
from core.locating.measure import measure
from core.locating.rotations import Quaternion, quaternion_of, rotation_of
from core.regions.sighting import Sighting

_UNMOVED = np.eye(4)


@dataclass(frozen=True)
class Location:
    position_m: Vector
    orientation: Quaternion
    size_m: Vector
    footprint: Footprint
    depth_coverage: float


class Locator:
    """A box looks the same turned half round, so each object keeps the heading it had."""

    def __init__(self) -> None:
        self._orientations: dict[int, Quaternion] = {}

    def locate(
        self, track_id: int, seen: Sighting, room: Room, to_world: Doubles | None
    ) -> Location | None:
        """None where too little of the object has depth."""
        to_world = _UNMOVED if to_world is None else to_world
        turn, last = to_world[:3, :3], self._orientations.get(track_id)
        measured = measure(seen, room, None if last is None else rotation_of(last)[:, 0] @ turn)
        if measured is None:
            return None
        orientation = quaternion_of(turn @ measured.rotation, near=last)
        self._orientations[track_id] = orientation
        x, y, z = (turn @ measured.centre + to_world[:3, 3]).tolist()
        return Location(
            (x, y, z), orientation, measured.size_m, measured.footprint, measured.coverage
        )

    def keep_only(self, track_ids: Container[int]) -> None:
        self._orientations = {k: v for k, v in self._orientations.items() if k in track_ids}
