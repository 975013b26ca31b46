"""What a first-generation Kinect makes of a perfect view: steps, noise, shadows and holes."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from core.cameras.demo.lanes import helper, kernel
from core.cameras.demo.raster import Canvas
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


class _Noise(NamedTuple):
    grain: Floats  # added to disparity
    blotches: Floats  # decides which doubtful readings are lost
    wobble: NDArray[np.int8]  # the neighbour, by x and y, that a pixel measures instead


class Sensor:
    def __init__(self, rng: Generator, size: tuple[int, int], intrinsics: Intrinsics) -> None:
        shape = size[1] + _SLACK_PX, size[0] + _SLACK_PX
        shifts = np.dstack([_smooth_noise(rng, shape, 4) * strength for strength in (0.6, 0.4)])
        wobble = np.rint(shifts).clip(-1, 1).astype(np.int8)
        self._noise = _Noise(
            _NOISE_STEPS * _smooth_noise(rng, shape, 3), _smooth_noise(rng, shape, 7), wobble
        )
        self._shadow_px = _PROJECTOR_OFFSET_M * intrinsics.fx

    def measure(self, canvas: Canvas, rng: Generator) -> Depth:
        depth = np.zeros(canvas.nearness.shape, np.uint16)
        dy, dx = rng.integers(_SLACK_PX, size=2)
        seen = np.empty_like(canvas.nearness[0])
        _measure(canvas, self._noise, dy, dx, self._shadow_px, seen, depth)
        return depth


def _smooth_noise(rng: Generator, shape: tuple[int, int], grain_px: int) -> Floats:
    """Roughly unit Gaussian noise, smooth over this many pixels."""
    coarse = rng.standard_normal((shape[0] // grain_px, shape[1] // grain_px), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


@kernel
def _measure(
    canvas: Canvas, noise: _Noise, dy: int, dx: int, shadow_px: float, seen: Floats, depth: Depth
) -> None:
    """`seen` is scratch for one row."""
    first, last = _BORDER_PX, depth.shape[1] - _BLIND_COLUMNS
    for y in range(_BORDER_PX, len(depth) - _BORDER_PX):
        _illuminate(canvas.nearness, y, first, last, noise.wobble[y + dy, dx:], shadow_px, seen)
        grain, blotches = noise.grain[y + dy, dx:], noise.blotches[y + dy, dx:]
        above, row, below = canvas.nearness[y - 2], canvas.nearness[y], canvas.nearness[y + 2]
        for offset in range(last - first):
            x = offset + _BORDER_PX
            near, blotch = seen[x], blotches[x]
            change = abs(row[x + 2] - row[x - 2]) + abs(below[x] - above[x])
            on_edge = (change > np.float32(_EDGE) * near) & (blotch > np.float32(0.7))
            glare = np.float32(np.int32(canvas.color[y, x] >> 24))
            lost = (near == 0) | on_edge | (glare + np.float32(12) * blotch > np.float32(_DAZZLED))
            steps = np.rint(np.float32(STEPS_AT_ONE_METRE) * near + grain[x])
            distance_mm = np.float32(1000 * STEPS_AT_ONE_METRE) / max(steps, np.float32(8))
            depth[y, x] = 0 if lost else np.int32(np.rint(distance_mm))


@helper
def _illuminate(
    nearness: Floats,
    y: int,
    first: int,
    last: int,
    wobble: NDArray[np.int8],
    shadow_px: float,
    seen: Floats,
) -> None:
    """A row's nearness with ragged outlines, and 0 where the projector's light does not fall."""
    lit_from = float(last)  # the leftmost of the projector's columns that has met a surface
    for x in range(last - 1, first - 1, -1):
        column = np.uintp(x)
        near = nearness[np.uintp(y + wobble[column, 1]), np.uintp(x + wobble[column, 0])]
        beam = x - shadow_px * near
        lit_from = min(lit_from, beam)
        seen[column] = near * np.float32(beam <= lit_from + 1)
