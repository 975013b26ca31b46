"""Completing an object where it gives no depth, from its colours.

Depth misses shiny and black places, and a strip along the picture's edge that only colour sees.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Box, Floats, Mask
from core.regions.cloud import Cloud
from core.regions.colors import BINS
from core.system.kernels import kernel

REACH = 0.6  # of the object's longer side
TELLING = 2.0  # how much more common a colour is on the object than around it
RAREST = 0.02  # of the object
LEAST_GAIN = 0.08  # of its pixels: less is only the fringe of its shadow


def with_holes(cloud: Cloud, cells: Box, mask: Mask) -> tuple[Box, Mask]:
    """The box and mask, in the cloud's grid, with the adjoining holes in the object's colours."""
    reach, (rows, columns) = int(REACH * max(mask.shape)), cloud.z.shape
    left, top = max(cells.left - reach, 0), max(cells.top - reach, 0)
    around = Box(left, top, min(cells.right + reach, columns), min(cells.bottom + reach, rows))
    grown = np.zeros((around.height, around.width), np.bool_)
    grown[cells.top - top : cells.bottom - top, cells.left - left : cells.right - left] = mask
    if _grow(grown, cloud.z, cloud.colors, left, top) < LEAST_GAIN:
        return cells, mask
    x, y, width, height = cv2.boundingRect(grown.view(np.uint8))
    whole = Box(left + x, top + y, left + x + width, top + y + height)
    return whole, grown[y : y + height, x : x + width].copy()


@kernel
def _grow(mask: Mask, z: Floats, colors: NDArray[np.uint8], left: int, top: int) -> float:
    """Returns by what share. It goes straight outwards, or it would creep on to a neighbour."""
    rows, columns = mask.shape
    own, other, seeds = np.zeros(BINS), np.zeros(BINS), []
    for v in range(rows):
        for u in range(columns):
            if mask[v, u]:
                own[colors[top + v, left + u]] += 1
                seeds.append((v, u))
            elif z[top + v, left + u] > 0:
                other[colors[top + v, left + u]] += 1
    others, gained = max(other.sum(), 1), 0
    for row, column in seeds:
        for dv, du in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            v, u, length = row + dv, column + du, 0
            while 0 <= v < rows and 0 <= u < columns and not mask[v, u]:
                color = colors[top + v, left + u]
                least = max(RAREST, TELLING * other[color] / others)
                if z[top + v, left + u] > 0 or own[color] / len(seeds) <= least:
                    break
                v, u, length = v + dv, u + du, length + 1
            # What goes on beyond the reach, short of the picture's edge, is background.
            has_ended = 0 <= v < rows and 0 <= u < columns
            if has_ended or not (0 <= top + v < z.shape[0] and 0 <= left + u < z.shape[1]):
                gained += length
                for step in range(1, length + 1):
                    mask[row + step * dv, column + step * du] = True
    return gained / len(seeds)
