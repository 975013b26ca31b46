"""The encodings written the obvious way, in whole-array NumPy, to check and time ours against."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.depth import filters
from core.depth import hha as our_hha
from core.depth import normals as our_normals


def farness(depth):
    """0 at the nearest reading and 1 at the farthest."""
    readings = depth[depth > 0].astype(float)
    return (depth - readings.min()) / max(np.ptp(readings), 1)


def gray(depth):
    shade = np.where(depth > 0, 255 - (255 - 32) * farness(depth), 0)
    return np.dstack([shade] * 3)


def jet(depth):
    stops = np.array([0, 1, 3, 5, 7, 8]) / 8
    colors = [(0.5, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 1), (0, 0, 1), (0, 0, 0.5)]
    channels = [np.interp(farness(depth), stops, channel) for channel in np.transpose(colors)]
    return 255 * np.dstack(channels) * (depth > 0)[..., None]


def windows(image, side):
    return sliding_window_view(np.pad(image, side // 2, mode="edge"), (side, side))


def fill_holes(depth):
    depth = depth.copy()
    while depth.any() and not depth.all():
        holes = depth == 0
        around = windows(depth, 5)[holes].reshape(-1, 25)
        readings = np.count_nonzero(around, axis=1)
        reached = readings > 0
        ordered, readings = np.sort(around[reached], axis=1), readings[reached]
        medians = np.zeros(len(around), depth.dtype)
        medians[reached] = ordered[np.arange(len(ordered)), 25 - readings + (readings - 1) // 2]
        depth[holes] = medians
    return depth


def smooth(depth):
    depth = depth.astype(np.float32)
    reach = filters.SMOOTHING_DIAMETER_PX // 2
    around = windows(depth, filters.SMOOTHING_DIAMETER_PX)
    total, weights = np.zeros_like(depth), np.zeros_like(depth)
    for dy, dx in np.ndindex(around.shape[2:]):
        distance_squared = (dy - reach) ** 2 + (dx - reach) ** 2
        if distance_squared <= reach**2:
            other = around[:, :, dy, dx]
            weight = np.exp(
                -distance_squared / (2 * filters.SMOOTHING_SIGMA_PX**2)
                - (other - depth) ** 2 / (2 * filters.SMOOTHING_SIGMA_MM**2)
            )
            total += weight * other
            weights += weight
    return total / weights


def sharpen(image):
    side = our_normals.SHARPENING_SIDE_PX
    taps = np.exp(-((np.arange(side) - side // 2) ** 2) / (2 * our_normals.SHARPENING_SIGMA_PX**2))
    taps = (taps / taps.sum()).tolist()
    height, width = image.shape[:2]
    padded = np.pad(image, [(side // 2,), (side // 2,), (0,)], mode="edge")
    down = sum(tap * padded[i : i + height] for i, tap in enumerate(taps))
    blurred = sum(tap * down[:, i : i + width] for i, tap in enumerate(taps))
    return image + our_normals.SHARPENING_AMOUNT * (image - blurred)


def normals(depth):
    dz_dy, dz_dx = np.gradient(np.pad(smooth(fill_holes(depth)), 1, mode="edge"))
    vectors = np.dstack([-dz_dx, -dz_dy, np.ones_like(dz_dx)])[1:-1, 1:-1]
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    return np.rint(sharpen((vectors + 1) * 127.5)).clip(0, 255).astype(np.uint8)


def hha(depth, intrinsics, up, ground_mm):
    """NaN beside a hole, where a central difference has no meaning."""
    z = np.where(depth > 0, smooth(depth), np.nan).astype(float)
    rows, columns = np.indices(depth.shape)
    x, y = (columns - intrinsics.cx) / intrinsics.fx, (rows - intrinsics.cy) / intrinsics.fy
    points = np.dstack([x * z, y * z, z])
    facing = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    angle = np.degrees(np.arccos(facing @ up / np.linalg.norm(facing, axis=2)))
    height = (points @ up - ground_mm) / our_hha.MM_PER_HEIGHT_LEVEL
    return np.dstack([255 * our_hha.NEAREST_MM / z, height, angle]).clip(0, 255)
