"""What the window shows of a project's samples, read in one go on a worker thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from core.project.contents import ClassInfo, SessionInfo
from core.project.lesson import Hint, hints
from core.project.project import Project


@dataclass(frozen=True)
class Overview:
    revision: int | None = None  # None until the project has been read
    classes: Sequence[ClassInfo] = ()
    sessions: Sequence[SessionInfo] = ()
    trash: Sequence[SessionInfo] = ()
    hints: Sequence[Hint] = ()
    undo: str | None = None
    redo: str | None = None

    @cached_property
    def class_ids(self) -> dict[str, int]:
        return {each.name: each.id for each in self.classes}


def read_overview(project: Project, known: Overview) -> Overview:
    """Returns `known` itself, and at little cost, if nothing has changed."""
    if (revision := project.revision()) == known.revision:
        return known
    classes = project.classes()
    lists = project.sessions(), project.trash(), hints(classes)
    return Overview(revision, classes, *lists, project.next_undo(), project.next_redo())
