"""Options that choose a camera, and describe a folder that does not describe itself."""

from typing import TYPE_CHECKING, Annotated

import typer

from core.system.errors import UserError

if TYPE_CHECKING:
    from core.cameras.camera import Calibration

_CAMERA = typer.Option(
    "--camera",
    metavar="C",
    help="kinect, kinect1, kinect2, realsense, realsense:SERIAL, ros2:NAMESPACE, demo, "
    "or the path of a folder of frames or of a .bag, .db3 or .mcap recording.",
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
RotatedBitsOption = Annotated[
    bool | None,
    typer.Option(
        "--rotated-bits/--no-rotated-bits",
        show_default=False,
        help="Whether a folder's depth is rotated by three bits, as in SUN RGB-D.",
    ),
]
TrustAlignmentOption = Annotated[
    bool,
    typer.Option("--trust-alignment", help="Use a folder's depth even if it looks unaligned."),
]


def calibration_from(
    depth_scale: DepthScaleOption = None,
    intrinsics: IntrinsicsOption = None,
    rotated_bits: RotatedBitsOption = None,
    trust_alignment: TrustAlignmentOption = False,
) -> "Calibration | None":
    if (depth_scale, intrinsics, rotated_bits) == (None, None, None) and not trust_alignment:
        return None
    from core.cameras.camera import Calibration
    from core.frame import Intrinsics

    rest = Calibration(depth_scale, None, rotated_bits, trust_alignment=trust_alignment or None)
    if intrinsics is None:
        return rest
    try:
        fx, fy, cx, cy = map(float, intrinsics.replace(",", " ").split())
    except ValueError as error:
        raise UserError(
            f"--intrinsics takes four numbers, such as 525,525,319.5,239.5, not {intrinsics!r}."
        ) from error
    return Calibration(intrinsics=Intrinsics(fx, fy, cx, cy)).over(rest)


def _calibration_of_crops(
    depth_scale: DepthScaleOption = None,
    intrinsics: IntrinsicsOption = None,
    rotated_bits: RotatedBitsOption = None,
) -> "Calibration | None":
    """Their alignment is never checked, so there is none to trust."""
    return calibration_from(depth_scale, intrinsics, rotated_bits)


CalibrationOptions = Annotated["Calibration | None", calibration_from]
CropCalibrationOptions = Annotated["Calibration | None", _calibration_of_crops]
