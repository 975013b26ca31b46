"""No command at all: the window."""

import typer

from app.commands.shared.camera_options import CalibrationOptions, OptionalCameraOption
from app.commands.shared.options import DeviceOption, OptionalFolderOption
from app.commands.shared.output_options import LinesOption, MasksOption, PublishOption
from app.window.libraries import missing_library
from core.system.errors import UserError


def window(
    context: typer.Context,
    camera: OptionalCameraOption = None,
    project: OptionalFolderOption = None,
    device: DeviceOption = "auto",
    calibration: CalibrationOptions = None,
    lines: LinesOption = None,
    masks: MasksOption = False,
    publish: PublishOption = None,
) -> None:
    """Live RGB-D object recognition. With no command, opens the window."""
    if context.invoked_subcommand is None:
        if masks and lines is None:
            context.fail("--masks goes with --json-lines FILE.")
        try:
            from app.window.launch import open_window, run_until_closed
        except ImportError as error:
            if "PySide6" not in (error.path or ""):
                raise
            raise UserError(missing_library(f"Qt does not load: {error}")) from error

        opened = open_window(camera, calibration, project, device)
        if lines is not None:
            opened.bench.outputs.write_lines(lines, masks)
        if publish is not None:
            opened.bench.outputs.publish(publish)
        run_until_closed(opened)
    elif any((camera, project, calibration, lines, masks, publish)) or device != "auto":
        context.fail(f"Put the options after the command: {context.invoked_subcommand} --OPTION …")
