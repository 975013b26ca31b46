"""An evaluation together with all that a reader needs in order to judge its scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.depth.palettes import jet
from core.frame import Picture
from core.models.cropping import squared
from core.models.model import ModelCard
from core.samples import Sample
from core.system.wording import counted, percent
from training.evaluation.scoring import Evaluation

STREAM_TITLES = {"fused": "Fused", "color": "Colour alone", "depth": "Depth alone"}
MISTAKES_SHOWN = 24
THUMBNAIL_SIDE = 112


@dataclass(frozen=True)
class Report:
    evaluation: Evaluation
    card: ModelCard
    sources: Sequence[str]  # where the samples came from
    skipped: Sequence[str]
    engine: str
    strictness: float
    notes: Sequence[str] = ()  # on the model, from opening it

    @property
    def title(self) -> str:
        return f"Model {self.card.id} ({self.card.recipe})"

    @property
    def split(self) -> str:
        total, seen = len(self.evaluation.verdicts), self.evaluation.trained_on
        learnt = "none" if not seen else "all" if seen == total else f"{seen:,}"
        origin = f"{counted(total, 'sample')} from {', '.join(self.sources)}"
        return f"{origin}; the model trained on {learnt} of them."

    @property
    def cautions(self) -> list[str]:
        evaluation, cautions = self.evaluation, list(self.notes)
        if evaluation.trained_on:
            cautions.append(
                f"The model was trained on {evaluation.trained_on:,} of these "
                f"{len(evaluation.verdicts):,} samples, so the scores flatter it. "
                "Evaluate on another recording."
            )
        if self.card.shortened:
            cautions.append("Shortened run: this model's training was cut short.")
        if not evaluation.taught:
            cautions.append("The model knows none of these classes, so there is no accuracy.")
        if self.skipped:
            cautions.append(f"Skipped {len(self.skipped):,}, such as: {self.skipped[0]}")
        return cautions

    @property
    def figures(self) -> list[tuple[str, str, str]]:
        """The headline scores: what each is, its value, and what it was counted over."""
        evaluation = self.evaluation
        counts, accuracy = evaluation.counts, evaluation.accuracy
        return [
            *(
                (title, percent(accuracy[stream]), _out_of(counts[stream]))
                for stream, title in STREAM_TITLES.items()
            ),
            (
                "Mean recall",
                percent(evaluation.mean_recall),
                f"over {counted(len(evaluation.classes), 'class')}",
            ),
            ("Taught kept", percent(evaluation.known_kept), _out_of(counts["fused"])),
            (
                "Untaught rejected",
                percent(evaluation.untaught_rejected),
                _out_of(len(evaluation.untaught)),
            ),
        ]

    def as_json(self) -> dict[str, Any]:
        return self.evaluation.as_json() | {
            "model": self.card.id,
            "recipe": self.card.recipe,
            "shortened": self.card.shortened,
            "split": self.split,
            "skipped": len(self.skipped),
            "engine": self.engine,
            "strictness": self.strictness,
        }


def _out_of(samples: int) -> str:
    return f"of {counted(samples, 'sample')}" if samples else "no samples"


def thumbnail(sample: Sample) -> Picture:
    """The sample's colour and depth, side by side."""
    frame = sample.files.load()
    box = sample.region(frame).box
    depth = jet(frame.depth_mm[box.slices], frame.intrinsics)
    pictures = frame.rgb[box.slices], depth
    return np.hstack([squared(each, THUMBNAIL_SIDE, "pad", (32, 32, 32)) for each in pictures])
