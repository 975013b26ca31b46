"""Flat areas of a cloud, grown from small square cells.

A plane is linear in inverse depth, 1/z = a·ray_x + b·ray_y + c, which is also where a depth
sensor's noise is even. So planes are fitted there, by least squares on sums that simply add up.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.frame import Doubles, Floats, Mask, Vector
from core.regions.cloud import LEAST_NOISE, Cloud, Labels
from core.system.kernels import kernel

CELL = 8  # grid pixels a side, of which every second one is sampled
FEWEST_SAMPLES = 12  # of a cell's 16
FEWEST_CELLS = 6
FEWEST_BENDS = 100  # fewer may all be on one curved object
PARALLEL = 0.97  # the cosine of 14°
FLUSH_M = 0.01
WARP_M = 0.002  # how far from flat a real table or wall is, as a root mean square


@dataclass(frozen=True, eq=False)
class Planes:
    """Row k of each array describes the cells labelled k + 1."""

    cells: Labels
    cell_sums: Doubles
    sums: Doubles
    counts: NDArray[np.intp]
    normals: Doubles  # towards the camera's side
    distances_m: Doubles  # of the camera
    centres: Doubles
    lengths_m: Doubles
    noise: float  # the sensor's error in metres at 1 m, from pixel to pixel
    waviness: float  # the same over a whole plane: no less, and for a stereo camera much more

    @cached_property
    def heights(self) -> Doubles:
        """[j, k] is how far the centre of plane k is in front of plane j."""
        return self.normals @ self.centres.T + self.distances_m[:, None]

    @cached_property
    def parallel(self) -> Mask:
        return self.normals @ self.normals.T > PARALLEL

    def coplanar(self, within_m: float = FLUSH_M) -> Mask:
        """[j, k] is whether plane k lies on plane j."""
        return self.parallel & (np.abs(self.heights) < within_m)

    def join(self, members: list[int], with_strays: bool) -> tuple[Vector, float, Mask]:
        """The normal, the distance and the cells of one plane through several.

        Strays are cells that lie on it, but were too few to make a plane of their own.
        """
        limit = 2 * self.waviness * with_strays
        (a, b, c), cells = _join(np.array(members), self.cells, self.cell_sums, self.sums, limit)
        distance = 1 / math.hypot(a, b, c)
        return (-a * distance, -b * distance, -c * distance), distance, cells


def find_planes(cloud: Cloud) -> Planes:
    sums, roughness = _cell_sums(cloud.z, cloud.ray_x, cloud.ray_y)
    order = np.argsort(roughness, axis=None)[: np.count_nonzero(roughness < np.inf)]
    noise = max(LEAST_NOISE, float(roughness.flat[order[len(order) // 2]]) if len(order) else 0.0)
    bends = _bends(sums, roughness, 2 * noise)
    bends.sort()
    waviness = max(noise, float(bends[len(bends) // 2])) if len(bends) >= FEWEST_BENDS else noise
    cells, totals, coefficients = _grow(sums, roughness, order, waviness)
    counts, normals, distances, centres, lengths = _describe(cells, sums, coefficients)
    return Planes(
        cells, sums, totals, counts, normals, distances, centres, lengths, noise, waviness
    )


@kernel
def _bends(sums: Doubles, roughness: Doubles, roughest: float) -> Doubles:
    """How far each flat cell is out of line with the ones on either side."""
    bends, count = np.empty(roughness.size), 0
    for row in range(roughness.shape[0]):
        for column in range(roughness.shape[1] - 2):
            bend, is_flat = 0.0, True
            for k, weight in enumerate((1, -2, 1)):
                bend += weight * sums[row, column + k, 3] / sums[row, column + k, 0]
                is_flat &= roughness[row, column + k] < roughest
            bends[count], count = abs(bend), count + is_flat
    return bends[:count]


@kernel
def _fit(s: Doubles) -> tuple[float, float, float]:
    """The plane through the sums of 1, x, y, w, xx, xy, yy, xw, yw and ww, where w is 1/z."""
    x, y, w = s[1] / s[0], s[2] / s[0], s[3] / s[0]
    xx, xy, yy = s[4] - x * s[1], s[5] - x * s[2], s[6] - y * s[2]
    xw, yw = s[7] - x * s[3], s[8] - y * s[3]
    determinant = max(xx * yy - xy * xy, 1e-30)
    a, b = (xw * yy - yw * xy) / determinant, (yw * xx - xw * xy) / determinant
    return a, b, w - a * x - b * y


@kernel
def _misfit(s: Doubles, a: float, b: float, c: float) -> float:
    """The root mean square of the samples' distance from a plane, in inverse depth."""
    fitted = a * a * s[4] + b * b * s[6] + c * c * s[0] + 2 * (a * b * s[5] + a * c * s[1])
    total = fitted + 2 * b * c * s[2] - 2 * (a * s[7] + b * s[8] + c * s[3]) + s[9]
    return max(total / s[0], 0.0) ** 0.5


@kernel
def _cell_sums(z: Floats, ray_x: Floats, ray_y: Floats) -> tuple[Doubles, Doubles]:
    """Each cell's sums, and the misfit of its own plane: infinite with too few readings."""
    rows, columns = z.shape[0] // CELL, z.shape[1] // CELL
    sums, roughness = np.zeros((rows, columns, 10)), np.zeros((rows, columns))
    for row in range(rows):
        for column in range(columns):
            s = sums[row, column]
            for v in range(row * CELL, (row + 1) * CELL, 2):
                for u in range(column * CELL + v // 2 % 2, (column + 1) * CELL, 2):
                    if z[v, u] > 0:
                        x, y, w = np.float64(ray_x[u]), np.float64(ray_y[v]), 1.0 / z[v, u]
                        terms = (1.0, x, y, w, x * x, x * y, y * y, x * w, y * w, w * w)
                        for k in range(10):
                            s[k] += terms[k]
            roughness[row, column] = np.inf
            if s[0] >= FEWEST_SAMPLES:
                a, b, c = _fit(s)
                roughness[row, column] = _misfit(s, a, b, c)
    return sums, roughness


@kernel
def _grow(
    sums: Doubles, roughness: Doubles, order: NDArray[np.intp], noise: float
) -> tuple[Labels, Doubles, Doubles]:
    """From the smoothest free cell outwards, take in the neighbours that lie on its plane."""
    rows, columns = roughness.shape
    cells = np.zeros((rows, columns), np.int32)
    queue = np.zeros(rows * columns, np.int32)
    most = rows * columns // FEWEST_CELLS + 1
    totals, coefficients = np.zeros((most, 10)), np.zeros((most, 3))
    found = 0
    for seed in order:
        row, column = divmod(seed, columns)
        if cells[row, column] or roughness[row, column] > 2 * noise:
            continue
        total = totals[found]
        for k in range(10):
            total[k] = 0
        cells[row, column], queue[0], done, taken = found + 1, seed, 0, 1
        a = b = c = 0.0
        while done < taken:
            row, column = divmod(queue[done], columns)
            done += 1
            for k in range(10):
                total[k] += sums[row, column, k]
            a, b, c = _fit(total)
            warp = WARP_M * (a * a + b * b + c * c) ** 0.5 * total[3] / total[0]
            for v, u in (
                (row - 1, column),
                (row + 1, column),
                (row, column - 1),
                (row, column + 1),
            ):
                free = 0 <= v < rows and 0 <= u < columns and cells[v, u] == 0
                smooth = free and roughness[v, u] <= 2 * noise + warp / 2
                if smooth and _misfit(sums[v, u], a, b, c) <= 2 * noise + warp:
                    cells[v, u], queue[taken] = found + 1, v * columns + u
                    taken += 1
        if taken >= FEWEST_CELLS:
            coefficients[found, 0], coefficients[found, 1], coefficients[found, 2] = a, b, c
            found += 1
        else:
            for k in range(taken):
                cells[queue[k] // columns, queue[k] % columns] = 0
    return cells, totals[:found], coefficients[:found]


@kernel
def _join(
    members: NDArray[np.intp], cells: Labels, sums: Doubles, totals: Doubles, limit: float
) -> tuple[tuple[float, float, float], Mask]:
    total, is_member = np.zeros(10), np.zeros(len(totals) + 1, np.bool_)
    for member in members:
        is_member[member + 1] = True
        for k in range(10):
            total[k] += totals[member, k]
    a, b, c = _fit(total)
    on = np.zeros(cells.shape, np.bool_)
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            s = sums[row, column]
            is_stray = limit > 0 and s[0] >= FEWEST_SAMPLES and _misfit(s, a, b, c) < limit
            on[row, column] = is_member[cells[row, column]] or is_stray
    return (a, b, c), on


@kernel
def _describe(
    cells: Labels, sums: Doubles, coefficients: Doubles
) -> tuple[NDArray[np.intp], Doubles, Doubles, Doubles, Doubles]:
    """The planes' counts, normals, distances, centres and lengths."""
    found = len(coefficients)
    counts, normals, distances = np.zeros(found, np.intp), np.zeros((found, 3)), np.zeros(found)
    centres, products, lengths = np.zeros((found, 3)), np.zeros((found, 3, 3)), np.zeros(found)
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            k, s = cells[row, column] - 1, sums[row, column]
            if k >= 0:
                counts[k] += 1
                middle = (s[1] / s[3], s[2] / s[3], s[0] / s[3])
                for i in range(3):
                    centres[k, i] += middle[i]
                    for j in range(3):
                        products[k, i, j] += middle[i] * middle[j]
    for k in range(found):
        a, b, c = coefficients[k, 0], coefficients[k, 1], coefficients[k, 2]
        distances[k] = (a * a + b * b + c * c) ** -0.5
        for i in range(3):
            normals[k, i] = -coefficients[k, i] * distances[k]
            centres[k, i] /= counts[k]
        lengths[k] = _length(products[k], centres[k], counts[k])
    return counts, normals, distances, centres, lengths


@kernel
def _length(products: Doubles, centre: Doubles, count: int) -> float:
    """Of a flat spread of points, whose two variances follow from their sum and their squares."""
    total = squares = 0.0
    for i in range(3):
        for j in range(3):
            covariance = products[i, j] / count - centre[i] * centre[j]
            total, squares = total + covariance * (i == j), squares + covariance**2
    larger = (total + max(2 * squares - total**2, 0) ** 0.5) / 2
    return (12 * abs(larger)) ** 0.5  # an even spread over a length L has a variance of L²/12
