"""What is remembered of one object between frames, and how well a sighting agrees with it."""

import numpy as np

from core.frame import Box
from core.scene.colors import likeness
from core.scene.sighting import Sighting
from core.scene.track import TrackKind

# Changes of a thumbnail, as a share of its brightness, and of a palette.
NEW_LOOK = 0.25
NEW_PALETTE = 0.75
OTHER_LOOK = 0.5
OTHER_PALETTE = 0.5
OTHER_SIZE = 1.4
NEW_SIZE = 1.2


class Target:
    def __init__(self, track_id: int, kind: TrackKind, box: Box) -> None:
        self.id = track_id
        self.kind = kind
        self.box = box  # where it is, or is expected
        self.look = 0
        self.swaps = 0
        self.missed = 0  # frames in a row
        self.last: Sighting | None = None
        self._recognised: Sighting | None = None  # as it was when `look` last counted up

    def see(self, sighting: Sighting) -> None:
        if self.last and _differ(self.last, sighting, OTHER_LOOK, OTHER_PALETTE, OTHER_SIZE):
            self.swaps += 1
            self._recognised = None
        known = self._recognised
        if not known or _differ(known, sighting, NEW_LOOK, NEW_PALETTE, NEW_SIZE):
            self.look += self.last is not None
            self._recognised = sighting
        self.last, self.missed = sighting, 0
        if self.kind != "pinned":
            self.box = sighting.box


def _differ(old: Sighting, new: Sighting, look: float, palette: float, size: float) -> bool:
    if likeness(old.palette, new.palette) < palette:
        return True
    if max(old.span_m, new.span_m) > size * min(old.span_m, new.span_m):
        return True
    change = np.abs(old.thumbnail - new.thumbnail).sum()
    return bool(change > look * (old.thumbnail.sum() + 10 * old.thumbnail.size))
