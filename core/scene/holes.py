"""Completing an object where it gives no depth, from its colours.

Depth misses shiny and black places, and a strip along the picture's edge that only colour sees.
"""

import numpy as np
from numpy.typing import NDArray

from core.frame import Box, Floats, Mask
from core.kernels import kernel
from core.scene.cloud import Cloud
from core.scene.colors import BINS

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
    gain, *sides = _grow(grown, cloud.z, cloud.colors, left, top)
    if gain < LEAST_GAIN:
        return cells, mask
    inner = Box(*sides)
    whole = Box(left + inner.left, top + inner.top, left + inner.right, top + inner.bottom)
    return whole, grown[inner.slices].copy()


@kernel
def _grow(
    mask: Mask, z: Floats, colors: NDArray[np.uint8], left: int, top: int
) -> tuple[float, int, int, int, int]:
    """Flood the mask outwards. Returns by what share it grew, and its box."""
    rows, columns = mask.shape
    own, other = np.zeros(BINS), np.zeros(BINS)
    queue, taken = np.empty(mask.size, np.int32), 0
    for v in range(rows):
        for u in range(columns):
            if mask[v, u]:
                own[colors[top + v, left + u]] += 1
                queue[taken], taken = v * columns + u, taken + 1
            elif z[top + v, left + u] > 0:
                other[colors[top + v, left + u]] += 1
    before, others, done = taken, max(other.sum(), 1), 0
    first_row, first_column, last_row, last_column = rows, columns, 0, 0
    while done < taken:
        row, column = divmod(queue[done], columns)
        done += 1
        first_row, last_row = min(first_row, row), max(last_row, row)
        first_column, last_column = min(first_column, column), max(last_column, column)
        for v, u in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if 0 <= v < rows and 0 <= u < columns and not mask[v, u] and z[top + v, left + u] == 0:
                color = colors[top + v, left + u]
                if own[color] / before > max(RAREST, TELLING * other[color] / others):
                    mask[v, u], queue[taken], taken = True, v * columns + u, taken + 1
    return taken / before - 1, first_column, first_row, last_column + 1, last_row + 1
