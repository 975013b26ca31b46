"""What the pipeline asks of any way of finding objects."""

from typing import Protocol

from core.finding.room import Room
from core.frame import Frame
from core.regions.findings import Findings
from core.regions.motion import Motion


class Finder(Protocol):
    def __call__(self, frame: Frame, room: Room, far_m: float, motion: Motion) -> Findings:
        """Called for every frame, in order. What lies beyond `far_m` may be left out.

        `Sighting.of(room.cloud, region)` makes a sighting of any box and mask.
        """
