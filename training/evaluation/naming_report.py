"""The report on naming alone, where each object's box is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from core.samples import Sample
from core.system.wording import counted, percent
from training.evaluation.mistakes import Mistake
from training.evaluation.report import Figure, Report, Row
from training.evaluation.scoring import ClassScore, Evaluation, Verdict

STREAM_TITLES = {"fused": "Fused", "color": "Colour alone", "depth": "Depth alone"}
ONE_CLASS = "A model with one class has no wrong name to give, so its accuracy means nothing."


@dataclass(frozen=True, kw_only=True)
class NamingReport(Report):
    evaluation: Evaluation

    explanation = (
        "Each object's box was given. Accuracy is top-1 over samples of taught classes, before "
        "any “unknown” decision; the last two figures are that decision."
    )
    recall_title = "Recall"

    @property
    def samples(self) -> list[Sample]:
        return [each.sample for each in self.evaluation.verdicts]

    @property
    def cautions(self) -> list[str]:
        return super().cautions + [ONE_CLASS] * (len(self.card.classes) == 1)

    @property
    def figures(self) -> list[Figure]:
        evaluation = self.evaluation
        counts, accuracy = evaluation.counts, evaluation.accuracy
        over_classes = f"over {counted(len(evaluation.classes), 'class')}"
        rejected = percent(evaluation.untaught_rejected)
        return [
            *(
                Figure(title, percent(accuracy[stream]), _out_of(counts[stream]))
                for stream, title in STREAM_TITLES.items()
            ),
            Figure("Mean recall", percent(evaluation.mean_recall), over_classes),
            Figure("Taught kept", percent(evaluation.known_kept), _out_of(counts["fused"])),
            Figure("Untaught rejected", rejected, _out_of(len(evaluation.untaught))),
        ]

    @property
    def classes(self) -> list[ClassScore]:
        return self.evaluation.classes

    @property
    def mistakes(self) -> list[Mistake]:
        return list(map(_mistake, self.evaluation.mistakes))

    def sample_rows(self) -> Iterator[Row]:
        yield (
            *("file", "box", "label", "taught", "trained_on"),
            *("fused", "color", "depth", "confidence", "known"),
        )
        for each in self.evaluation.verdicts:
            sample = each.sample
            yield (
                *(str(sample.files.depth), " ".join(map(str, sample.box or ())), sample.label),
                *(each.truth is not None, sample.key in self.trained_on),
                *(each.fused, each.color, each.depth, round(each.confidence, 6), each.known),
            )

    def scores(self) -> dict[str, Any]:
        return self.evaluation.as_json()


def _mistake(verdict: Verdict) -> Mistake:
    shown = "" if verdict.known else ", but shown as unknown"
    fault = f"named {verdict.fused}, {percent(verdict.confidence)} sure{shown}"
    return Mistake(verdict.truth or "", fault, verdict.sample.files, verdict.sample.box)


def _out_of(samples: int) -> str:
    return f"of {counted(samples, 'sample')}" if samples else "no samples"
