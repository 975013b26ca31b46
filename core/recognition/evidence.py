"""What several looks at one object add up to."""

from dataclasses import dataclass, replace

from core.models.heads import Scores

CLEAR_MARGIN = 0.08  # of familiarity, on either side of the threshold
CLEAR_CHANCE = 0.9
UNKNOWN = -1


@dataclass(frozen=True)
class Evidence:
    scores: Scores  # one row: the running mean of the looks
    looks: int = 1  # since the object's appearance last changed
    doubted: bool = False  # the last look clearly said something else

    def followed_by(self, look: Scores, changed: bool, strictness: float) -> "Evidence":
        """The newest look counts for half. Two clear dissents in a row mean another object."""
        verdicts = {clear_verdict(each, strictness) for each in (self.scores, look)}
        if len(verdicts - {None}) == 2:
            return Evidence(look) if self.doubted else replace(self, doubted=True)
        pairs = zip(self.scores.arrays(), look.arrays(), strict=True)
        mean = Scores(*((old + new) / 2 for old, new in pairs))
        return Evidence(mean, 1 if changed else self.looks + 1)


def clear_verdict(scores: Scores, strictness: float) -> int | None:
    """The class's number, or UNKNOWN, or None where it is a close call."""
    margin = scores.margin(strictness)[0]
    if margin < -CLEAR_MARGIN:
        return UNKNOWN
    is_clear = margin > CLEAR_MARGIN and scores.fused.max() > CLEAR_CHANCE
    return int(scores.fused.argmax()) if is_clear else None
