"""A frame thinned to a grid of 3D points, so that the work does not grow with the resolution."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Box, Floats, Frame, Intrinsics, Picture
from core.scene.colors import color_bins

Labels = NDArray[np.int32]  # H x W; 0 is none

FRAME_POINTS = 320 * 240

# A triangulating sensor's error is even in 1/z, so in metres it is this times z². The figure is a
# Kinect's (Khoshelham and Elberink, 2012), and the least that is assumed of any sensor.
LEAST_NOISE = 0.0015


@dataclass(frozen=True, eq=False)
class Cloud:
    """The point at (row, column) is z * (ray_x[column], ray_y[row], 1)."""

    z: Floats  # metres; 0 is no reading
    ray_x: Floats
    ray_y: Floats
    rgb: Picture
    colors: NDArray[np.uint8]  # the histogram bin of each pixel
    focal: float  # in grid pixels
    window: Box  # the part of the frame that the grid covers
    step: int  # frame pixels per grid pixel

    @property
    def bounds(self) -> Box:
        return Box(0, 0, len(self.ray_x), len(self.ray_y))

    def pixel_of(self, point: NDArray[np.floating]) -> tuple[int, int]:
        """The row and column nearest to where a point is seen."""
        x, y = point[:2] / max(point[2], 1e-3)
        row, column = self.ray_y.searchsorted(y), self.ray_x.searchsorted(x)
        return min(int(row), len(self.ray_y) - 1), min(int(column), len(self.ray_x) - 1)

    def to_frame(self, box: Box) -> Box:
        left, top, step = self.window.left, self.window.top, self.step
        return Box(
            left + box.left * step,
            top + box.top * step,
            left + box.right * step,
            top + box.bottom * step,
        )

    def to_grid(self, box: Box) -> Box:
        """The grid pixels that a box in the frame touches."""
        left, top, step = self.window.left, self.window.top, self.step
        return Box(
            (box.left - left) // step,
            (box.top - top) // step,
            -((left - box.right) // step),
            -((top - box.bottom) // step),
        ).intersection(self.bounds)


def thin(frame: Frame, window: Box, points: int = FRAME_POINTS) -> Cloud:
    """Sample about this many points from a part of the frame that is not empty."""
    step = max(1, min(round(math.sqrt(window.area / points)), window.width, window.height))
    columns, rows = window.width // step, window.height // step
    window = Box(window.left, window.top, window.left + columns * step, window.top + rows * step)
    depth_mm, rgb = (
        cv2.resize(image[window.slices], (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
        for image in (frame.depth_mm, frame.rgb)
    )
    camera = frame.intrinsics.shifted(window.left + step // 2, window.top + step // 2)
    grid = Intrinsics(camera.fx / step, camera.fy / step, camera.cx / step, camera.cy / step)
    return Cloud(
        z=np.multiply(depth_mm, 0.001, dtype=np.float32),
        ray_x=((np.arange(columns) - grid.cx) / grid.fx).astype(np.float32),
        ray_y=((np.arange(rows) - grid.cy) / grid.fy).astype(np.float32),
        rgb=rgb,
        colors=color_bins(rgb),
        focal=grid.fx,
        window=window,
        step=step,
    )
