"""Depth as the colour lens would have seen it."""

from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.enlarging import Size
from core.frame import Depth, Doubles, Intrinsics
from core.system.kernels import kernel

_OVERLAP = (
    0.6  # half the side of a reading's patch, in its pixels: a little over, to leave no crack
)
_WIDEST_PX = 16.0  # half the side of a patch; only a point almost in the lens would need more


def registered(
    depth_mm: Depth, lens: Intrinsics, to_color: Doubles, color_lens: Intrinsics, size: Size
) -> Depth:
    """Each reading covers its own patch, and the nearest wins. What neither lens saw is a hole."""
    seen = np.zeros(size[::-1], np.uint16)
    lenses = np.array([astuple(lens), astuple(color_lens)], np.float64)
    _paint(seen, depth_mm, lenses, to_color[:3] * [1, 1, 1, 1000])
    return seen


@kernel
def _paint(seen: Depth, depth: Depth, lenses: NDArray[Any], move: NDArray[Any]) -> None:
    (fx, fy, cx, cy), (to_fx, to_fy, to_cx, to_cy) = lenses[0], lenses[1]
    height, width = seen.shape
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            z = float(depth[row, column])
            x, y = (column - cx) * z / fx, (row - cy) * z / fy
            to_z = move[2, 0] * x + move[2, 1] * y + move[2, 2] * z + move[2, 3]
            if not (z > 0 and 1 <= to_z < 65535):
                continue
            u = (move[0, 0] * x + move[0, 1] * y + move[0, 2] * z + move[0, 3]) / to_z
            v = (move[1, 0] * x + move[1, 1] * y + move[1, 2] * z + move[1, 3]) / to_z
            u, v = u * to_fx + to_cx, v * to_fy + to_cy
            reach = min(_OVERLAP * max(to_fx / fx, to_fy / fy) * z / to_z, _WIDEST_PX)
            if not (-reach < u < width + reach and -reach < v < height + reach):
                continue
            reading = round(to_z)
            for r in range(max(int(np.ceil(v - reach)), 0), min(int(v + reach) + 1, height)):
                for c in range(max(int(np.ceil(u - reach)), 0), min(int(u + reach) + 1, width)):
                    if seen[r, c] == 0 or reading < seen[r, c]:
                        seen[r, c] = reading
