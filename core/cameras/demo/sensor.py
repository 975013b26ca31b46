"""What a first-generation Kinect makes of a perfect view: steps, noise, shadows and holes."""

import cv2
import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

from core.cameras.demo.raster import Canvas, Texels
from core.frame import Depth, Floats, Intrinsics

# It measures disparity in eighths of a pixel, with a 75 mm baseline and a 580 px focal length,
# so its steps and its noise grow with the square of the distance: 3 mm steps at 1 m.
STEPS_AT_ONE_METRE = 8 * 0.075 * 580
_NOISE_STEPS = 0.3
_PROJECTOR_OFFSET_M = 0.035  # to the right of the viewpoint, so shadows fall to the left
_EDGE = 0.04  # the relative change of distance, over four pixels, at which readings start to fail
_DAZZLED = 62  # the glare, out of 127, that hides the projected pattern
_BORDER_PX = 3
_BLIND_COLUMNS = 8  # on the right
_SLACK_PX = 96  # each frame reads the noise fields from a different offset within this


class Sensor:
    def __init__(self, rng: Generator, size: tuple[int, int], intrinsics: Intrinsics) -> None:
        shape = size[1] + _SLACK_PX, size[0] + _SLACK_PX
        self._grain, self._blotches = _noise(rng, shape, 3), _noise(rng, shape, 7)
        shifts = np.dstack([_noise(rng, shape, 4) * strength for strength in (0.6, 0.4)])
        self._wobble = np.rint(shifts).clip(-1, 1).astype(np.int8)
        self._shadow_px = _PROJECTOR_OFFSET_M * intrinsics.fx

    def measure(self, canvas: Canvas, rng: Generator) -> Depth:
        depth = np.zeros(canvas.nearness.shape, np.uint16)
        dy, dx = rng.integers(_SLACK_PX, size=2)
        fields = self._grain, self._blotches, self._wobble
        _measure(canvas.nearness, canvas.color, *fields, dy, dx, self._shadow_px, depth)
        return depth


def _noise(rng: Generator, shape: tuple[int, int], grain_px: int) -> Floats:
    """Roughly unit Gaussian noise, smooth over this many pixels."""
    coarse = rng.standard_normal((shape[0] // grain_px, shape[1] // grain_px), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _measure(
    nearness: Floats,
    color: Texels,
    grain: Floats,
    blotches: Floats,
    wobble: NDArray[np.int8],
    dy: int,
    dx: int,
    shadow_px: float,
    depth: Depth,
) -> None:
    height, width = depth.shape
    two = np.uintp(2)
    for row in range(_BORDER_PX, height - _BORDER_PX):
        lit_from = np.inf  # the leftmost of the projector's columns that has met a surface
        for column in range(width - _BLIND_COLUMNS - 1, _BORDER_PX - 1, -1):
            ny, nx = np.uintp(row + dy), np.uintp(column + dx)
            y, x = np.uintp(row + wobble[ny, nx, 1]), np.uintp(column + wobble[ny, nx, 0])
            near, blotch = nearness[y, x], blotches[ny, nx]
            beam = column - shadow_px * near
            lit_from = min(lit_from, beam)
            change = abs(nearness[y, x + two] - nearness[y, x - two])
            change += abs(nearness[y + two, x] - nearness[y - two, x])
            on_edge = change > _EDGE * near and blotch > 0.7
            dazzled = (color[y, x] >> 24) + 12 * blotch > _DAZZLED
            if not (beam > lit_from + 1 or on_edge or dazzled):
                steps = np.rint(STEPS_AT_ONE_METRE * near + _NOISE_STEPS * grain[ny, nx])
                depth[np.uintp(row), np.uintp(column)] = 1000 * STEPS_AT_ONE_METRE / steps + 0.5
