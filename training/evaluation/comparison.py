"""Whether a new model is worse than the active one, judged on samples that neither learnt from."""

from collections.abc import Sequence

import numpy as np

from core.engines.choice import open_engine
from core.models.model import Model
from core.project.project import Project
from core.samples import Sample
from core.system.progress import Progress
from training.datasets.holdout import Split
from training.evaluation.scoring import Accuracy, Evaluation, Verdict
from training.features.extraction import feature_cache, sample_features
from training.monitoring.reporter import Comparison
from training.runs.trainer import Tuned, score


def compare(
    new: Evaluation,
    active: Model,
    project: Project,
    samples: Sequence[Sample],
    split: Split,
    device: str,
    progress: Progress,
) -> Comparison | None:
    """`new` is the new model's validation on `split`. None if there is nothing to compare.

    The active model's closed-form heads have usually seen every sample, so they are fitted again
    without the held-out ones, for the classes that it knows. What its streams were tuned on cannot
    be undone, and is left out.
    """
    fair = np.array([samples[row].key not in active.streams.tuned_on for row in split.validation])
    if not fair.any():
        return None
    engine = open_engine(active.streams, device, progress)
    features = sample_features(samples, engine, feature_cache(project), progress)
    heads = active.heads
    taught = split.train[np.isin([samples[row].label for row in split.train], heads.classes)]
    if not heads.adopted and len(taught):
        heads = Tuned(active.streams).heads(features, samples, taught)
    theirs = score(heads, features, samples, split.validation[fair])
    return Comparison(
        active_id=active.card.id,
        new=_accuracy([new.verdicts[place] for place in np.flatnonzero(fair).tolist()]),
        active=_accuracy(theirs.verdicts),
        samples=len(theirs.verdicts),
        split=split.description,
    )


def is_worse(comparison: Comparison) -> bool:
    return (comparison.new["fused"] or 0) < (comparison.active["fused"] or 0)


def _accuracy(verdicts: Sequence[Verdict]) -> Accuracy:
    """A class that a model was never taught counts against it."""
    evaluation = Evaluation(verdicts)
    taught = len(evaluation.taught) / len(verdicts)
    return {name: share and share * taught for name, share in evaluation.accuracy.items()}
