"""What the scores of several views of one object add up to."""

from dataclasses import dataclass
from typing import Self

from core.models.heads import Scores

# In units of strictness.
CLOSE_CALL = 0.025
HYSTERESIS = 0.04


@dataclass(frozen=True)
class Evidence:
    scores: Scores  # one row: the running mean of the views
    handicap: float = 0.0  # is added to the strictness
    is_doubted: bool = False  # so that the next frame should be scored too

    @classmethod
    def first(cls, view: Scores, may_be_clutter: bool, strictness: float) -> Self:
        """A close call may be a fragment that is gone in a moment, so it needs a second view."""
        handicap = CLOSE_CALL * may_be_clutter
        is_close = _verdict(view, strictness) != _verdict(view, strictness + handicap)
        return cls(view, handicap, is_close)

    def verdict(self, strictness: float) -> int | None:
        """The class's number, or None for an unknown object."""
        return _verdict(self.scores, strictness + self.handicap)

    def followed_by(self, view: Scores, strictness: float) -> "Evidence":
        """The newest view counts for half, and two dissents in a row take a name away."""
        # A name is kept a little more easily than it is given.
        handicap = 0.0 if self.verdict(strictness) is None else -HYSTERESIS
        pairs = zip(self.scores.arrays(), view.arrays(), strict=True)
        mean = Scores(*((old + new) / 2 for old, new in pairs))
        latest, overall = (_verdict(each, strictness + handicap) for each in (view, mean))
        if latest != overall and overall is not None and self.is_doubted:
            return Evidence(view)
        return Evidence(mean, handicap, is_doubted=latest != overall)


def _verdict(scores: Scores, strictness: float) -> int | None:
    return int(scores.fused.argmax()) if scores.known(strictness)[0] else None
