"""What long work tells whoever watches it, and how it hears that it should stop."""

from core.system.progress import Progress, quietly
from core.system.validated import Validated


class Comparison(Validated):
    """A new model and the active one, scored on the same samples, which neither learnt from."""

    active_id: int
    new: dict[str, float | None]  # accuracy by "fused", "color" and "depth"
    active: dict[str, float | None]
    samples: int
    split: str  # says which samples these are

    @property
    def is_worse(self) -> bool:
        return (self.new["fused"] or 0) < (self.active["fused"] or 0)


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
        self, summary: str, *, model_id: int | None = None, comparison: Comparison | None = None
    ) -> None:
        """Record what the work made, for the window to show."""
