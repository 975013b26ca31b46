"""An object's true size and curvature, which a picture scaled to a fixed size cannot show."""

import numpy as np
from numpy.typing import NDArray

from core.frame import Depth, Floats, Mask
from core.kernels import kernel

COUNT = 11
FEWEST_POINTS = 6
UNMEASURED = np.array([-3] * 6 + [0] * 5, np.float32)  # a lump of 5 cm
Doubles = NDArray[np.float64]


def describe(depth_mm: Depth, mask: Mask, x_per_z: float, y_per_z: float) -> Floats:
    """Six logarithms of lengths in metres, then five correlations that describe the surface.

    `x_per_z` and `y_per_z` are a pixel's width and height at a distance of one metre.
    """
    readings = depth_mm[mask & (depth_mm > 0)]
    if len(readings) < FEWEST_POINTS:
        return UNMEASURED
    middle = len(readings) // 2
    distance = np.partition(readings, middle)[middle] / 1000
    rows, columns = depth_mm.shape
    short, long = sorted([columns * x_per_z * distance, rows * y_per_z * distance])
    points = _centred_points(depth_mm, mask, x_per_z, y_per_z, distance, long)
    # The added square millimetre keeps flat and thin objects away from log(0).
    covariance = points.T @ points / len(points) + np.eye(3) * 1e-6
    variances, axes = np.linalg.eigh(covariance)
    lengths = np.log([short * short, long * long, *variances, covariance[2, 2]]) / 2
    return np.concatenate([lengths, _curvatures(points, covariance, variances, axes)], dtype="f4")


@kernel
def _centred_points(
    depth_mm: Depth, mask: Mask, x_per_z: float, y_per_z: float, distance: float, reach: float
) -> Doubles:
    """The object's points, without any that lie too far before or behind it to be part of it."""
    rows, columns = depth_mm.shape
    points = np.empty((rows * columns, 3))
    count, sum_x, sum_y, sum_z = 0, 0.0, 0.0, 0.0
    for row in range(rows):
        for column in range(columns):
            z = depth_mm[row, column] / 1000
            if mask[row, column] and z > 0 and abs(z - distance) <= reach:
                points[count, 0], points[count, 1], points[count, 2] = column, row, z
                count, sum_x, sum_y, sum_z = count + 1, sum_x + column, sum_y + row, sum_z + z
    for index in range(count):
        z = points[index, 2]
        points[index, 0] = (points[index, 0] - sum_x / count) * x_per_z * z
        points[index, 1] = (points[index, 1] - sum_y / count) * y_per_z * z
        points[index, 2] = z - sum_z / count
    return points[:count]


@kernel
def _curvatures(points: Doubles, covariance: Doubles, variances: Doubles, axes: Doubles) -> Doubles:
    """Bulging or hollow: all round, across and up. Then widening upwards, and leaning back."""
    c = covariance
    determinant = c[0, 0] * c[1, 1] - c[0, 1] ** 2
    slope_x = (c[0, 2] * c[1, 1] - c[1, 2] * c[0, 1]) / determinant
    slope_y = (c[1, 2] * c[0, 0] - c[0, 2] * c[0, 1]) / determinant
    away = 1.0 if axes[2, 0] >= 0 else -1.0
    sums = np.zeros((5, 5))
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        through = away * (x * axes[0, 0] + y * axes[1, 0] + z * axes[2, 0])
        outwards = (x * axes[0, 1] + y * axes[1, 1] + z * axes[2, 1]) ** 2 / variances[1]
        outwards += (x * axes[0, 2] + y * axes[1, 2] + z * axes[2, 2]) ** 2 / variances[2]
        relief = z - slope_x * x - slope_y * y
        pairs = (through, outwards), (relief, x * x), (relief, y * y), (x * x, y), (z, y)
        for pair, (a, b) in enumerate(pairs):
            for term, value in enumerate((a, b, a * a, b * b, a * b)):
                sums[pair, term] += value / len(points)
    correlations = np.empty(5)
    for pair in range(5):
        a, b, aa, bb, ab = sums[pair, 0], sums[pair, 1], sums[pair, 2], sums[pair, 3], sums[pair, 4]
        correlations[pair] = (ab - a * b) / np.sqrt(
            (abs(aa - a * a) + 1e-7) * (abs(bb - b * b) + 1e-12)
        )
    return correlations
