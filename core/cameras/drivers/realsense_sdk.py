"""What a RealSense camera and a RealSense recording share."""

import sys
from importlib import metadata
from typing import Any

import cv2
import numpy as np

from core.cameras.camera import CameraError
from core.cameras.diagnosis import Cause, Trouble, Unavailable, import_binding
from core.cameras.jetson import jetpack
from core.frame import Frame, Intrinsics, Picture
from core.images import to_millimetres
from core.system.processes import pip_install

_BUILD_IT = "Build librealsense with -DBUILD_PYTHON_BINDINGS=ON, for this Python."
_TO_RGB = {
    "bgr8": cv2.COLOR_BGR2RGB,
    "rgba8": cv2.COLOR_RGBA2RGB,
    "bgra8": cv2.COLOR_BGRA2RGB,
    "y8": cv2.COLOR_GRAY2RGB,
    "yuyv": cv2.COLOR_YUV2RGB_YUY2,
}


def load_sdk() -> Any:
    to_install = f"Install it:\n{pip_install('pyrealsense2')}"
    if sys.platform == "darwin":
        to_install = f"It has no wheel for macOS. {_BUILD_IT}"
    if obstacle := _why_no_wheel_fits():
        to_install = f"{obstacle} {_BUILD_IT}"
        if _is_from_a_wheel():
            problem = f"This pyrealsense2 cannot align depth here. {obstacle}"
            raise Unavailable(Trouble(Cause.UNSUPPORTED, problem, f"Uninstall it. {_BUILD_IT}"))
    to_repair = "Install libusb. On Debian and Ubuntu:\nsudo apt install libusb-1.0-0"
    return import_binding("pyrealsense2", to_install, to_repair)


def _why_no_wheel_fits() -> str:
    """Each wheel for ARM is built against the CUDA of one JetPack, which pip cannot check."""
    if (version := jetpack()) is None or (version, sys.version_info[:2]) == (7, (3, 12)):
        return ""
    return (
        f"On a Jetson its wheel fits only JetPack 7 with Python 3.12, and this is "
        f"JetPack {version} with Python {sys.version_info[0]}.{sys.version_info[1]}."
    )


def _is_from_a_wheel() -> bool:
    """From the package index: pip notes the address of any other, and CMake leaves no record."""
    try:
        return metadata.distribution("pyrealsense2").read_text("direct_url.json") is None
    except metadata.PackageNotFoundError:
        return False


def local_context(rs: Any) -> Any:
    """By default the SDK may also look for cameras on the network."""
    return rs.context({"dds": {"enabled": False}})


def aligned_frame(rs: Any, align: Any, pair: Any, untimed_s: float) -> Frame:
    """Depth as the colour camera would see it. `untimed_s` serves where the SDK has no date."""
    aligned = align.process(pair)
    color, depth = aligned.get_color_frame(), aligned.get_depth_frame()
    lens = color.profile.as_video_stream_profile().intrinsics
    is_dated = color.frame_timestamp_domain != rs.timestamp_domain.hardware_clock
    units_per_metre = round(1 / depth.get_units(), 2)  # the SDK's 0.001 is 0.00100000005
    # Both are copies: the SDK stops streaming once 16 of its buffers are held.
    return Frame(
        _rgb(color),
        to_millimetres(np.asarray(depth.get_data()), units_per_metre),
        Intrinsics(lens.fx, lens.fy, lens.ppx, lens.ppy),
        color.timestamp / 1000 if is_dated else untimed_s,
    )


def _rgb(color: Any) -> Picture:
    pixel_format = color.profile.format().name
    pixels = np.asarray(color.get_data())
    if pixel_format == "rgb8":
        return pixels.copy()
    if pixel_format not in _TO_RGB:
        raise CameraError(f"The recording's colour is stored as {pixel_format}. Record it as RGB8.")
    channels = pixels.view(np.uint8).reshape(color.height, color.width, -1)
    return cv2.cvtColor(channels, _TO_RGB[pixel_format])
