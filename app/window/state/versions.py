"""What the window shows of a project's model versions, read in one go on a worker thread."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from core.project.project import Project
from core.system.errors import UserError

if TYPE_CHECKING:
    from core.models.model import ModelCard


@dataclass(frozen=True)
class Versions:
    cards: Mapping[int, "ModelCard | UserError"] = field(default_factory=dict)
    active_id: int | None = None
    behind: bool = False  # the active model should catch up with the samples
    stamp: object = None  # changes whenever any of the above may have


def read_versions(project: Project, known: Versions) -> Versions:
    """Returns `known` itself, and at little cost, if nothing has changed."""
    from core.project.versions.refitting import needs_refit
    from core.project.versions.store import ModelStore

    store, behind = ModelStore(project), False
    active_id = store.readable_active_id()
    written = store.folder.stat().st_mtime_ns if store.folder.exists() else 0  # as by a refit
    stamp = project.revision(), store.ids(), active_id, written
    if stamp == known.stamp:
        return known
    with suppress(UserError):  # loading the model reports this; the versions must still be listed
        behind = needs_refit(store)
    return Versions(store.versions(), active_id, behind, stamp)
