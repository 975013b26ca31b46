"""Options that choose a camera, and describe a folder that does not describe itself."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from core.cameras.camera import Calibration

_CAMERA = typer.Option(
    "--camera",
    metavar="C",
    help="kinect, kinect1, kinect2, realsense, realsense:SERIAL, demo, "
    "or the path of a folder of frames or of a .bag or .db3 recording.",
)
CameraOption = Annotated[str, _CAMERA]
OptionalCameraOption = Annotated[str | None, _CAMERA]
DepthScaleOption = Annotated[
    float | None,
    typer.Option(
        "--depth-scale",
        metavar="UNITS",
        help="A folder's depth units per metre: 1000 for millimetres, 1 for metres.",
    ),
]
IntrinsicsOption = Annotated[
    str | None,
    typer.Option("--intrinsics", metavar="FX,FY,CX,CY", help="A folder's intrinsics, in pixels."),
]


def calibration_from(depth_scale: float | None, intrinsics: str | None) -> "Calibration":
    from core.cameras.camera import Calibration
    from core.errors import UserError
    from core.frame import Intrinsics

    if intrinsics is None:
        return Calibration(depth_scale)
    try:
        fx, fy, cx, cy = map(float, intrinsics.replace(",", " ").split())
    except ValueError as error:
        raise UserError(
            f"--intrinsics takes four numbers, such as 525,525,319.5,239.5, not {intrinsics!r}."
        ) from error
    return Calibration(depth_scale, Intrinsics(fx, fy, cx, cy))
