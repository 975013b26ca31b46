"""The samples that a training run holds out, and what it made of them.

A saved model has learnt those too, so scoring it on them again would flatter it. The verdicts of
the run are kept beside it instead.
"""

from collections.abc import Sequence

import numpy as np
from pydantic import NonNegativeInt, ValidationError

from core.models.model import Model
from core.project.names import class_key
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.samples import Sample
from core.system.errors import UserError
from core.system.validated import Validated
from training.datasets.holdout import Split, hold_out
from training.evaluation.naming_report import NamingReport
from training.evaluation.scoring import Evaluation, Verdict

Place = NonNegativeInt  # among the model's classes, whose names may change


class _Kept(Validated):
    strictness: float
    # By a sample's key: the names by both streams, colour and depth, the confidence, and "known".
    verdicts: dict[str, tuple[Place, Place | None, Place | None, float, bool]]


def validation_split(samples: Sequence[Sample]) -> Split:
    """No model is judged by labels that a model gave."""
    split = hold_out(samples)
    is_guess = np.array([samples[row].model_labelled for row in split.validation], bool)
    train = np.union1d(split.train, split.validation[is_guess])
    return Split(train, split.validation[~is_guess], split.description)


def keep_verdicts(project: Project, model: Model, validated: Evaluation, strictness: float) -> None:
    places: dict[str | None, int] = {name: at for at, name in enumerate(model.heads.classes)}
    verdicts = {
        v.sample.key: (
            places[v.fused],
            places.get(v.color),
            places.get(v.depth),
            v.confidence,
            v.known,
        )
        for v in validated.verdicts
    }
    kept = _Kept(strictness=strictness, verdicts=verdicts)
    ModelStore(project).keep_held_out(model.card.id, kept.model_dump_json().encode())


def held_out_report(project: Project, model_id: int) -> NamingReport:
    """With the labels as they are now."""
    store = ModelStore(project)
    model, content = store.read(model_id), store.held_out(model_id)
    if content is None:
        raise UserError(f"Model {model_id} held out no samples. Evaluate it on a dataset.")
    names: dict[int | None, str] = dict(enumerate(model.heads.classes))
    spelling = {class_key(name): name for name in model.heads.classes}
    verdicts = []
    try:
        kept = _Kept.model_validate_json(content)
        for sample in (each for each in project.samples() if each.key in kept.verdicts):
            fused, color, depth, confidence, known = kept.verdicts[sample.key]
            given = names[fused], names.get(color), names.get(depth)
            truth = spelling.get(class_key(sample.label))
            verdicts.append(Verdict(sample, truth, *given, confidence, known))
    except (ValidationError, KeyError) as error:
        raise UserError(f"The held-out scores of model {model_id} are damaged.") from error
    gone = ["a sample that has been deleted since."] * (len(kept.verdicts) - len(verdicts))
    sources = ["those held out, as scored before its last fit"]
    return NamingReport(
        model.card,
        sources,
        gone,
        "the engine of its training run",
        kept.strictness,
        evaluation=Evaluation(verdicts),
    )
