"""ROS's Image, CompressedImage and CameraInfo messages as frames, for recordings and live topics.

A message is any object with the attributes that sensor_msgs gives it, in ROS 1 or ROS 2.
"""

import struct
from collections import deque
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from core import images
from core.cameras.camera import CameraError, is_possible
from core.enlarging import Size, enlarged, is_same_shape
from core.frame import Frame, Header, Intrinsics, Picture
from core.images import DamagedImage

FIRST_GAP_S = 0.02  # between partners, until the rate of a stream is known
MAX_GAP_S = 0.1
WAITING = 30  # messages of one stream that are kept while the other lags

# The number of channels, and OpenCV's conversion. It names a Bayer pattern by its second row.
_COLOR_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "8uc3": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "8uc4": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "8uc1": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}
_DEPTH_ENCODINGS = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4", "64fc1": "f8"}
_DEPTH_HEADER = struct.Struct("<iff")  # of compressedDepth: a format, and two terms of a quotient


def frame_of(color: Any, depth: Any, info: Any, index: int = 0) -> Frame:
    """From colour, depth that is aligned to it, and the colour's CameraInfo."""
    rgb, numbers = color_of(color), depth_numbers(depth)
    size = rgb.shape[1], rgb.shape[0]
    large = enlarged(numbers, size, "the depth image", "The colour image")
    depth_mm = images.to_millimetres(large, usual_depth_scale(numbers))
    return Frame(
        rgb, depth_mm, intrinsics_of(info, size), stamp_s(color), index, header=header_of(color)
    )


def header_of(message: Any) -> Header:
    stamp = message.header.stamp
    return Header(int(stamp.sec) * 10**9 + int(stamp.nanosec), message.header.frame_id)


def stamp_s(message: Any) -> float:
    stamp = message.header.stamp
    return float(stamp.sec + stamp.nanosec * 1e-9)


def color_of(message: Any) -> Picture:
    """A new array. A message that is cut short raises `DamagedImage`."""
    if hasattr(message, "format"):
        # The codec stores true colours, whatever the order of the image that it was given.
        encoding = message.format.partition(";")[0].strip().lower()
        pixels = images.read_color(bytes(message.data), "A compressed colour image")
        if not encoding.startswith("bayer"):
            return pixels
        pixels = pixels[:, :, 0]
    else:
        encoding, pixels = message.encoding.lower(), None
    if encoding not in _COLOR_ENCODINGS:
        raise CameraError(f"The colour images are encoded as {encoding!r}. Publish rgb8 or bgr8.")
    channels, conversion = _COLOR_ENCODINGS[encoding]
    pixels = _pixels(message, "u1", channels) if pixels is None else pixels
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def depth_numbers(message: Any) -> NDArray[Any]:
    """A new array, whose unit is that of `usual_depth_scale` unless the driver has its own."""
    if hasattr(message, "format"):
        return _decompressed(message.format.lower(), bytes(message.data))
    if (kind := _DEPTH_ENCODINGS.get(message.encoding.lower())) is None:
        raise CameraError(
            f"The depth images are encoded as {message.encoding!r}, which holds no distances. "
            "Publish 16UC1 or 32FC1, without a colouriser."
        )
    return _pixels(message, kind, 1)[:, :, 0]


def holds_depth(message: Any) -> bool:
    encoding = message.format if hasattr(message, "format") else message.encoding
    return encoding.lower().startswith(tuple(_DEPTH_ENCODINGS))


def usual_depth_scale(numbers: NDArray[Any]) -> float:
    """By REP 118, floats are metres and integers are millimetres."""
    return 1.0 if numbers.dtype.kind == "f" else 1000.0


def intrinsics_of(info: Any, size: Size) -> Intrinsics:
    """For images of this size, which may have been binned or resized since the calibration."""
    matrix = info.k if hasattr(info, "k") else info.K
    lens = Intrinsics(*(float(matrix[place]) for place in (0, 4, 2, 5)))
    if not is_possible(lens):
        raise CameraError(f"The camera is not calibrated: its camera_info gives {lens}.")
    width, height = info.width, info.height
    if (roi := getattr(info, "roi", None)) and roi.width and roi.height:
        lens, width, height = lens.shifted(roi.x_offset, roi.y_offset), roi.width, roi.height
    if not (width and height) or (width, height) == size:
        return lens
    if not is_same_shape((width, height), size):
        raise CameraError(
            f"The camera_info is for {width}x{height} images, but they are {size[0]}x{size[1]}."
        )
    return lens.scaled(size[0] / width, size[1] / height)


class StampPairer:
    """Pairs colour and depth messages by their stamps, whichever stream comes first.

    Partners lie within about half a period of the faster stream, so no later message could be
    much nearer, and a pair is given out as soon as it is complete.
    """

    def __init__(self) -> None:
        self._colors, self._depths = _Stream(), _Stream()

    def add_color(self, message: Any) -> tuple[Any, Any] | None:
        """The colour and depth messages, if this completes a pair."""
        partner = self._partner(message, self._colors, self._depths)
        return None if partner is None else (message, partner)

    def add_depth(self, message: Any) -> tuple[Any, Any] | None:
        partner = self._partner(message, self._depths, self._colors)
        return None if partner is None else (partner, message)

    @staticmethod
    def _partner(message: Any, own: "_Stream", other: "_Stream") -> Any:
        time_s = stamp_s(message)
        own.stamps.append(time_s)
        periods = [*own.periods(), *other.periods()]
        allowed = min(0.6 * min(periods), MAX_GAP_S) if periods else FIRST_GAP_S
        gaps = [abs(stamp_s(each) - time_s) for each in other.waiting]
        if not gaps or min(gaps) > allowed:
            own.waiting.append(message)
            return None
        own.waiting.clear()  # pairs come in order, so whatever came earlier is passed over
        return [other.waiting.popleft() for _ in range(gaps.index(min(gaps)) + 1)][-1]


class _Stream:
    def __init__(self) -> None:
        self.waiting: deque[Any] = deque(maxlen=WAITING)
        self.stamps: deque[float] = deque(maxlen=8)

    def periods(self) -> list[float]:
        """The usual time between messages, once there is one."""
        steps = sorted(late - early for early, late in pairwise(self.stamps) if late > early)
        return steps[(len(steps) - 1) // 2 :][:1]


def _pixels(message: Any, kind: str, channels: int) -> NDArray[Any]:
    """Without the padding of rows, and in this machine's byte order."""
    stored = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    height, width, step = message.height, message.width, message.step
    content = np.frombuffer(message.data, np.uint8)
    row = width * channels * stored.itemsize
    if not 0 < row <= step or not 0 < height * step <= content.size:
        raise DamagedImage(
            f"A {width}x{height} {message.encoding} image has {content.size:,} bytes, "
            f"in rows of {step:,}."
        )
    rows = content[: height * step].reshape(height, step)[:, :row]
    return rows.view(stored).astype(kind).reshape(height, width, channels)


def _decompressed(form: str, content: bytes) -> NDArray[Any]:
    name = "A compressed depth image"
    if "compresseddepth" not in form:
        return images.read_raw_depth(content, name)
    if len(content) <= _DEPTH_HEADER.size:
        raise DamagedImage(f"{name} is empty.")
    _, numerator, offset = _DEPTH_HEADER.unpack_from(content)
    body = content[_DEPTH_HEADER.size :]
    if "rvl" in form:
        from core.cameras.rvl import decode_rvl  # which compiles a kernel

        numbers = decode_rvl(body)
    else:
        numbers = images.read_raw_depth(body, name)
    if not form.startswith("32f"):
        return numbers
    with np.errstate(divide="ignore", invalid="ignore"):  # floats are stored as inverse depth
        return np.where(numbers > 0, numerator / (numbers.astype(np.float32) - offset), 0)
