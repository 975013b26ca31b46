import struct
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.cameras import ros_images
from core.cameras.camera import CameraError
from core.frame import Intrinsics
from core.images import DamagedImage
from core.system.errors import UserError

RGB = np.full((6, 8, 3), (200, 100, 30), np.uint8)
DEPTH = (1000 + 7 * np.arange(48, dtype=np.uint16)).reshape(6, 8) * (np.arange(8) != 2)
DEPTH = DEPTH.astype(np.uint16)
INFO = Message(k=[10, 0, 3.5, 0, 11, 2.5, 0, 0, 1], width=8, height=6)


def stamped(time_s=0.0, **fields):
    stamp = Message(sec=int(time_s), nanosec=round(time_s % 1 * 1e9))
    return Message(header=Message(stamp=stamp, frame_id="camera"), **fields)


def image(pixels, encoding, padding=0):
    rows = [row.tobytes() + bytes(padding) for row in pixels]
    height, width = pixels.shape[:2]
    layout = {"step": len(rows[0]), "is_bigendian": pixels.dtype.byteorder == ">"}
    return stamped(height=height, width=width, encoding=encoding, data=b"".join(rows), **layout)


def compressed(form, pixels, header=b""):
    return stamped(format=form, data=header + cv2.imencode(".png", pixels)[1].tobytes())


def rvl(depth):
    numbers, last = [], 0
    for value in depth.ravel().tolist():  # runs of one are wasteful, but allowed
        change = value - last
        numbers += [0, 1, 2 * change if change >= 0 else -2 * change - 1] if value else [1, 0]
        last = value or last
    digits = ""
    for number in numbers:
        *lower, top = (int(digit) for digit in reversed(f"{number:o}"))
        digits += "".join(f"{digit + 8:x}" for digit in lower) + str(top)
    words = np.frombuffer(bytes.fromhex(digits + "0" * (-len(digits) % 8)), ">u4").astype("<u4")
    content = bytes(12) + struct.pack("<II", *depth.shape[::-1]) + words.tobytes()
    return stamped(format="16UC1; compressedDepth rvl", data=content)


def inverse(depth):
    terms = 10100.0, -1009.0
    coded = np.where(depth > 0, terms[0] / (depth / 1000).clip(1e-3) + terms[1], 0).round()
    header = struct.pack("<iff", 0, *terms)
    return compressed("32FC1; compressedDepth png", coded.astype(np.uint16), header)


@pytest.mark.parametrize(
    "color",
    [
        image(RGB, "rgb8", padding=5),
        image(RGB[..., ::-1], "bgr8"),
        image(cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA), "bgra8"),
        image(np.tile(np.uint8([[200, 100], [100, 30]]), (3, 4)), "bayer_rggb8"),
        image(np.tile(np.uint8([[100, 200], [30, 100]]), (3, 4)), "bayer_grbg8"),
        compressed("rgb8; png compressed bgr8", RGB[..., ::-1]),
    ],
)
def test_every_colour_encoding_gives_rgb(color):
    assert np.array_equal(ros_images.frame_of(color, image(DEPTH, "16UC1"), INFO).rgb, RGB)


@pytest.mark.parametrize(
    "depth",
    [
        image(DEPTH, "16UC1", padding=3),
        image(DEPTH.astype(">u2"), "mono16"),
        image(np.where(DEPTH > 0, DEPTH / 1000, np.nan).astype(np.float32), "32FC1"),
        compressed("16UC1; compressedDepth", DEPTH, bytes(12)),
        compressed("16UC1; png compressed ", DEPTH),
        inverse(DEPTH),
        rvl(DEPTH),
    ],
)
def test_every_depth_encoding_gives_millimetres(depth):
    frame = ros_images.frame_of(image(RGB, "rgb8"), depth, INFO)
    assert frame.depth_mm.dtype == np.uint16
    assert np.array_equal(frame.depth_mm, DEPTH)
    assert frame.intrinsics == Intrinsics(10, 11, 3.5, 2.5)


@pytest.mark.parametrize(
    "whole", [image(DEPTH, "16UC1"), rvl(DEPTH), compressed("16UC1; compressedDepth", DEPTH)]
)
@pytest.mark.parametrize("length", [0, 15, 40])
def test_a_message_that_is_cut_short_is_damaged(whole, length):
    with pytest.raises(DamagedImage):
        ros_images.depth_numbers(Message(**vars(whole) | {"data": whole.data[:length]}))


def test_what_holds_no_distances_or_no_calibration_is_refused():
    with pytest.raises(CameraError, match="colouriser"):
        ros_images.depth_numbers(image(RGB, "rgb8"))
    with pytest.raises(UserError, match="distances in it are lost"):
        ros_images.depth_numbers(compressed("mono8; png compressed", RGB[..., 0]))
    with pytest.raises(CameraError, match="not calibrated"):
        ros_images.intrinsics_of(Message(K=[0] * 9, width=8, height=6), (8, 6))


def test_intrinsics_follow_a_resized_image():
    assert ros_images.intrinsics_of(INFO, (16, 12)) == Intrinsics(20, 22, 7.5, 5.5)
    with pytest.raises(CameraError, match="8x6"):
        ros_images.intrinsics_of(INFO, (16, 9))


@given(
    rate=st.sampled_from([6, 15, 30, 90]),
    offset=st.floats(-0.35, 0.35),
    lag=st.integers(-9, 9),
    lost=st.sets(st.integers(12, 29), max_size=3),
)
def test_partners_are_the_nearest_in_time_whichever_stream_lags(rate, offset, lag, lost):
    pairer = ros_images.StampPairer()
    colors = [(n, pairer.add_color, stamped(5 + n / rate, number=n)) for n in range(30)]
    depths = [
        (n + lag, pairer.add_depth, stamped(5 + (n + offset) / rate, number=n))
        for n in set(range(30)) - lost
    ]
    arrivals = sorted(colors + depths, key=lambda arrival: arrival[0])
    pairs = [pair for _, add, message in arrivals if (pair := add(message))]
    numbers = [(color.number, depth.number) for color, depth in pairs if color.number > 1]
    assert numbers == [(n, n) for n in range(2, 30) if n not in lost]
