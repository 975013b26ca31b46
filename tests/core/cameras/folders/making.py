"""Small folders of frames, saved in the ways that people save them."""

import functools
import json

import cv2
import numpy as np
from PIL import Image

from core.cameras.camera import Calibration
from core.cameras.demo import Simulation, mixed_kinds
from core.frame import Intrinsics

SIZE = (48, 64)
LENS = Intrinsics(60.0, 61.0, 31.5, 23.5)
MILLIMETRES = Calibration(1000, LENS)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".npy":
        with path.open("wb") as file:
            np.save(file, pixels)
    else:
        Image.fromarray(pixels).save(path)
    return path


def save_color(path, number=0, size=SIZE):
    """Its red is `number`."""
    return save(path, np.full((*size, 3), (number, 100, 200), np.uint8))


def save_depth(path, number=0, scale=1000, size=SIZE):
    """It is 1 m and `number` mm away."""
    return save(path, np.full(size, (1000 + number) * scale // 1000, np.uint16))


def save_frames(folder, color="{}_color.png", depth="{}_depth.png", numbers=range(3), **options):
    for number in numbers:
        save_color(folder / color.format(number), number, options.get("size", SIZE))
        save_depth(folder / depth.format(number), number, **options)
    return folder


def described(folder, **changes):
    content = {"depth_scale": 1000, "intrinsics": vars(LENS), **changes}
    (folder / "camera.json").write_text(json.dumps(content))
    return folder


def save_tum(folder, color_times, depth_times, size=SIZE, header=""):
    for kind, times in (("rgb", color_times), ("depth", depth_times)):
        names = [f"{kind}/{time:.6f}.png" for time in times]
        for number, name in enumerate(names):
            if kind == "rgb":
                save_color(folder / name, number, size)
            else:
                save_depth(folder / name, number, 5000, size)
        rows = [f"{time:.6f} {name}\n" for time, name in zip(times, names, strict=True)]
        (folder / f"{kind}.txt").write_text("".join([header, "# timestamp filename\n", *rows]))
    return folder


def numbers_in(frame):
    """Which colour image and which depth image the frame was made from."""
    return int(frame.rgb[0, 0, 0]), int(frame.depth_mm[0, 0]) - 1000


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@functools.cache
def busy_frame():
    """A whole frame of the demo camera, with enough edges to tell whether it is aligned."""
    return Simulation(2, mixed_kinds(20)).frame(0)


def save_frame(folder, depth):
    save(folder / "0_color.bmp", busy_frame().rgb)
    save(folder / "0_depth.png", depth)
    return folder


def rotated(depth):
    return (depth << 3) | (depth >> 13)


def warped(depth, zoom, dx, dy):
    """As another lens, in another place, would see it."""
    height, width = depth.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 0, zoom)
    matrix[:, 2] += dx, dy
    return cv2.warpAffine(depth, matrix, (width, height), flags=cv2.INTER_NEAREST)
