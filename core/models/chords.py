"""How a surface bulges at each scale, told by the chords between pairs of its points.

A chord's length and the surface's height over its middle change little with the viewpoint, and
need no normals, which a small or distant object is too noisy to give.
"""

import numpy as np

from core.frame import Floats
from core.system.kernels import fast_kernel

LENGTHS, BULGES = 7, 6
COUNT = LENGTHS * BULGES
SHORTEST_M, LONGEST_M = 0.02, 0.25
CHORDS = 1000
STRIDES = 0.7548776662, 0.5698402910  # multiples of these cover the unit square evenly
ENDS = (np.arange(CHORDS)[:, None] * STRIDES + (0, 0.5)) % 1  # as shares of the list of points


@fast_kernel
def chord_histogram(z: Floats, x_per_z: float, y_per_z: float) -> Floats:
    """The square root of the share of chords in each bin. `z` is in metres, 0 off the object."""
    rows, columns = np.nonzero(z)
    counts = np.zeros((LENGTHS, BULGES), np.float32)
    for chord in range(CHORDS):
        first, second = int(ENDS[chord, 0] * len(rows)), int(ENDS[chord, 1] * len(rows))
        if first == second:
            continue
        v, u, other_v, other_u = rows[first], columns[first], rows[second], columns[second]
        here, there = z[v, u], z[other_v, other_u]
        dx = ((u - z.shape[1] / 2) * here - (other_u - z.shape[1] / 2) * there) * x_per_z
        dy = ((v - z.shape[0] / 2) * here - (other_v - z.shape[0] / 2) * there) * y_per_z
        length = np.sqrt(dx * dx + dy * dy + (here - there) ** 2)
        # A middle between pixels is rounded each way in turn, or slopes would seem to bulge.
        middle = z[(v + other_v + chord % 2) // 2, (u + other_u + chord // 2 % 2) // 2]
        bulge = ((here + there) / 2 - middle) / length if middle else 0.0
        _tally(counts, np.log(length / SHORTEST_M) / np.log(LONGEST_M / SHORTEST_M), bulge + 0.5)
    return np.sqrt(counts / np.float32(CHORDS)).ravel()


@fast_kernel
def _tally(counts: Floats, down: float, across: float) -> None:
    """Share one count between the four bins around a place, which is given from 0 to 1."""
    down = min(max(down, 0.0), 0.9999) * (LENGTHS - 1)
    across = min(max(across, 0.0), 0.9999) * (BULGES - 1)
    row, column = int(down), int(across)
    lower, right = down - row, across - column
    counts[row, column] += (1 - lower) * (1 - right)
    counts[row, column + 1] += (1 - lower) * right
    counts[row + 1, column] += lower * (1 - right)
    counts[row + 1, column + 1] += lower * right
