"""What is remembered of one object between frames."""

from core.frame import Box
from core.scene.appearance import Appearance
from core.scene.track import TrackKind

# In the units of `Appearance.change`.
NEW_VIEW = 1.0
MUCH_CHANGED = 2.0
CALM_FRAMES = 12  # the least between two looks, unless much has changed
FLICKER_FRAMES = 2  # noise can cut a piece off an object for this long
HIDDEN_FRAMES = 5  # long enough for a hand to have put something else there


class Target:
    def __init__(self, track_id: int, kind: TrackKind, box: Box) -> None:
        self.id = track_id
        self.kind = kind
        self.box = box  # where it is, or is expected
        self.look = 0
        self.swaps = 0
        self.age = 0  # in frames
        self.missed = 0  # frames since it was seen
        self.probation = 0  # frames for which it has yet to be seen before it is reported
        self.appearance: Appearance | None = None
        self._looked_like: Appearance | None = None  # when `look` last counted up
        self._looked_at = 0
        self._odd_frames = 0

    def wait(self) -> None:
        """A frame has passed."""
        self.age += 1
        self.missed += 1

    def see(self, appearance: Appearance) -> None:
        before, was_hidden, self.missed = self.appearance, self.missed > HIDDEN_FRAMES, 0
        self.probation = max(self.probation - 1, 0)
        if before is None or self._looked_like is None:
            self.appearance = self._looked_like = appearance
            return
        swapped = before.has_other_colors(appearance)
        swapped |= was_hidden and before.change(appearance) > NEW_VIEW
        if not swapped and before.has_other_shape(appearance):
            self._odd_frames += 1
            if self._odd_frames <= FLICKER_FRAMES:
                return
            swapped = True
        self.appearance, self._odd_frames = appearance, 0
        self.swaps += swapped
        enough = NEW_VIEW if self.age - self._looked_at >= CALM_FRAMES else MUCH_CHANGED
        if swapped or self._looked_like.change(appearance) > enough:
            self.look += 1
            self._looked_like, self._looked_at = appearance, self.age
