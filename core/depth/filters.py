"""Cleaning depth before its slopes are taken: filling holes, and smoothing that keeps edges."""

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from core.frame import Depth, Floats
from core.system.kernels import fast_kernel, kernel

# Aakerberg gives no figures for the bilateral filter. These flatten the steps of a Kinect's
# depth out to about two metres, and keep an edge of a few centimetres.
SMOOTHING_DIAMETER_PX = 7
SMOOTHING_SIGMA_PX = 3.0
SMOOTHING_SIGMA_MM = 15.0

_RADIUS = SMOOTHING_DIAMETER_PX // 2
# One of each pair of neighbours that lie opposite each other, within the filter's disc.
_DISC = np.argwhere(np.hypot(*np.indices([SMOOTHING_DIAMETER_PX] * 2) - _RADIUS) <= _RADIUS)
_OPPOSITES = _DISC[: len(_DISC) // 2] - _RADIUS
# (1 - t/32)^32 stands in for the Gaussian's exp(-t): it is within 0.01, and can be vectorised.
_SQUARINGS = 5
_PER_PX2 = 1 / (2**_SQUARINGS * 2 * SMOOTHING_SIGMA_PX**2)
_PER_MM2 = 1 / (2**_SQUARINGS * 2 * SMOOTHING_SIGMA_MM**2)

_REACH = 2  # of the median's 5x5 window
_SIDE = 2 * _REACH + 1
_BATCH = 256  # medians found together; their windows stay in the processor's nearest cache


def smooth(depth: Depth) -> Floats:
    """A bilateral filter, in millimetres. Holes are too unlike any reading to leak into one."""
    padded = cv2.copyMakeBorder(depth, *[_RADIUS] * 4, cv2.BORDER_REPLICATE).astype(np.float32)
    smoothed = np.empty(depth.shape, np.float32)
    _bilateral(padded, smoothed, np.empty((2, depth.shape[1]), np.float32))
    return smoothed


@fast_kernel
def _bilateral(padded: Floats, smoothed: Floats, sums: Floats) -> None:
    """Twice as fast as OpenCV's, since it looks nothing up. `sums` is scratch for two rows."""
    pulls, weights = sums[0], sums[1]
    for y in range(len(smoothed)):
        centres = padded[y + _RADIUS, _RADIUS:]
        for x in range(len(pulls)):
            pulls[x], weights[x] = 0, 1
        for pair in range(len(_OPPOSITES)):
            dy, dx = _OPPOSITES[pair, 0], _OPPOSITES[pair, 1]
            ahead = padded[y + _RADIUS + dy, _RADIUS + dx :]
            behind = padded[y + _RADIUS - dy, _RADIUS - dx :]
            closeness = np.float32(1 - (dy * dy + dx * dx) * _PER_PX2)
            for x in range(len(pulls)):
                step, back = ahead[x] - centres[x], behind[x] - centres[x]
                of_step, of_back = _weight(step, closeness), _weight(back, closeness)
                pulls[x] += of_step * step + of_back * back
                weights[x] += of_step + of_back
        for x in range(len(pulls)):
            smoothed[y, x] = centres[x] + pulls[x] / weights[x]


@njit(fastmath=True, forceinline=True)
def _weight(step_mm: np.float32, closeness: np.float32) -> np.float32:
    weight = max(closeness - step_mm * step_mm * np.float32(_PER_MM2), np.float32(0))
    for _ in range(_SQUARINGS):
        weight *= weight
    return weight


def fill_holes(depth: Depth) -> Depth:
    """Give each hole the median of the readings in its 5x5 window, again until none is left.

    Of two middle readings the nearer is taken, since their mean can float between two surfaces.
    Depth with no reading at all is returned as it is.
    """
    missing = depth == 0
    holes = np.flatnonzero(missing)
    filled = depth.copy()
    if 0 < len(holes) < depth.size:
        # Every pass reaches equally far, so a hole's distance from a reading tells which pass
        # fills it, and no pass has to search.
        distances = cv2.distanceTransform(missing.view(np.uint8), cv2.DIST_C, 3).ravel()[holes]
        passes = (distances.astype(np.uint16) + _REACH - 1) // _REACH
        rows, columns = np.divmod(holes[np.argsort(passes, kind="stable")], depth.shape[1])
        windows = np.zeros((_SIDE * _SIDE + 2, _BATCH), np.uint16)
        _fill(filled, rows, columns, np.bincount(passes).cumsum(), windows, np.empty_like(holes))
    return filled


@kernel
def _fill(
    depth: Depth,
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    pass_ends: NDArray[np.intp],
    scratch: Depth,
    found: NDArray[np.intp],
) -> None:
    height, width = depth.shape
    for number in range(1, len(pass_ends)):
        start, end = pass_ends[number - 1], pass_ends[number]
        for first in range(start, end, _BATCH):
            count = min(_BATCH, end - first)
            for i in range(count):
                row, column = rows[first + i], columns[first + i]
                for dy in range(_SIDE):
                    y = np.uintp(min(max(row + dy - _REACH, 0), height - 1))
                    for dx in range(_SIDE):
                        x = np.uintp(min(max(column + dx - _REACH, 0), width - 1))
                        scratch[dy * _SIDE + dx, i] = depth[y, x]
            medians = _medians(scratch, count)
            for i in range(count):
                found[first + i] = medians[i]
        for i in range(start, end):
            depth[rows[i], columns[i]] = found[i]


@kernel
def _medians(scratch: Depth, count: int) -> Depth:
    """The lower median of the non-zero values of each column's window.

    It is built bit by bit by counting, which unlike sorting runs on many columns at once.
    """
    medians, ranks = scratch[-2], scratch[-1]
    for i in range(count):
        readings = np.uint16(0)
        for k in range(_SIDE * _SIDE):
            readings = np.uint16(readings + (scratch[k, i] > 0))
        ranks[i], medians[i] = readings // 2, 0
    for bit in range(15, -1, -1):
        for i in range(count):
            trial, farther = np.uint16(medians[i] | 1 << bit), np.uint16(0)
            for k in range(_SIDE * _SIDE):
                farther = np.uint16(farther + (scratch[k, i] >= trial))
            medians[i] = trial if farther > ranks[i] else medians[i]
    return medians
