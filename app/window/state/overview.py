"""What the window shows of a project, read in one go on a worker thread."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from core.project.contents import ClassInfo, SessionInfo
from core.project.lesson import Hint, hints
from core.project.project import Project
from core.system.errors import UserError

if TYPE_CHECKING:
    from core.models.model import ModelCard


@dataclass(frozen=True)
class Overview:
    revision: int | None = None  # None until the project has been read
    classes: Sequence[ClassInfo] = ()
    sessions: Sequence[SessionInfo] = ()
    hints: Sequence[Hint] = ()
    versions: Mapping[int, "ModelCard | UserError"] = field(default_factory=dict)
    active_id: int | None = None
    undo: str | None = None
    redo: str | None = None
    behind: bool = False  # the active model should catch up with the samples
    models_written: int = 0  # when their folder last changed, as when a version is refitted

    @cached_property
    def class_ids(self) -> dict[str, int]:
        return {each.name: each.id for each in self.classes}


def read_overview(project: Project, known: Overview) -> Overview:
    """Returns `known` itself, and at little cost, if nothing has changed."""
    from core.project.versions.refitting import needs_refit
    from core.project.versions.store import ModelStore

    store, revision = ModelStore(project), project.revision()
    try:
        active_id = store.active_id()
    except UserError:  # loading the model reports this; the versions must still be listed
        active_id = None
    written = store.folder.stat().st_mtime_ns if store.folder.exists() else 0
    before = known.revision, [*known.versions], known.active_id, known.models_written
    if (revision, store.ids(), active_id, written) == before:
        return known
    behind = False
    with suppress(UserError):  # likewise
        behind = needs_refit(store)
    return Overview(
        revision,
        project.classes(),
        project.sessions(),
        hints(project),
        store.versions(),
        active_id,
        project.next_undo(),
        project.next_redo(),
        behind,
        written,
    )
