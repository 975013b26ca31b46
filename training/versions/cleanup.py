"""Clearing away what no model version needs, and what killed runs have left."""

from collections.abc import Sequence
from contextlib import suppress

from core.engines import compiled
from core.models.model import ModelCard
from core.project.project import Project
from core.project.versions import pruning
from core.project.versions.store import ModelStore
from core.system.errors import UserError
from training.features.cache import prune_caches
from training.features.extraction import feature_cache
from training.runs import workspace


def clean_up(project: Project, deleted: Sequence[ModelCard] = ()) -> None:
    """It is safe beside other processes. What cannot be cleared now is left for the next time."""
    store = ModelStore(project)
    with suppress(UserError, OSError):
        workspace.clear_leftovers(project)
    with suppress(UserError, OSError):
        compiled.prune(pruning.prune(store))
        prune_caches(workspace.inside(project, feature_cache(project)), store.cards(), deleted)


def delete_version(project: Project, model_id: int) -> None:
    """With the weights and caches that only it needed."""
    store = ModelStore(project)
    deleted = [card for card in store.cards() if card.id == model_id]
    pruning.delete_version(store, model_id)
    clean_up(project, deleted)
