"""A new model against the active one, on samples that neither learnt from."""

from collections.abc import Sequence
from dataclasses import replace

from core.engines.choice import open_engine
from core.models.model import Model
from core.project.names import class_key
from core.project.project import Project
from core.samples import Sample
from core.system.progress import Progress
from training.datasets.holdout import Split
from training.evaluation.running import EvaluationSet, report_on
from training.evaluation.scoring import Accuracy, Evaluation, Verdict, evaluate
from training.features.extraction import feature_cache, sample_features
from training.guiding import guidance_from
from training.heads.fitting import fit_heads
from training.monitoring.reporter import Comparison
from training.versions.opening import open_model


def compare_on_held_out(
    new: Evaluation,
    active: Model,
    project: Project,
    samples: Sequence[Sample],
    split: Split,
    device: str,
    progress: Progress,
) -> Comparison | None:
    """`new` is the new model's validation on `split`. None if no sample is fair to both.

    The active model's closed-form heads have usually seen every sample, so they are fitted again
    without the held-out ones, for the classes that it knows. What its streams were tuned on cannot
    be undone, and is left out.
    """
    held_out = (samples[row] for row in split.validation)
    if not (fair := [each for each in held_out if each.key not in active.streams.tuned_on]):
        return None
    engine, cache = open_engine(active.streams, device, progress), feature_cache(project)
    taught = [samples[row] for row in split.train if samples[row].label in active.heads.classes]
    if taught and not active.heads.backpropagated:
        features = sample_features(taught, engine, cache, progress)
        guidance = guidance_from(project.advice(), lambda: engine, cache)
        heads = fit_heads(features, taught, active.streams.architecture, guidance)
        active = replace(active, heads=heads)
    theirs = evaluate(active.heads, sample_features(fair, engine, cache, progress), fair)
    return _compare(new, theirs, active, split.description)


def compare_on_unseen(
    project: Project, model_id: int, data: EvaluationSet, device: str, progress: Progress
) -> Comparison | None:
    """On classes that both know, and groups that neither has seen: neighbours are near copies."""
    models = [open_model(project, each, device, progress) for each in (model_id, None)]
    shared = set.intersection(*({*map(class_key, model.heads.classes)} for model in models))
    seen = {each.group for each in data.samples for model in models if model.has_seen(each.key)}
    fair = [s for s in data.samples if s.group not in seen and class_key(s.label) in shared]
    if not fair:
        return None
    data = replace(data, samples=fair)
    new, theirs = (report_on(project, each, data, device, progress).evaluation for each in models)
    return _compare(new, theirs, models[1], f"from {', '.join(data.sources)}")


def _compare(new: Evaluation, theirs: Evaluation, active: Model, split: str) -> Comparison:
    """Over the samples that the active model was scored on."""
    keys = {each.sample.key for each in theirs.verdicts}
    return Comparison(
        active_id=active.card.id,
        new=_accuracy([each for each in new.verdicts if each.sample.key in keys]),
        active=_accuracy(theirs.verdicts),
        samples=len(theirs.verdicts),
        split=split,
    )


def _accuracy(verdicts: Sequence[Verdict]) -> Accuracy:
    """A class that a model was never taught counts against it."""
    evaluation = Evaluation(verdicts)
    taught = len(evaluation.taught) / len(verdicts)
    return {name: share and share * taught for name, share in evaluation.accuracy.items()}
