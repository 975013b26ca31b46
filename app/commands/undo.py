"""`undo`, `redo` and `trash`: the project's history, without the window."""

from typing import Annotated

import typer

from app.commands.shared.options import ProjectOption
from core.system.errors import UserError
from core.system.wording import counted

COMMANDS = ("undo", "redo", "trash")


def undo(project: ProjectOption) -> None:
    """Take back the last lesson, recording, import or edit."""

    if project.next_undo() is None:
        raise UserError(f"{project.folder} has nothing to undo.")
    print(f"Undone: {project.undo()}")


def redo(project: ProjectOption) -> None:
    """Bring back what was last undone."""

    if project.next_redo() is None:
        raise UserError(f"{project.folder} has nothing to redo.")
    print(f"Redone: {project.redo()}")


def trash(
    project: ProjectOption,
    empty: Annotated[
        bool, typer.Option("--empty", help="Erase them. This cannot be undone.")
    ] = False,
) -> None:
    """List the sessions in the trash."""

    sessions = project.trash()
    for session in sessions:
        print(f"{counted(session.frames, 'frame'):>14}  {session.name}")
    if empty and project.revision():
        project.empty_trash()
    print(f"{'Erased' if empty else 'The trash holds'} {counted(len(sessions), 'session')}.")
