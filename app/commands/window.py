"""No command at all: the window."""

import typer

from app.commands.shared.camera_options import CalibrationOptions, OptionalCameraOption
from app.commands.shared.options import DeviceOption, OptionalFolderOption


def window(
    context: typer.Context,
    camera: OptionalCameraOption = None,
    project: OptionalFolderOption = None,
    device: DeviceOption = "auto",
    calibration: CalibrationOptions = None,
) -> None:
    """Live RGB-D object recognition. With no command, opens the window."""
    if context.invoked_subcommand is None:
        from app.window.launch import open_window, run_until_closed

        run_until_closed(open_window(camera, calibration, project, device))
    elif camera or project or calibration or device != "auto":
        context.fail(f"Put the options after the command: {context.invoked_subcommand} --OPTION …")
