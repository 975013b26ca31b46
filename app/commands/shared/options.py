"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from core.system.folders import default_project

if TYPE_CHECKING:
    from core.project.project import Project

FolderOption = Annotated[
    Path,
    typer.Option(
        "--project",
        metavar="DIR",
        default_factory=default_project,
        show_default=False,
        help="The project folder. Default: a per-user folder.",
    ),
]
OptionalFolderOption = Annotated[
    Path | None,
    typer.Option(
        "--project",
        metavar="DIR",
        help="The project folder. Default: a per-user folder; the demo camera has its own.",
    ),
]
DeviceOption = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option("--device", help="Where the networks run.")
]
ModelOption = Annotated[
    int | None, typer.Option("--model", metavar="ID", help="A model version. Default: the active.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def _project_in(folder: FolderOption) -> "Project":
    from core.project.project import Project

    return Project(folder)


ProjectOption = Annotated["Project", _project_in]
