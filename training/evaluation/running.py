"""Running a project's models over labelled data: one for a report, or two for a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core.cameras.camera import Calibration
from core.engines.choice import open_engine
from core.models.model import Model
from core.project.names import class_key
from core.project.project import Project
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress
from training.datasets.reading import read_dataset
from training.evaluation.report import Report
from training.evaluation.scoring import evaluate
from training.features.extraction import extract, feature_cache
from training.monitoring.reporter import Comparison
from training.versions.opening import open_model


@dataclass(frozen=True)
class Material:
    """Labelled samples, and where they came from."""

    samples: Sequence[Sample] = ()
    sources: Sequence[str] = ()
    skipped: Sequence[str] = ()
    cache: Path | None = None  # where their features are kept
    calibrations: Sequence[str] = ()

    def __add__(self, other: "Material") -> "Material":
        """A sample that is in both counts once."""
        samples = {sample.key: sample for sample in (*self.samples, *other.samples)}
        return Material(
            list(samples.values()),
            list(dict.fromkeys((*self.sources, *other.sources))),
            list(dict.fromkeys((*self.skipped, *other.skipped))),
            calibrations=list(dict.fromkeys((*self.calibrations, *other.calibrations))),
        )


def dataset_material(path: Path, calibration: Calibration | None, progress: Progress) -> Material:
    dataset = read_dataset(path, calibration, progress)
    notes = dataset.calibration_notes()
    return Material(dataset.samples, [path.resolve().name], dataset.skipped, calibrations=notes)


def own_material(project: Project) -> Material:
    return Material(project.samples(), ["this project"], cache=feature_cache(project))


def report_on(
    project: Project, model: Model, material: Material, device: str, progress: Progress
) -> Report:
    if not material.samples:
        raise UserError(f"There are no labelled samples in {', '.join(material.sources)}.")
    engine = open_engine(model.streams, device, progress)
    found = extract(material.samples, engine, material.cache, progress)
    if not found.samples:
        raise UserError(f"None of the samples can be read. {found.skipped[0]}")
    strictness = project.settings().strictness
    seen = {sample.key for sample in found.samples if _has_seen(model, sample)}
    evaluation = evaluate(
        model.heads, found.features, found.samples, strictness=strictness, trained_on=seen
    )
    skipped = [*material.skipped, *found.skipped]
    return Report(evaluation, model.card, material.sources, skipped, engine.name, strictness)


def compare_with_active(
    project: Project, model_id: int, material: Material, device: str, progress: Progress
) -> Comparison | None:
    """None where no sample is fair to both models."""
    new, active = (open_model(project, each, device, progress) for each in (model_id, None))
    fair = replace(material, samples=_fair_samples(material.samples, [new, active]))
    if not fair.samples:
        return None
    ours, theirs = (report_on(project, each, fair, device, progress) for each in (new, active))
    return Comparison(
        active_id=active.card.id,
        new=ours.evaluation.accuracy,
        active=theirs.evaluation.accuracy,
        samples=len(ours.evaluation.verdicts),
        split=f"from {', '.join(material.sources)}",
    )


def _fair_samples(samples: Sequence[Sample], models: Sequence[Model]) -> list[Sample]:
    """Of classes that all know, and of groups that none has seen: neighbours are near copies."""
    shared = set.intersection(*({*map(class_key, model.heads.classes)} for model in models))
    seen = {each.group for each in samples for model in models if _has_seen(model, each)}
    return [each for each in samples if each.group not in seen and class_key(each.label) in shared]


def _has_seen(model: Model, sample: Sample) -> bool:
    return sample.key in model.trained_on or sample.key in model.streams.tuned_on
