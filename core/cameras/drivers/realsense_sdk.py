"""What a RealSense camera and a RealSense recording share."""

import sys
from typing import Any

import cv2
import numpy as np

from core.cameras.camera import CameraError
from core.cameras.diagnosis import import_binding, pip_install
from core.frame import Frame, Intrinsics, Picture
from core.images import to_millimetres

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
        to_install = "Build librealsense with its Python binding; it has no wheel for macOS."
    to_repair = "Install libusb. On Debian and Ubuntu:\nsudo apt install libusb-1.0-0"
    return import_binding("pyrealsense2", to_install, to_repair)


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
