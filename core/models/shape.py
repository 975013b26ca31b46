"""An object's true size and curvature, which a picture scaled to a fixed size cannot show."""

import cv2
import numpy as np

from core.frame import Depth, Doubles, Floats, Intrinsics, Mask
from core.models import chords
from core.system.kernels import kernel

COUNT = 11 + chords.COUNT
CHORD_WEIGHT = 2  # beside the other measures, in the distance between two shapes
FEWEST_POINTS = 6
UNMEASURED = np.array([-3] * 6 + [0] * (COUNT - 6), np.float32)  # a lump of 5 cm


def describe(depth_mm: Depth, mask: Mask, x_per_z: float, y_per_z: float) -> Floats:
    """Six logarithms of lengths in metres, five correlations, and the histogram of chords.

    `x_per_z` and `y_per_z` are a pixel's width and height at a distance of one metre.
    """
    readings = depth_mm[mask & (depth_mm > 0)]
    if len(readings) < FEWEST_POINTS:
        return UNMEASURED
    middle = len(readings) // 2
    readings.partition(middle)
    distance = int(readings[middle]) / 1000
    rows, columns = depth_mm.shape
    short, long = sorted([columns * x_per_z * distance, rows * y_per_z * distance])
    metres = depth_mm / 1000
    # What lies farther before or behind the object than it is long is not part of it.
    z = (metres * (mask & (np.abs(metres - distance) <= long))).astype(np.float32)
    points, covariance = _centred_points(z, x_per_z, y_per_z)
    _, variances, axes = cv2.eigen(covariance)
    variances, axes = variances[::-1, 0], axes[::-1].T  # as columns, the thinnest first
    lengths = np.log([short * short, long * long, *variances, covariance[2, 2]]) / 2
    curvatures = _curvatures(points, covariance, variances, axes)
    bulges = CHORD_WEIGHT * chords.chord_histogram(z, x_per_z, y_per_z)
    return np.concatenate([lengths, curvatures, bulges], dtype=np.float32)


def distance_m(depth_mm: Depth, mask: Mask) -> float:
    """Where glass or metal gives no readings, what lies around it is about as far away."""
    for readings in depth_mm[mask & (depth_mm > 0)], depth_mm[depth_mm > 0]:
        if len(readings) >= FEWEST_POINTS:
            return int(np.partition(readings, len(readings) // 2)[len(readings) // 2]) / 1000
    return 1.0


def size(mask: Mask, distance_m: float, camera: Intrinsics) -> Floats:
    """Logarithms of lengths in metres: the root of the outline's area, its width and its length.

    They do not change as it turns in the picture, and holes in its depth do not disturb them.
    """
    moments = cv2.moments(np.ascontiguousarray(mask).view(np.uint8), binaryImage=True)
    pixels, pixel_m = max(moments["m00"], 1), distance_m / np.array([camera.fx, camera.fy])
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    covariance = (spread / pixels + np.eye(2) / 12) * np.outer(pixel_m, pixel_m)
    squares = pixels * pixel_m.prod(), *cv2.eigen(covariance)[1][::-1, 0]
    return (np.log(squares) / 2).astype(np.float32)


def _centred_points(z: Floats, x_per_z: float, y_per_z: float) -> tuple[Doubles, Doubles]:
    """And their covariance, with a square millimetre added to keep flat things from log(0)."""
    rows, columns = np.nonzero(z)
    depth = z[rows, columns].astype(np.float64)
    x, y = (columns - columns.mean()) * x_per_z * depth, (rows - rows.mean()) * y_per_z * depth
    points = np.stack([x, y, depth - depth.mean()], axis=1)
    return points, points.T @ points / len(points) + np.eye(3) * 1e-6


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
                sums[pair, term] += value
    sums /= len(points)
    correlations = np.empty(5)
    for pair in range(5):
        a, b, aa, bb, ab = sums[pair, 0], sums[pair, 1], sums[pair, 2], sums[pair, 3], sums[pair, 4]
        correlations[pair] = (ab - a * b) / np.sqrt(
            (abs(aa - a * a) + 1e-7) * (abs(bb - b * b) + 1e-12)
        )
    return correlations
