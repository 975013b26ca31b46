"""What a RealSense camera and a RealSense recording share."""

import sys
import time
from typing import Any

import cv2
import numpy as np

from core.cameras.camera import CameraError, CameraTimeout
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


class AlignedFrames:
    """The frames of a started pipeline, with depth as the colour camera would see it."""

    def __init__(self, rs: Any, pipeline: Any) -> None:
        self._rs, self._pipeline = rs, pipeline
        self._align = rs.align(rs.stream.color)
        self._numbers = (-1, -1)

    def skip(self, timeout_s: float) -> None:
        self._next_pair(timeout_s)

    def read(self, timeout_s: float, untimed_s: float | None = None) -> Frame:
        """`untimed_s` is the time for a frame whose own is not a date. By default, now."""
        aligned = self._align.process(self._next_pair(timeout_s))
        color, depth = aligned.get_color_frame(), aligned.get_depth_frame()
        lens = color.profile.as_video_stream_profile().intrinsics
        time_s = color.get_timestamp() / 1000
        if color.get_frame_timestamp_domain() == self._rs.timestamp_domain.hardware_clock:
            time_s = time.time() if untimed_s is None else untimed_s
        # Both are copies: the SDK stops streaming once 16 of its buffers are held.
        depth_mm = to_millimetres(np.asarray(depth.get_data()), round(1 / depth.get_units(), 2))
        return Frame(
            _rgb(color), depth_mm, Intrinsics(lens.fx, lens.fy, lens.ppx, lens.ppy), time_s
        )

    def _next_pair(self, timeout_s: float) -> Any:
        """When one stream drops a frame, the pipeline repeats its last; such pairs are left out."""
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            arrived, frames = self._pipeline.try_wait_for_frames(int(left_s * 1000) + 1)
            if (
                arrived
                and (color := frames.get_color_frame())
                and (depth := frames.get_depth_frame())
            ):
                numbers = color.frame_number, depth.frame_number
                if numbers[0] != self._numbers[0] and numbers[1] != self._numbers[1]:
                    self._numbers = numbers
                    return frames
        raise CameraTimeout


def _rgb(color: Any) -> Picture:
    pixel_format = color.profile.format().name
    pixels = np.asarray(color.get_data())
    if pixel_format == "rgb8":
        return pixels.copy()
    if pixel_format not in _TO_RGB:
        raise CameraError(f"Its colour is stored as {pixel_format}. Record it as RGB8.")
    channels = pixels.view(np.uint8).reshape(color.height, color.width, -1)
    return cv2.cvtColor(channels, _TO_RGB[pixel_format])
