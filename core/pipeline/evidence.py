"""What several looks at one object add up to."""

from dataclasses import dataclass
from typing import Self

from core.models.heads import Scores

CLOSE_CALL = 0.04  # of strictness, on either side of the threshold


@dataclass(frozen=True)
class Evidence:
    scores: Scores  # one row: the running mean of the looks
    handicap: float = 0.0  # is added to the strictness
    is_doubted: bool = False  # so that the next frame is worth a look

    @classmethod
    def first(cls, look: Scores, may_be_clutter: bool, strictness: float) -> Self:
        """A close call may be a fragment that is gone in a moment, so it needs a second look."""
        handicap = CLOSE_CALL * may_be_clutter
        is_close = _verdict(look, strictness) != _verdict(look, strictness + handicap)
        return cls(look, handicap, is_close)

    def verdict(self, strictness: float) -> int | None:
        """The class's number, or None for an unknown object."""
        return _verdict(self.scores, strictness + self.handicap)

    def followed_by(self, look: Scores, strictness: float) -> "Evidence":
        """The newest look counts for half, and two dissents in a row take a name away."""
        # A name is kept a little more easily than it is given.
        handicap = 0.0 if self.verdict(strictness) is None else -CLOSE_CALL
        pairs = zip(self.scores.arrays(), look.arrays(), strict=True)
        mean = Scores(*((old + new) / 2 for old, new in pairs))
        latest, overall = (_verdict(each, strictness + handicap) for each in (look, mean))
        if latest != overall and overall is not None and self.is_doubted:
            return Evidence(look)
        return Evidence(mean, handicap, is_doubted=latest != overall)


def _verdict(scores: Scores, strictness: float) -> int | None:
    return int(scores.fused.argmax()) if scores.known(strictness)[0] else None
