"""Running a model over labelled data, for a report."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from core.cameras.camera import Calibration
from core.engines.choice import open_engine
from core.engines.engine import Engine
from core.images import DamagedImage, read_size
from core.models.model import Model
from core.project.names import class_key
from core.project.project import Project
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress
from training.datasets.reading import read_dataset
from training.evaluation.hands_free import evaluate_hands_free
from training.evaluation.hands_free_report import HandsFreeReport
from training.evaluation.naming_report import NamingReport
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

    @property
    def labels(self) -> list[str]:
        return sorted({sample.label for sample in self.samples}, key=class_key)

    def mapped(self, classes: Mapping[str, str]) -> "EvaluationSet":
        """With these labels standing for these classes, as `coffee_mug` may for `mug`."""
        by_key = {class_key(label): name for label, name in classes.items()}
        samples = [
            replace(each, label=by_key.get(class_key(each.label), each.label))
            for each in self.samples
        ]
        return replace(self, samples=samples)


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
) -> NamingReport:
    engine = _engine_for(model, data, device, progress)
    found = extract(data.samples, engine, data.cache, progress)
    if not found.samples:
        raise UserError(f"None of the samples can be read. {found.skipped[0]}")
    strictness = project.settings().strictness
    evaluation = evaluate(model.heads, found.features, found.samples, strictness=strictness)
    facts = [*data.skipped, *found.skipped], engine.name, strictness, _seen(model, data)
    return NamingReport(model.card, data.sources, *facts, evaluation=evaluation)


def hands_free_report_on(
    project: Project, model: Model, data: EvaluationSet, device: str, progress: Progress
) -> HandsFreeReport:
    """With the project's range, region and strictness, as `recognize` has them."""
    engine, settings = _engine_for(model, data, device, progress), project.settings()
    scenes = [sample for sample in data.samples if not _is_crop(sample)]
    if not scenes:
        raise UserError(
            f"The pictures of {', '.join(data.sources)} are cropped to their objects, so there is "
            "nothing to find. Evaluating hands-free needs whole frames with boxes."
        )
    crops = ["a picture that is cropped to its object."] * (len(data.samples) - len(scenes))
    evaluation = evaluate_hands_free(model, engine, scenes, settings, progress)
    if not evaluation.cases:
        raise UserError(f"None of the frames can be read. {evaluation.skipped[0]}")
    skipped = [*data.skipped, *evaluation.skipped, *crops]
    facts = skipped, engine.name, settings.strictness, _seen(model, data)
    return HandsFreeReport(model.card, data.sources, *facts, evaluation=evaluation)


def _engine_for(model: Model, data: EvaluationSet, device: str, progress: Progress) -> Engine:
    if not data.samples:
        raise UserError(f"There are no labelled samples in {', '.join(data.sources)}.")
    return open_engine(model.streams, device, progress)


def _seen(model: Model, data: EvaluationSet) -> set[str]:
    return {sample.key for sample in data.samples if model.has_seen(sample.key)}


def _is_crop(sample: Sample) -> bool:
    """A project gives each crop a box that fills it."""
    if sample.box is None:
        return True
    with suppress(DamagedImage):
        return sample.box[:2] == (0, 0) and sample.box[2:] == read_size(sample.files.depth)
    return False
