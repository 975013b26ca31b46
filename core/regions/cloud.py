"""A frame thinned to a grid of 3D points, so that the work does not grow with the resolution."""

import math
from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.frame import Box, Depth, Floats, Frame, Picture
from core.regions.colors import color_bins
from core.system.kernels import kernel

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
    focal: float  # in grid pixels
    window: Box  # the part of the frame that the grid covers
    picture: Box  # all of the frame
    step: int  # frame pixels per grid pixel

    @cached_property
    def colors(self) -> NDArray[np.uint8]:
        """The histogram bin of each pixel."""
        return color_bins(self.rgb)

    @cached_property
    def _ray_lists(self) -> tuple[list[float], list[float]]:
        return self.ray_x.tolist(), self.ray_y.tolist()

    def pixel_of(self, x: float, y: float, z: float) -> tuple[int, int]:
        """The row and column nearest to where a point is seen."""
        (across, down), z = self._ray_lists, max(z, 1e-3)
        return bisect(down, y / z, hi=len(down) - 1), bisect(across, x / z, hi=len(across) - 1)

    def to_frame(self, box: Box) -> Box:
        left, top, step = self.window.left, self.window.top, self.step
        return Box(
            left + box.left * step,
            top + box.top * step,
            left + box.right * step,
            top + box.bottom * step,
        )

    def to_grid(self, box: Box) -> Box:
        """The grid pixels that a box in the frame touches, or the nearest one."""
        left, top, step = self.window.left, self.window.top, self.step
        rows, columns = self.z.shape
        return Box(
            min((box.left - left) // step, columns - 1),
            min((box.top - top) // step, rows - 1),
            -((left - box.right) // step),
            -((top - box.bottom) // step),
        ).intersection(Box(0, 0, columns, rows))


def thin(frame: Frame, window: Box, points: int = FRAME_POINTS) -> Cloud:
    """Sample about this many points from a part of the frame that is not empty."""
    step = max(1, min(round(math.sqrt(window.area / points)), window.width, window.height))
    columns, rows = window.width // step, window.height // step
    window = Box(window.left, window.top, window.left + columns * step, window.top + rows * step)
    left, top = window.left + step // 2, window.top + step // 2
    camera = frame.intrinsics
    z, rgb = np.empty((rows, columns), np.float32), np.empty((rows, columns, 3), np.uint8)
    _sample(_frozen(frame.depth_mm), _frozen(frame.rgb), left, top, step, z, rgb)
    ray_x = _rays(columns, left - float(camera.cx), step, float(camera.fx))
    ray_y = _rays(rows, top - float(camera.cy), step, float(camera.fy))
    return Cloud(z, ray_x, ray_y, rgb, camera.fx / step, window, frame.bounds, step)


@kernel
def _rays(count: int, first: float, step: int, focal: float) -> Floats:
    rays = np.empty(count, np.float32)
    for index in range(count):
        rays[index] = (first + index * step) / focal
    return rays


def _frozen(image: NDArray[Any]) -> NDArray[Any]:
    """Numba would compile again for each memory layout, and for read-only arrays."""
    view = np.ascontiguousarray(image).view()
    view.flags.writeable = False
    return view


@kernel
def _sample(
    depth_mm: Depth, rgb: Picture, left: int, top: int, step: int, z: Floats, small: Picture
) -> None:
    for v in range(z.shape[0]):
        depths, colors = depth_mm[top + v * step, left:], rgb[top + v * step, left:]
        for u in range(z.shape[1]):
            column = np.uint32(u * step)  # unsigned, so that it is not checked for being negative
            z[v, u] = depths[column] * np.float32(0.001)
            for channel in range(3):
                small[v, u, channel] = colors[column, channel]
