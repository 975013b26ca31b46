"""Surface normals from true metric slopes, so a shape looks alike at any distance and zoom."""

import cv2
import numpy as np

from core.frame import Depth, Floats, Intrinsics, Picture
from core.kernels import fast_kernel, kernel

NO_SURFACE = (124, 116, 104)  # ImageNet's mean colour, which a network sees as zero
SMOOTHING_RAD = 0.0026  # 1.5 pixels of a Kinect: enough to level its depth steps
LEAST_SUPPORT = 0.3  # the share of readings nearby that fills a hole


def metric_normals(depth_mm: Depth, intrinsics: Intrinsics) -> Picture:
    """Red is facing right, green facing down and blue facing the camera.

    Directions are relative to each pixel's line of sight, so an object keeps its colours
    wherever it stands in the picture. Narrow holes are filled; wide ones stay neutral.
    """
    sigma = float(np.clip(SMOOTHING_RAD * intrinsics.fx, 0.6, 8))
    # A plane is linear in inverse depth, so smoothing that leaves planes flat.
    weighted = cv2.GaussianBlur(
        _inverse_and_validity(depth_mm.copy()),
        (2 * round(2.5 * sigma) + 1,) * 2,
        sigma,
        borderType=cv2.BORDER_REPLICATE,
    )
    return _shade(weighted, np.float32(intrinsics.fx), np.float32(intrinsics.fy))


@kernel
def _inverse_and_validity(depth_mm: Depth) -> Floats:
    height, width = depth_mm.shape
    both = np.zeros((height, width, 2), np.float32)
    for row in range(height):
        for column in range(width):
            if depth_mm[row, column]:
                both[row, column, 0] = np.float32(1000) / np.float32(depth_mm[row, column])
                both[row, column, 1] = 1
    return both


@fast_kernel
def _shade(weighted: Floats, fx: np.float32, fy: np.float32) -> Picture:
    height, width, _ = weighted.shape
    inverse = np.empty((height, width), np.float32)
    for row in range(height):
        for column in range(width):
            support = max(weighted[row, column, 1], np.float32(1e-6))
            inverse[row, column] = weighted[row, column, 0] / support
    picture = np.empty((height, width, 3), np.uint8)
    for row in range(height):
        above, below = max(row - 1, 0), min(row + 1, height - 1)
        down_scale = fy / np.float32(max(below - above, 1))
        for column in range(width):
            if weighted[row, column, 1] < LEAST_SUPPORT:
                picture[row, column, 0] = NO_SURFACE[0]
                picture[row, column, 1] = NO_SURFACE[1]
                picture[row, column, 2] = NO_SURFACE[2]
                continue
            left, right = max(column - 1, 0), min(column + 1, width - 1)
            x = (inverse[row, left] - inverse[row, right]) * fx / np.float32(max(right - left, 1))
            y = (inverse[above, column] - inverse[below, column]) * down_scale
            z = inverse[row, column]
            scale = np.float32(127.5) / np.sqrt(x * x + y * y + z * z)
            picture[row, column, 0] = np.uint8(x * scale + np.float32(127.9))
            picture[row, column, 1] = np.uint8(y * scale + np.float32(127.9))
            picture[row, column, 2] = np.uint8(2 * z * scale + np.float32(0.4))
    return picture
