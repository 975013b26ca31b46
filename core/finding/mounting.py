"""Which way up the camera is mounted, told by the surfaces that things stand on."""

import numpy as np
from numpy.typing import NDArray

from core.finding.planes import FEWEST_SAMPLES, Planes
from core.frame import Doubles
from core.regions.cloud import Labels
from core.system.kernels import kernel

# Towards each side of the picture, in the camera's coordinates.
SIDES = np.array([[0.0, -1, 0], [0, 1, 0], [-1, 0, 0], [1, 0, 0]])
CAMERA_UP = SIDES[0]
LEAST_UPWARD = 0.25  # a surface's normal along the picture's up: it is seen from under 75° above
FOOT_M = 0.01, 0.06  # the heights at which the foot of a standing thing shows
USUAL = 2  # how much more evidence it takes to believe that a camera is not upright
FEWEST_FEET = 8  # cells


def top_of_picture(planes: Planes) -> Doubles:
    """The side that the planes face, weighed by how much stands on each of them."""
    leanings = planes.normals @ SIDES.T
    sides = np.where(leanings.max(axis=1, initial=0) < LEAST_UPWARD, 0, leanings.argmax(axis=1))
    votes = _feet(planes.cells, planes.cell_sums, planes.normals, planes.distances_m, sides)
    votes[0] = max(USUAL * votes[0], FEWEST_FEET)
    return SIDES[votes.argmax()]


@kernel
def _feet(
    cells: Labels, sums: Doubles, normals: Doubles, distances_m: Doubles, sides: NDArray[np.intp]
) -> Doubles:
    """For each side, the places where something rises from a plane that faces it."""
    feet = np.zeros(len(SIDES))
    for row in range(2, cells.shape[0] - 2):
        for column in range(2, cells.shape[1] - 2):
            k = cells[row, column] - 1
            if k < 0:
                continue
            du, dv = int(SIDES[sides[k], 0]), int(SIDES[sides[k], 1])
            s = sums[row + 2 * dv, column + 2 * du]
            if cells[row + dv, column + du] != k + 1 and s[0] >= FEWEST_SAMPLES:
                a, b, c = normals[k]
                height = (a * s[1] + b * s[2] + c * s[0]) / s[3] + distances_m[k]
                feet[sides[k]] += FOOT_M[0] < height < FOOT_M[1]
    return feet
