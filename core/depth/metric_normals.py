"""Surface normals from true metric slopes, so a shape looks alike at any distance and zoom."""

import cv2
import numpy as np

from core.frame import Depth, Floats, Intrinsics, Picture
from core.system.kernels import fast_kernel

NO_SURFACE = (124, 116, 104)  # ImageNet's mean colour, which a network sees as zero
SMOOTHING_RAD = 0.0026  # 1.5 pixels of a Kinect: enough to level its depth steps
LEAST_SUPPORT = 0.3  # the share of readings nearby that fills a hole


def metric_normals(depth_mm: Depth, intrinsics: Intrinsics) -> Picture:
    """Red is facing right, green facing down and blue facing the camera.

    Directions are relative to each pixel's line of sight, so an object keeps its colours
    wherever it stands in the picture. Narrow holes are filled; wide ones stay neutral.
    """
    sigma = min(max(SMOOTHING_RAD * intrinsics.fx, 0.6), 8)
    # A plane is linear in inverse depth, so smoothing that leaves planes flat.
    inverse, support = planes = _inverse_and_validity(depth_mm.copy())
    for plane in planes:
        side = 2 * round(2.5 * sigma) + 1
        cv2.GaussianBlur(plane, (side, side), sigma, plane, borderType=cv2.BORDER_REPLICATE)
    return _shade(inverse, support, np.float32(intrinsics.fx), np.float32(intrinsics.fy))


@fast_kernel
def _inverse_and_validity(depth_mm: Depth) -> Floats:
    readings, both = depth_mm.ravel(), np.empty((2, depth_mm.size), np.float32)
    inverse, valid = both[0], both[1]
    for pixel in range(len(readings)):
        reading = np.float32(readings[pixel])
        valid[pixel] = min(reading, np.float32(1))
        inverse[pixel] = np.float32(1000) * valid[pixel] / max(reading, np.float32(1))
    return both.reshape(2, *depth_mm.shape)


@fast_kernel
def _shade(inverse: Floats, support: Floats, fx: np.float32, fy: np.float32) -> Picture:
    """Row by row and without branches, which lets the compiler use vector instructions."""
    height, width = inverse.shape
    for row in range(height):
        for column in range(width):
            inverse[row, column] /= max(support[row, column], np.float32(1e-6))
    picture, across = np.empty((height, 3 * width), np.uint8), np.empty(width, np.float32)
    for row in range(height):
        above, below = max(row - 1, 0), min(row + 1, height - 1)
        upper, middle, lower = inverse[above], inverse[row], inverse[below]
        down_scale, pixels = fy / np.float32(max(below - above, 1)), picture[row]
        for column in range(width - 2):
            across[column + 1] = (middle[column] - middle[column + 2]) * np.float32(0.5)
        across[0] = middle[0] - middle[min(1, width - 1)]
        across[-1] = middle[max(width - 2, 0)] - middle[-1]
        for column in range(width):
            x, y = across[column] * fx, (upper[column] - lower[column]) * down_scale
            z, seen = middle[column], support[row, column] >= np.float32(LEAST_SUPPORT)
            scale = np.float32(127.5) / np.sqrt(x * x + y * y + z * z + np.float32(1e-12))
            red, green = x * scale + np.float32(127.9), y * scale + np.float32(127.9)
            blue = (z + z) * scale + np.float32(0.4)
            pixels[3 * column] = np.int32(red) if seen else NO_SURFACE[0]
            pixels[3 * column + 1] = np.int32(green) if seen else NO_SURFACE[1]
            pixels[3 * column + 2] = np.int32(blue) if seen else NO_SURFACE[2]
    return picture.reshape(height, width, 3)
