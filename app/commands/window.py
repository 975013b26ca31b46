"""No command at all: the window."""

import typer

from app.commands.shared.camera_options import (
    DepthScaleOption,
    IntrinsicsOption,
    OptionalCameraOption,
    RotatedBitsOption,
    TrustAlignmentOption,
    calibration_from,
)
from app.commands.shared.options import DeviceOption, OptionalProjectOption


def window(
    context: typer.Context,
    camera: OptionalCameraOption = None,
    project: OptionalProjectOption = None,
    device: DeviceOption = "auto",
    depth_scale: DepthScaleOption = None,
    intrinsics: IntrinsicsOption = None,
    rotated_bits: RotatedBitsOption = None,
    trust_alignment: TrustAlignmentOption = False,
) -> None:
    """Live RGB-D object recognition. With no command, opens the window."""
    describes = depth_scale or intrinsics or rotated_bits is not None or trust_alignment
    if context.invoked_subcommand is None:
        from app.window.launch import open_window, run_until_closed

        calibration = calibration_from(depth_scale, intrinsics, rotated_bits, trust_alignment)
        run_until_closed(open_window(camera, calibration, project, device))
    elif camera or project or describes or device != "auto":
        context.fail(f"Put the options after the command: {context.invoked_subcommand} --OPTION …")
