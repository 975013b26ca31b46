"""What several looks at one object add up to."""

from dataclasses import dataclass, replace

from core.models.heads import Scores

LOOKS_WHEN_UNSURE = 3
FRAMES_BETWEEN_LOOKS = 2
CLEAR_MARGIN = 0.08  # of familiarity, on either side of the threshold
CLEAR_CHANCE = 0.9


@dataclass(frozen=True)
class Evidence:
    scores: Scores  # one row: the running mean of the looks
    looks: int = 1  # since the object's appearance last changed
    doubted: bool = False  # the last look clearly said something else

    def wants_a_look(self, frames_since_last: int) -> bool:
        due = frames_since_last >= FRAMES_BETWEEN_LOOKS and self.looks < LOOKS_WHEN_UNSURE
        return self.doubted or (due and not _is_clear(self.scores))

    def followed_by(self, look: Scores, changed: bool) -> "Evidence":
        """The newest look counts for half. Two clear dissents in a row mean another object."""
        if _is_clear(look) and _is_clear(self.scores) and _verdict(look) != _verdict(self.scores):
            return Evidence(look) if self.doubted else replace(self, doubted=True)
        pairs = zip(self.scores.arrays(), look.arrays(), strict=True)
        mean = Scores(*((old + new) / 2 for old, new in pairs))
        return Evidence(mean, 1 if changed else self.looks + 1)


def _verdict(scores: Scores) -> int | None:
    return int(scores.fused.argmax()) if scores.known()[0] else None


def _is_clear(scores: Scores) -> bool:
    margin = scores.familiarity[0]
    return bool(
        margin < -CLEAR_MARGIN or (margin > CLEAR_MARGIN and scores.fused.max() > CLEAR_CHANCE)
    )
