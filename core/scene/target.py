"""What is remembered of one object between frames."""

from collections import deque

from core.frame import Box
from core.scene.appearance import Appearance
from core.scene.track import TrackKind

# In the units of `Appearance.change`.
NEW_VIEW = 1.0
MUCH_CHANGED = 2.0
CALM_FRAMES = 12  # the least between two looks, unless much has changed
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
        self.appearance: Appearance | None = None
        self._looks: deque[Appearance] = deque(maxlen=3)  # so that a flicker counts only once
        self._looked_at = 0

    def wait(self) -> None:
        """A frame has passed."""
        self.age += 1
        self.missed += 1

    def see(self, appearance: Appearance) -> None:
        if self._is_another(appearance):
            self.swaps += 1
            self._looks.clear()
        enough = NEW_VIEW if self.age - self._looked_at >= CALM_FRAMES else MUCH_CHANGED
        if all(known.change(appearance) > enough for known in reversed(self._looks)):
            self.look += self.appearance is not None
            self._looks.append(appearance)
            self._looked_at = self.age
        self.appearance, self.missed = appearance, 0

    def _is_another(self, appearance: Appearance) -> bool:
        if self.appearance is None:
            return False
        if self.missed > HIDDEN_FRAMES:
            return self.appearance.change(appearance) > NEW_VIEW
        return self.appearance.contradicts(appearance)
