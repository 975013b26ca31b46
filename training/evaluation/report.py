"""Scores, together with all that a reader needs in order to judge them."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from core.models.model import ModelCard
from core.project.names import class_key
from core.samples import Sample
from core.system.wording import counted
from training.evaluation.mistakes import Mistake
from training.evaluation.scoring import ClassScore

Row = Sequence[object]


class Figure(NamedTuple):
    title: str
    value: str
    basis: str  # what it was counted over


@dataclass(frozen=True)
class Report(ABC):
    """The terminal, the window and the saved page show any kind of report alike."""

    card: ModelCard
    sources: Sequence[str]  # where the samples came from
    skipped: Sequence[str]
    engine: str
    strictness: float
    trained_on: Container[str] = ()  # the keys of samples
    notes: Sequence[str] = ()  # on the model, from opening it

    explanation: ClassVar[str]
    recall_title: ClassVar[str]

    @property
    @abstractmethod
    def samples(self) -> list[Sample]: ...

    @property
    @abstractmethod
    def figures(self) -> list[Figure]:
        """The headline scores."""

    @property
    @abstractmethod
    def classes(self) -> list[ClassScore]:
        """The taught classes that have samples here, in alphabetical order."""

    @property
    @abstractmethod
    def mistakes(self) -> list[Mistake]:
        """The worst first."""

    @abstractmethod
    def sample_rows(self) -> Iterator[Row]:
        """A table of all that was scored, with its header."""

    @abstractmethod
    def scores(self) -> dict[str, Any]:
        """The JSON fields of this kind of report."""

    @property
    def title(self) -> str:
        return f"Model {self.card.id} ({self.card.recipe})"

    @property
    def names(self) -> list[str]:
        """The confusion matrix's columns: its rows' classes, then any other name given."""
        classes = self.classes
        rows = [each.name for each in classes]
        others = {name for each in classes for name in each.named}.difference(rows)
        return rows + sorted(others, key=class_key)

    @property
    def split(self) -> str:
        total, seen = len(self.samples), self._seen
        learnt = "none" if not seen else "all" if seen == total else f"{seen:,}"
        origin = f"{counted(total, 'sample')} from {', '.join(self.sources)}"
        return f"{origin}; the model trained on {learnt} of them."

    @property
    def cautions(self) -> list[str]:
        samples, cautions = self.samples, list(self.notes)
        if self._seen:
            cautions.append(
                f"The model was trained on {self._seen:,} of these {len(samples):,} samples, so "
                "the scores flatter it. Evaluate on another recording."
            )
        if unreviewed := sum(each.model_labelled for each in samples):
            cautions.append(
                f"Model-labelled, and so perhaps wrong: {counted(unreviewed, 'sample')}. "
                "Review them first."
            )
        if self.card.shortened:
            cautions.append("Shortened run: this model's training was cut short.")
        if not self.classes:
            cautions.append(
                "The model knows none of these classes, so there is no accuracy. "
                "If it knows them by other names, map the labels to those."
            )
        if self.skipped:
            cautions.append(f"Skipped {len(self.skipped):,}, such as: {self.skipped[0]}")
        return cautions

    def as_json(self) -> dict[str, Any]:
        total, taught = len(self.samples), sum(each.size for each in self.classes)
        return {
            "samples": total,
            "taught_samples": taught,
            "untaught_samples": total - taught,
            "trained_on_samples": self._seen,
            **self.scores(),
            "model": self.card.id,
            "recipe": self.card.recipe,
            "shortened": self.card.shortened,
            "split": self.split,
            "skipped": len(self.skipped),
            "engine": self.engine,
            "strictness": self.strictness,
        }

    @property
    def _seen(self) -> int:
        return sum(each.key in self.trained_on for each in self.samples)
