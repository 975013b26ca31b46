"""Small made-up datasets in the Washington Object layout, which a network can learn."""

import cv2
import numpy as np

from core import images
from core.cameras.camera import Calibration
from core.cameras.folders.public_datasets import WASHINGTON_INTRINSICS
from core.cameras.folders.sidecars import amend_camera_file

# Each class has a colour and a profile: its height over the table, by distance from its middle.
SHAPES = {
    "ball": ((200, 40, 40), lambda radius: 40 * np.sqrt(1 - radius**2)),
    "bowl": ((40, 200, 40), lambda radius: 5 + 40 * radius**2),
    "coffee_can": ((40, 40, 200), lambda radius: 60 + 0 * radius),
}


def write_objects(folder, instances=3, frames=range(1, 30, 5), classes=SHAPES, color=True, side=64):
    """Classes beyond the three of SHAPES look like one of those."""
    folder.mkdir(parents=True, exist_ok=True)
    amend_camera_file(folder, Calibration(1000, WASHINGTON_INTRINSICS))
    rng = np.random.default_rng(0)
    looks = list(SHAPES.values())
    for number, name in enumerate(classes):
        for instance in range(1, instances + 1):
            for frame in frames:
                rgb, depth = _crop(*looks[number % len(looks)], side, rng)
                stem = folder / f"{name}_{instance}_1_{frame}"
                stem.with_name(f"{stem.name}_depthcrop.png").write_bytes(images.encode_depth(depth))
                stem.with_name(f"{stem.name}_loc.txt").write_text("290,210\n")
                if color:
                    cv2.imwrite(f"{stem}_crop.png", rgb[..., ::-1])
    return folder


def write_splits(path, trials=2, classes=SHAPES):
    blocks = [
        f"****** trial {trial} ******\n" + "".join(f"{name}_{trial}\n" for name in classes)
        for trial in range(1, trials + 1)
    ]
    path.write_text("\n\n".join(blocks))
    return path


def _crop(tint, profile, side, rng):
    rows, columns = np.mgrid[:side, :side] / (side / 2) - 1
    radius = np.hypot(rows - rng.uniform(-0.1, 0.1), columns) / rng.uniform(0.6, 0.85)
    inside = radius < 1
    depth = 800 - inside * profile(np.minimum(radius, 1)) + rng.normal(0, 0.5, inside.shape)
    depth[np.abs(radius - 1) < 0.03] = 0
    rgb = np.where(inside[..., None], tint, 128) + rng.normal(0, 8, (side, side, 3))
    return rgb.clip(0, 255).astype(np.uint8), depth.astype(np.uint16)
