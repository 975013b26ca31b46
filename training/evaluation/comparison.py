"""A new model against the active one, on samples that neither learnt from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.engines.choice import open_engine
from core.models.model import Model
from core.project.names import class_key
from core.project.project import Project
from core.samples import Sample
from core.system.progress import Progress
from training.datasets.holdout import Split
from training.evaluation.running import EvaluationSet, report_on
from training.evaluation.scoring import Evaluation, Verdict, evaluate
from training.evaluation.uncertainty import independent_tests, likely_change
from training.features.extraction import feature_cache, sample_features
from training.guiding import guidance_from
from training.heads.fitting import fit_heads
from training.monitoring.reporter import Comparison
from training.versions.opening import open_model

SCORES = ("named", "fused", "color", "depth")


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
    features = sample_features(fair, engine, cache, progress)
    theirs = evaluate(active.heads, features, fair, strictness=project.settings().strictness)
    is_lone_class = len({each.label for each in samples}) == 1
    return _compare(new, theirs, active, split.description, is_lone_class)


def compare_on_unseen(
    project: Project, model_id: int, data: EvaluationSet, device: str, progress: Progress
) -> Comparison | None:
    """On classes that both know, and groups that neither has seen: neighbours are near copies."""
    models = [open_model(project, each, device, progress) for each in (model_id, None)]
    shared = set.intersection(*({*map(class_key, model.heads.classes)} for model in models))
    seen = {each.group for each in data.samples for model in models if model.has_seen(each.key)}
    fair = [s for s in data.samples if s.group not in seen and class_key(s.label) in shared]
    data = replace(data, samples=[each for each in fair if not each.model_labelled])
    if not data.samples:
        return None
    new, theirs = (report_on(project, each, data, device, progress).evaluation for each in models)
    is_lone_class = any(len(model.heads.classes) == 1 for model in models)
    return _compare(new, theirs, models[1], f"from {', '.join(data.sources)}", is_lone_class)


def _compare(
    new: Evaluation, theirs: Evaluation, active: Model, split: str, is_lone_class: bool
) -> Comparison:
    """Over the samples that the active model was scored on."""
    ours = {each.sample.key: each for each in new.verdicts}
    pairs = [(_hits(ours[each.sample.key]), _hits(each)) for each in theirs.verdicts]
    tests = independent_tests([each.sample for each in theirs.verdicts])
    after, before, change = {}, {}, {}
    for score in SCORES:
        hits = (
            [] if is_lone_class and score != "named" else [(a[score], b[score]) for a, b in pairs]
        )
        after[score], before[score] = _share(a for a, _ in hits), _share(b for _, b in hits)
        if both := [(a, b) for a, b in hits if a is not None and b is not None]:
            gained, lost = sum(a > b for a, b in both), sum(a < b for a, b in both)
            change[score] = likely_change(gained / len(both), lost / len(both), tests)
    return Comparison(
        active_id=active.card.id,
        new=after,
        active=before,
        samples=len(pairs),
        split=split,
        tests=tests,
        change=change,
    )


def _hits(verdict: Verdict) -> dict[str, bool | None]:
    """A class that a model was never taught counts against it. None for a stream that is absent."""
    given = {"fused": verdict.fused, "color": verdict.color, "depth": verdict.depth}
    hits = {score: None if name is None else name == verdict.truth for score, name in given.items()}
    return hits | {"named": verdict.known and verdict.fused == verdict.truth}


def _share(hits: Iterable[bool | None]) -> float | None:
    counted = [hit for hit in hits if hit is not None]
    return sum(counted) / len(counted) if counted else None
