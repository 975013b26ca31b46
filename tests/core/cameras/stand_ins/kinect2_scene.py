"""What a Kinect v2 would send of a red block, 0.8 m away and left of centre, before a wall."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

LENS = SimpleNamespace(fx=1080.0, fy=1080.0, cx=940.0, cy=530.0)  # of the mirrored image
BLOCK = np.s_[300:420, 1380:1500]  # mirrored, so on the right
BLOCK_CENTRE_M = (-(1439.5 - 940) * 0.8 / 1080, (359.5 - 530) * 0.8 / 1080, 0.8)
RED, WALL = (200, 30, 10), (90, 90, 90)


def binding_folder(name):
    return str(Path(__file__).with_name(f"with_{name}"))


def condition():
    """Tests set this, as a binding in a child process has no other way to hear of it."""
    return os.environ.get("KINECT2_CONDITION", "")


def color():
    image = np.full((720 if condition() == "wrong size" else 1080, 1920, 4), 90, np.uint8)
    image[BLOCK] = (*RED, 0) if condition() == "RGBX" else (*reversed(RED), 0)
    return image


def big_depth():
    image = np.full((1082, 1920), 4000, np.float32)  # the first and last row are not the picture's
    picture = image[1:-1]
    picture[:], picture[BLOCK] = 2000, 800
    picture[:, :240], picture[:, -240:] = np.inf, np.inf
    picture[600:660, 600:660], picture[720:780, 600:660] = np.nan, -1
    return image


def opens():
    """libfreenect2 tells why not in its log alone, and exits where OpenGL is missing."""
    if condition() == "hold the GIL":
        sum(range(10**15))
    if condition() == "no OpenGL" and os.environ.get("LIBFREENECT2_PIPELINE") != "cpu":
        os._exit(255)
    if condition() == "VA-API crashes" and os.environ.get("LIBVA_DRIVER_NAME") != "none":
        os._exit(139)
    if condition().startswith("LIBUSB_ERROR"):
        print(f"[Error] [Freenect2Impl] failed to open Kinect v2: {condition()}", file=sys.stderr)
        return False
    return condition() != "unplugged"
