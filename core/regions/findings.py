"""All that tracking knows of a finder's work."""

from collections.abc import Sequence
from typing import Protocol

from core.frame import Box
from core.regions.sighting import Sighting


class Findings(Protocol):
    """What was found in one frame. Any of it may be worked out only when it is asked for."""

    @property
    def objects(self) -> Sequence[Sighting]: ...

    @property
    def parts(self) -> Sequence[Sighting]:
        """The same sightings, and whatever else stands out: a drawn box may be on anything."""

    def within(self, box: Box) -> Sighting:
        """The object in a box that lies in the frame, or else all that the box holds."""
