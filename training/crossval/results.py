"""One file per finished trial, so that trials can run anywhere and be gathered later."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError

from core.models.streams import WeightFile
from core.samples import Sample
from core.system.errors import UserError, explain
from core.system.files import read_bytes, write_atomically
from core.system.validated import Validated
from training.crossval.splits import Splits
from training.evaluation.scoring import Accuracy
from training.recipes.recipe import Recipe
from training.recipes.request import digest

MAX_BYTES = 1 << 20
STREAMS = ("fused", "color", "depth")


class Setup(Validated):
    """What must be the same for trials to be averaged. It does not depend on the machine."""

    recipe: str
    data: str
    splits: str
    seed: int
    iterations: int | None

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        samples: Sequence[Sample],
        splits: Splits,
        iterations: int | None,
    ) -> Self:
        settings = recipe.model_dump(mode="json", exclude={"name", "summary", "seed", "weights"})
        weights = [
            WeightFile.at(source).digest if isinstance(source, Path) else source
            for source in recipe.weights.sources.values()
        ]
        return cls(
            recipe=digest([settings, weights]),
            data=digest(sorted((each.key, each.group, bool(each.files.color)) for each in samples)),
            splits=digest({trial: sorted(instances) for trial, instances in splits.items()}),
            seed=recipe.seed,
            iterations=iterations,
        )


class Trial(Validated):
    format: Literal[1] = 1
    trial: int
    setup: Setup
    train_samples: int
    test_samples: int
    accuracy: Accuracy
    recall: dict[str, float]


@dataclass(frozen=True)
class Results:
    folder: Path
    setup: Setup

    def save(self, trial: Trial) -> None:
        path = self.folder / f"trial-{trial.trial}.json"
        write_atomically(path, trial.model_dump_json(indent=1).encode())

    def finished(self) -> dict[int, Trial]:
        trials = [self._read(path) for path in self.folder.glob("trial-*.json")]
        return {each.trial: each for each in sorted(trials, key=lambda each: each.trial)}

    def _read(self, path: Path) -> Trial:
        try:
            trial = Trial.model_validate_json(read_bytes(path, MAX_BYTES))
        except ValidationError as error:
            raise UserError(f"{path} is damaged ({explain(error)}). Delete it.") from error
        if other := [key for key, value in trial.setup if value != getattr(self.setup, key)]:
            raise UserError(
                f"{path} is from a run that differs in {' and '.join(other)}, so its trials "
                "cannot be mixed with these. Give --results another folder."
            )
        return trial


@dataclass(frozen=True)
class Summary:
    recipe: str
    samples: int
    trials: Sequence[Trial]
    missing: Sequence[int]  # trials of the split list that are not among `trials`
    shortened: bool
    folder: Path
    notes: Sequence[str]

    @property
    def accuracy(self) -> Accuracy:
        return {name: statistics.mean(all_) if all_ else None for name, all_ in self._scores()}

    @property
    def deviation(self) -> Accuracy:
        return {name: statistics.stdev(all_) if all_[1:] else None for name, all_ in self._scores()}

    @property
    def recall(self) -> dict[str, float]:
        """Each class's mean over the trials that test it, as in both papers' figure 6."""
        names = sorted({name for trial in self.trials for name in trial.recall})
        return {
            name: statistics.mean(each.recall[name] for each in self.trials if name in each.recall)
            for name in names
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe,
            "samples": self.samples,
            "accuracy": self.accuracy,
            "deviation": self.deviation,
            "recall": self.recall,
            "trials": [
                each.model_dump(exclude={"format", "setup", "recall"}) for each in self.trials
            ],
            "missing_trials": self.missing,
            "shortened": self.shortened,
        }

    def _scores(self) -> list[tuple[str, list[float]]]:
        scores = {name: [trial.accuracy.get(name) for trial in self.trials] for name in STREAMS}
        return [(name, [each for each in scores[name] if each is not None]) for name in STREAMS]
