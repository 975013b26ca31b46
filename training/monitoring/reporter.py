"""What long work tells whoever watches it, and how it hears that it should stop."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from core.system.progress import Progress, quietly
from core.system.validated import Validated

DECISIVE = ("named", "fused")


class Comparison(Validated):
    """A new model and the active one, scored on the same samples, which neither learnt from."""

    active_id: int
    # Accuracy by "fused", "color" and "depth"; and "named": right, and not shown as unknown.
    new: dict[str, float | None]
    active: dict[str, float | None]
    samples: int
    split: str  # says which samples these are
    tests: float | None = None  # independent ones, that the samples are worth
    # The range in which each score's true gain likely lies.
    change: dict[str, tuple[float, float]] = Field(default_factory=dict)

    @property
    def finding(self) -> Literal["better", "worse", "unclear"]:
        """Only what the samples prove, of the two scores that decide an object's name."""
        ranges = [self.change[each] for each in DECISIVE if each in self.change]
        if any(highest < 0 for _, highest in ranges):
            return "worse"
        is_better = any(lowest > 0 for lowest, _ in ranges) and not any(map(self._fell, DECISIVE))
        return "better" if is_better else "unclear"

    @property
    def is_worse(self) -> bool:
        """Enough to keep the active model, which takes less than proof."""
        return self._fell("fused") or self.finding == "worse"

    def _fell(self, score: str) -> bool:
        new, active = self.new.get(score), self.active.get(score)
        return new is not None and active is not None and new < active


class Reporter:
    """Passes progress on, and nothing else. A background job's reporter keeps the rest too."""

    def __init__(self, progress: Progress = quietly) -> None:
        self._progress = progress

    def progress(self, activity: str, done: int, total: int) -> None:
        """A `Progress`: cheap enough to call at every step, and may raise `Cancelled`."""
        self._progress(activity, done, total)

    def point(self, stage: str, step: int, **values: float) -> None:
        """Add a `loss`, `accuracy` or `validation_accuracy` to a stage's curves.

        A step reported again, as after resuming, replaces itself.
        """

    def should_stop_early(self) -> bool:
        """Whether the user wants the best model so far, without further training."""
        return False

    def conclude(
        self,
        summary: str,
        *,
        model_id: int | None = None,
        comparison: Comparison | None = None,
        saved_accuracy: Mapping[str, float] | None = None,
    ) -> None:
        """Record what the work made, for the window to show. `saved_accuracy` is by stage."""
