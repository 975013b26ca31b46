"""Scoring a model's heads on labelled samples."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.frame import Floats
from core.models.heads import Features, Heads
from core.project.names import class_key
from core.samples import Sample

Accuracy = dict[str, float | None]  # by "fused", "color" and "depth"


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the model made of one sample. Names are the model's own spellings."""

    sample: Sample
    truth: str | None  # None where the sample's class was never taught
    fused: str
    color: str | None  # None where the model or the sample lacks the stream
    depth: str | None
    confidence: float
    known: bool


@dataclass(frozen=True)
class ClassScore:
    """One row of the confusion matrix. It is sparse, as classes may be many."""

    name: str
    named: Counter[str]  # how often the class's samples were given each name

    @property
    def size(self) -> int:
        return self.named.total()

    @property
    def recall(self) -> float:
        return self.named[self.name] / self.size

    @property
    def mistaken_for(self) -> str | None:
        return next((name for name, _ in self.named.most_common(2) if name != self.name), None)


@dataclass(frozen=True)
class Evaluation:
    """Scores are fractions, or None where no sample counts towards them."""

    verdicts: Sequence[Verdict]

    @property
    def taught(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.truth is not None]

    @property
    def untaught(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.truth is None]

    @property
    def accuracy(self) -> Accuracy:
        """Top-1 over the samples of taught classes, before any "unknown" decision."""
        return {stream: _share(hits) for stream, hits in self._hits().items()}

    @property
    def counts(self) -> dict[str, int]:
        """The number of samples behind each accuracy."""
        return {stream: len(hits) for stream, hits in self._hits().items()}

    @property
    def classes(self) -> list[ClassScore]:
        """The taught classes that have samples here, in alphabetical order."""
        rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for verdict in self.verdicts:
            if verdict.truth is not None:
                rows[verdict.truth][verdict.fused] += 1
        return [ClassScore(name, rows[name]) for name in sorted(rows, key=class_key)]

    @property
    def recall(self) -> dict[str, float]:
        return {each.name: each.recall for each in self.classes}

    @property
    def mean_recall(self) -> float | None:
        return _share(list(self.recall.values()))

    @property
    def known_kept(self) -> float | None:
        return _share([verdict.known for verdict in self.taught])

    @property
    def untaught_rejected(self) -> float | None:
        return _share([not verdict.known for verdict in self.untaught])

    @property
    def mistakes(self) -> list[Verdict]:
        """Wrongly named samples of taught classes, the most confident first."""
        wrong = [verdict for verdict in self.taught if verdict.fused != verdict.truth]
        return sorted(wrong, key=lambda verdict: -verdict.confidence)

    def as_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "recall": self.recall,
            "mean_recall": self.mean_recall,
            "known_kept": self.known_kept,
            "untaught_rejected": self.untaught_rejected,
            "class_sizes": {each.name: each.size for each in self.classes},
            "confusion": {each.name: each.named for each in self.classes},
        }

    def _hits(self) -> dict[str, list[bool]]:
        taught = self.taught
        return {
            "fused": [each.fused == each.truth for each in taught],
            "color": [each.color == each.truth for each in taught if each.color],
            "depth": [each.depth == each.truth for each in taught if each.depth],
        }


def evaluate(
    heads: Heads,
    features: Features,
    samples: Sequence[Sample],
    *,
    strictness: float = 0.5,
) -> Evaluation:
    """Score `heads` on `samples`, whose features are the rows of `features`."""
    scores = heads.scores(features)
    spelling = {class_key(name): name for name in heads.classes}

    def best(probabilities: Floats) -> list[str]:
        return [heads.classes[index] for index in probabilities.argmax(axis=1)]

    fused, color, depth = best(scores.fused), best(scores.color), best(scores.depth)
    confidence, known = scores.confidence(), scores.known(strictness)
    verdicts = [
        Verdict(
            sample,
            truth=spelling.get(class_key(sample.label)),
            fused=fused[row],
            color=color[row] if "color" in heads.streams and sample.files.color else None,
            depth=depth[row] if "depth" in heads.streams else None,
            confidence=float(confidence[row]),
            known=bool(known[row]),
        )
        for row, sample in enumerate(samples)
    ]
    return Evaluation(verdicts)


def _share(outcomes: Sequence[float]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
