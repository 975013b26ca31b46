"""Refitting the heads of a model that was saved under another definition than today's.

Its streams, its number and its own files stay as they are, and its old heads are never run.
"""

from core.engines.engine import Engine
from core.models.model import Model
from core.project.contents import learnable
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress
from core.system.wording import counted
from training.features.extraction import extract, feature_cache
from training.guiding import guidance_from
from training.heads.fitting import fit_heads
from training.recipes.request import without_color

CAUSE = "was made by a release that looks at objects in another way"


def samples_to_refit(project: Project, model: Model) -> list[Sample]:
    """Those that it learnt from. A class with none of those left takes the ones that it has now."""
    known = {each.id for each in model.card.classes}
    names = {each.name for each in project.classes() if each.id in known}
    samples = learnable(project.samples())
    replaced = names - {each.label for each in samples if each.key in model.trained_on}
    chosen = [each for each in samples if each.key in model.trained_on or each.label in replaced]
    return chosen if "color" in model.card.streams else list(map(without_color, chosen))


def migrate(
    project: Project, model: Model, samples: list[Sample], engine: Engine, progress: Progress
) -> tuple[Model, str]:
    """The refitted model, and what to tell the user."""
    store, card = ModelStore(project), model.card
    # The cache goes by a sample's key, which does not tell that its colour was left out.
    cache = feature_cache(project) if "color" in card.streams else None
    activity = f"Refitting model {card.id} for this release"
    found = extract(samples, engine, cache, lambda _, done, total: progress(activity, done, total))
    if not found.samples:
        raise UserError(
            f"Model {card.id} {CAUSE}, and none of its samples can be read to refit it. "
            f"{found.skipped[0]}"
        )
    progress(activity, 0, 0)
    advice = project.advice()
    guidance = guidance_from(advice, lambda: engine, cache)
    heads = fit_heads(found.features, found.samples, card.architecture, guidance)
    refitted = store.with_heads(model, heads, found.samples, advice)
    note = (
        f"Model {card.id} {CAUSE}, so its heads were refitted from "
        f"{counted(len(found.samples), 'sample')}. Its networks are unchanged."
    )
    if card.backpropagated:
        note += " Closed-form heads replace its trained ones; train again to get those back."
    try:
        store.save_beside(refitted)
    except UserError as error:
        note += f" That will be done each time, as the result could not be saved. {error}"
    return refitted, note
