"""What several looks at one object add up to."""

from dataclasses import dataclass

from core.models.heads import Scores

LOOKS_REMEMBERED = 4
CLEAR_MARGIN = 0.08  # of familiarity, on either side of the threshold
CLEAR_CHANCE = 0.9


@dataclass(frozen=True)
class Evidence:
    scores: Scores  # one row: the running mean of the looks
    looks: int = 1
    doubted: bool = False  # the last look clearly said something else

    @property
    def wants_another_look(self) -> bool:
        return self.doubted or (self.looks < LOOKS_REMEMBERED and not _is_clear(self.scores))

    def followed_by(self, look: Scores) -> "Evidence":
        """One odd look is outvoted. Two in a row mean that it is another object."""
        dissents = _is_clear(look) and _verdict(look) != _verdict(self.scores)
        if dissents and self.doubted:
            return Evidence(look)
        share = 1 / min(self.looks + 1, LOOKS_REMEMBERED)
        pairs = zip(self.scores.arrays(), look.arrays(), strict=True)
        mean = Scores(*(old + share * (new - old) for old, new in pairs))
        return Evidence(mean, self.looks + 1, doubted=dissents)


def _verdict(scores: Scores) -> int | None:
    return int(scores.fused.argmax()) if scores.known()[0] else None


def _is_clear(scores: Scores) -> bool:
    margin = scores.familiarity[0]
    return bool(
        margin < -CLEAR_MARGIN or (margin > CLEAR_MARGIN and scores.fused.max() > CLEAR_CHANCE)
    )
