"""Making a model version: hold out, train, validate, fit on everything, save and activate."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

import numpy as np

from core.engines.choice import open_engine
from core.models.heads import Features
from core.models.model import Model, ModelCard, Validation
from core.project.contents import Advice, learnable
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress
from core.system.validated import Validated
from core.system.wording import counted
from training.datasets.holdout import Split
from training.evaluation.comparison import compare_on_held_out
from training.evaluation.held_out import keep_verdicts, validation_split
from training.evaluation.scoring import Evaluation, evaluate
from training.evaluation.uncertainty import independent_tests
from training.evaluation.weak_spots import confusions
from training.evaluation.wording import compared, validated_as
from training.features.extraction import feature_cache
from training.guiding import guidance_from
from training.heads.guidance import Guidance
from training.monitoring.reporter import Comparison, Reporter
from training.recipes.recipe import Recipe
from training.recipes.request import TrainingRequest
from training.runs import workspace
from training.runs.trainer import Trainer, Tuned
from training.teach import activate_keeping_classes
from training.versions.cleanup import clean_up
from training.versions.opening import made_usable

WARNINGS_SHOWN = 3


class Outcome(Validated):
    model_id: int
    activated: bool
    validation: Validation | None
    comparison: Comparison | None
    shortened: bool
    summary: str  # what was trained, and how well it did
    verdict: str  # whether it became active, and why

    def by_stage(self, recipe: Recipe) -> dict[str, float]:
        """The held-out accuracy of the part of the model that each stage trained."""
        accuracy = self.validation.accuracy if self.validation else {}
        parts = {
            name: stage.trains.replace("fusion", "fused") for name, stage in recipe.stages.items()
        }
        return {
            name: share for name, part in parts.items() if (share := accuracy.get(part)) is not None
        }


def train(
    project: Project,
    request: TrainingRequest,
    *,
    device: str = "auto",
    resume: bool = False,
    activate: bool = True,
    reporter: Reporter | None = None,
) -> Outcome:
    """Nothing about the active model changes until the very last step."""
    reporter = reporter or Reporter()
    stored = project.samples()
    everything = learnable(stored)
    if not everything:
        raise UserError(
            f"{project.folder} has no classes to train on. Teach an object in the window, "
            "or add samples with the record or import command."
        )
    request.choose(everything)  # an absent class is refused before an earlier run is cleared away
    store, folder = ModelStore(project), workspace.run_folder(project, request)
    clean_up(project)  # what a killed run left may be the room that this one needs
    with workspace.working_in(folder):
        earlier = workspace.begun_with(folder, everything) if resume else None
        if earlier is None:
            workspace.begin(folder, request, everything)
        samples = earlier or everything
        with closing(
            Trainer(project, request, request.choose(samples), device, folder, reporter)
        ) as trainer:
            split = validation_split(trainer.samples)
            tuned = trainer.tune(split, folder)
        tuned, features = trainer.extract_features(tuned, will_keep=True)
        advice = project.advice()
        engine_for = partial(open_engine, tuned.streams, device, reporter.progress)
        guidance = guidance_from(advice, engine_for, feature_cache(project))

        reporter.progress("Validating", 0, 0)
        strictness = project.settings().strictness
        validated = _validate(tuned, features, trainer.samples, split, guidance, strictness)
        by_key = {sample.key: sample for sample in samples}
        whole = [by_key[sample.key] for sample in trainer.samples]  # with any colour left out
        active = _active_model(store, device, reporter.progress, trainer.notes)
        comparison = None
        if active:
            comparison = compare_on_held_out(
                validated, active, project, whole, split, device, reporter.progress
            )

        reporter.progress("Fitting the heads to all the samples", 0, 0)
        model = store.save(
            tuned.streams,
            tuned.heads(features, trainer.samples, np.arange(len(trainer.samples)), guidance),
            recipe=request.recipe.name,
            samples=trainer.samples,
            advice=advice,
            validation=_validation(validated, split, trainer.samples),
            shortened=request.is_shortened or tuned.stopped_early,
            left_out=_left_out(project, samples, request),
        )
        if model.card.validation:
            keep_verdicts(project, model, validated, strictness)

    activated = activate and not (comparison and comparison.is_worse)
    verdict = _verdict(comparison, activated, active.card.id if active else None, model.card.id)
    if activated:
        begun_with = list(samples), advice
        verdict += _activate(store, model, request, begun_with, device, reporter.progress)
    if waiting := len(stored) - len(everything):
        trainer.notes.append(
            f"Not learnt until reviewed: {counted(waiting, 'model-labelled sample')}."
        )
    warnings = [each.text for each in confusions(model.heads)[:WARNINGS_SHOWN]]
    resumed = ["It went on from an interrupted run."] if earlier else []
    return Outcome(
        model_id=model.card.id,
        activated=activated,
        validation=model.card.validation,
        comparison=comparison,
        shortened=model.card.shortened,
        summary="\n".join([_summary(model.card), *resumed, *trainer.notes, *warnings]),
        verdict=verdict,
    )


def _validate(
    tuned: Tuned,
    features: Features,
    samples: Sequence[Sample],
    split: Split,
    guidance: Guidance,
    strictness: float,
) -> Evaluation:
    """How heads that know only the split's training samples do on the others."""
    if not len(held_out := split.validation):
        return Evaluation([])
    heads = tuned.heads(features, samples, split.train, guidance)
    return evaluate(
        heads, features[held_out], [samples[row] for row in held_out], strictness=strictness
    )


def _left_out(project: Project, samples: Sequence[Sample], request: TrainingRequest) -> list[int]:
    names = {each.label for each in samples} - {each.label for each in request.choose(samples)}
    return [each.id for each in project.classes() if each.name in names]


def _active_model(
    store: ModelStore, device: str, progress: Progress, notes: list[str]
) -> Model | None:
    """A damaged one is no reason to lose the new one: training again is the remedy."""
    try:
        if store.active_id() is None:
            return None
        active = store.read()
        for file in active.streams.files.values():
            file.verified()
        engine_for = partial(open_engine, device=device, progress=progress)
        return made_usable(store.project, active, engine_for, progress, notes.append)
    except UserError as error:
        notes.append(f"It could not be compared with the active model: {error}")
        return None


def _validation(
    validated: Evaluation, split: Split, samples: Sequence[Sample]
) -> Validation | None:
    """A lone class cannot be mistaken for another, so a score would say nothing."""
    if not validated.verdicts or len({each.label for each in samples}) == 1:
        return None
    return Validation(
        accuracy=validated.accuracy,
        samples=len(validated.verdicts),
        split=split.description,
        tests=independent_tests([each.sample for each in validated.verdicts]),
    )


def _activate(
    store: ModelStore,
    model: Model,
    request: TrainingRequest,
    begun_with: tuple[list[Sample], Advice],
    device: str,
    progress: Progress,
) -> str:
    """Make the model active, with anything that was taught while it trained."""
    project, model_id = store.project, model.card.id
    is_partial = request.classes or request.depth_only
    if is_partial or (learnable(project.samples()), project.advice()) == begun_with:
        store.activate(model_id, automatic=not is_partial)
        return ""
    active = activate_keeping_classes(project, model_id, device, progress)
    return "" if active == model_id else f" With what was taught meanwhile, it is model {active}."


def _summary(card: ModelCard) -> str:
    classes = counted(len(card.classes), "class")
    made = (
        f"Model {card.id} ({card.recipe}{', shortened' if card.shortened else ''}) learnt "
        f"{classes} from {counted(card.samples, 'sample')}."
    )
    return f"{made}\n{validated_as(card)}"


def _verdict(comparison: Comparison | None, activated: bool, active: int | None, new: int) -> str:
    if active is None:
        grounds = ""
    elif comparison is None:
        grounds = f"There is no data that neither it nor model {active} has learnt from. "
    else:
        grounds = f"{compared(comparison)} "
        if comparison.is_worse and comparison.finding == "unclear":
            grounds += "But it scored lower. "
    if activated:
        return f"{grounds}Model {new} is now active."
    stays = "" if active is None else f"Model {active} stays active. "
    return f"{grounds}{stays}To use the new one, run: models use {new}"
