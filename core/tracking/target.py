"""What is remembered of one object between frames."""

from typing import Literal

from core.frame import Box
from core.regions.appearance import Appearance
from core.regions.motion import Motion, carried
from core.regions.sighting import Sighting, is_covered

TrackKind = Literal["found", "pinned", "followed"]

# In the units of `Appearance.change`.
NEW_VIEW = 1.0
MUCH_CHANGED = 2.0
CALM_S = 0.39  # the least between two changes, unless much has changed
FLICKER_S = 0.08  # noise can cut a piece off an object for this long
REPAINTED = 0.1  # of a box's pixels: they tell a real change from noise in the outline


class Target:
    def __init__(self, track_id: int, kind: TrackKind, box: Box) -> None:
        self.id = track_id
        self.kind = kind
        self.box = box  # where it is, or is expected
        self.drift = 0, 0  # by which the background has just moved that box
        self.changes = 0  # counts up when it is worth recognising again
        self.breaks = 0  # counts up when it may have become another object
        self.age_s = 0.0
        self.unseen_s = 0.0
        self.was_absent = False  # from the frame before this one
        self.probation_s = 0.0  # for which it has yet to be seen before it is reported
        self.appearance: Appearance | None = None
        self._changed_to: Appearance | None = None  # when `changes` last counted up
        self._changed_at_s = 0.0
        self._odd_s = 0.0
        self._outline: object = None

    @property
    def is_on_probation(self) -> bool:
        return self.probation_s > 0

    def is_other_than(self, other: "Target") -> bool:
        """The user has said so, or it was there before the other was lost."""
        return self.kind != "found" or self.age_s > other.unseen_s - 1e-6

    def stayed_apart(self, box: Box, other: "Target") -> bool:
        """It is at `box`, as expected, and was neither a piece of the other nor merged with it."""
        is_nested = is_covered(self.box, [other.box]) or is_covered(other.box, [self.box])
        return self.box.iou(box) > 0.5 and not (self.was_absent or is_nested)

    def take_outline(self, outline: object) -> None:
        """A mask that has come later than its box makes it worth recognising again."""
        self.changes += outline is not self._outline
        self._outline = outline

    def wait(self, motion: Motion) -> None:
        """A frame has come."""
        self.was_absent = self.unseen_s > 0
        self.age_s += motion.gap_s
        self.unseen_s += motion.gap_s
        if self.kind != "pinned":
            before, self.box = self.box, carried(self.box, motion.transform)
            self.drift = self.box.left - before.left, self.box.top - before.top

    def see(self, seen: Sighting, motion: Motion) -> None:
        before, appearance, self.unseen_s = self.appearance, seen.appearance, 0.0
        if self.kind != "pinned":
            self.box = seen.box
        if before is None or self._changed_to is None:
            self.appearance = self._changed_to = appearance
            return
        self.probation_s = 0.0 if motion.is_cut else self.probation_s - motion.gap_s
        swapped = self.was_absent or motion.is_cut or before.has_other_colors(appearance)
        if not swapped and before.change(appearance) > NEW_VIEW / 2:
            swapped = motion.changed_share(seen.box) > REPAINTED
        if not swapped and before.has_other_shape(appearance):
            self._odd_s += motion.gap_s
            if self._odd_s <= FLICKER_S:
                return
            swapped = True
        self.appearance, self._odd_s = appearance, 0.0
        self.breaks += swapped
        enough = NEW_VIEW if self.age_s - self._changed_at_s >= CALM_S else MUCH_CHANGED
        if swapped or self._changed_to.change(appearance) > enough:
            self.changes += 1
            self._changed_to, self._changed_at_s = appearance, self.age_s
