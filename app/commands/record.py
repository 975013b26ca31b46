"""`record`: save a labelled session without the window."""

from typing import Annotated

import typer

from app.commands.shared.box_options import parse_box
from app.commands.shared.camera_options import CalibrationOptions, CameraOption
from app.commands.shared.options import OptionalFolderOption
from app.commands.shared.terminal import progress_bar, say
from core.system.errors import UserError


def record(
    camera: CameraOption,
    labels: Annotated[
        list[str],
        typer.Option("--label", metavar="NAME", help="The object's class: one, or one per --box."),
    ],
    boxes: Annotated[
        list[str] | None,
        typer.Option(
            "--box",
            metavar="L,T,R,B",
            help="An object in the first frame, which is then followed. May be repeated. "
            "Default: the object nearest to the middle.",
        ),
    ] = None,
    frames: Annotated[
        int | None,
        typer.Option("--frames", metavar="N", min=1, help="Stop after N. Default: at Ctrl-C."),
    ] = None,
    calibration: CalibrationOptions = None,
    folder: OptionalFolderOption = None,
) -> None:
    """Record a labelled session."""
    from app.commands.shared.recording import record_session
    from app.demo.project import project_for
    from core.cameras.capture.sources import make_camera
    from core.project.names import clean_name
    from core.project.project import Project

    drawn = [parse_box(text) for text in boxes or ()]
    if len(labels) not in (1, len(drawn)):
        raise UserError("Give one --label, or one for each --box.")
    names = [clean_name(label) for label in labels]
    project = Project(project_for(camera, folder))
    source = make_camera(camera, project.settings().camera, calibration)
    with progress_bar() as progress:
        outcome = record_session(project, source, names, drawn, frames, progress, say)
    print(outcome.summary)
    if outcome.error:
        raise UserError(outcome.error)
    if project.folder != project_for(None, folder):
        say(
            f'This is the demo\'s own project. To learn from it: train --project "{project.folder}"'
        )
