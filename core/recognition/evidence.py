"""What several looks at one object add up to."""

from dataclasses import dataclass

from core.models.heads import Scores

LOOKS_REMEMBERED = 4


@dataclass(frozen=True)
class Evidence:
    scores: Scores  # one row
    looks: int = 1

    def followed_by(self, look: Scores) -> "Evidence":
        share = 1 / min(self.looks + 1, LOOKS_REMEMBERED)
        pairs = zip(self.scores.arrays(), look.arrays(), strict=True)
        return Evidence(Scores(*(old + share * (new - old) for old, new in pairs)), self.looks + 1)
