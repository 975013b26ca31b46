"""Running a model over labelled data, for a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from core.cameras.camera import Calibration
from core.engines.choice import open_engine
from core.models.model import Model
from core.project.project import Project
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress
from training.datasets.reading import read_dataset
from training.evaluation.report import Report
from training.evaluation.scoring import evaluate
from training.features.extraction import extract, feature_cache


@dataclass(frozen=True)
class EvaluationSet:
    """Labelled samples, and where they came from."""

    samples: Sequence[Sample] = ()
    sources: Sequence[str] = ()
    skipped: Sequence[str] = ()
    cache: Path | None = None  # where their features are kept
    calibrations: Sequence[str] = ()

    def __add__(self, other: "EvaluationSet") -> "EvaluationSet":
        """A sample that is in both counts once."""
        samples = {sample.key: sample for sample in (*self.samples, *other.samples)}
        return EvaluationSet(
            list(samples.values()),
            list(dict.fromkeys((*self.sources, *other.sources))),
            list(dict.fromkeys((*self.skipped, *other.skipped))),
            calibrations=list(dict.fromkeys((*self.calibrations, *other.calibrations))),
        )


def dataset_samples(
    path: Path, calibration: Calibration | None, progress: Progress
) -> EvaluationSet:
    dataset = read_dataset(path, calibration, progress)
    notes = dataset.calibration_notes()
    return EvaluationSet(
        dataset.samples, [path.resolve().name], dataset.skipped, calibrations=notes
    )


def project_samples(project: Project) -> EvaluationSet:
    return EvaluationSet(project.samples(), ["this project"], cache=feature_cache(project))


def report_on(
    project: Project, model: Model, data: EvaluationSet, device: str, progress: Progress
) -> Report:
    if not data.samples:
        raise UserError(f"There are no labelled samples in {', '.join(data.sources)}.")
    engine = open_engine(model.streams, device, progress)
    found = extract(data.samples, engine, data.cache, progress)
    if not found.samples:
        raise UserError(f"None of the samples can be read. {found.skipped[0]}")
    strictness = project.settings().strictness
    seen = {sample.key for sample in found.samples if model.has_seen(sample.key)}
    evaluation = evaluate(
        model.heads, found.features, found.samples, strictness=strictness, trained_on=seen
    )
    skipped = [*data.skipped, *found.skipped]
    return Report(evaluation, model.card, data.sources, skipped, engine.name, strictness)
