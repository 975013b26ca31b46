"""Whether depth is aligned to colour, judged by where the edges of the two pictures meet.

Depth that was left in its own lens's view fits the colour far better once it has been zoomed and
moved. Where no such fit stands out, as in a dark or featureless picture, nothing is claimed.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Floats, Picture

SIDE = 160  # the pictures are shrunk to this longer side; lengths below are in its pixels
REACH = 20  # the largest shift that is tried
ZOOMS = 1.02 ** np.arange(-30, 31)  # from 0.55 to 1.8

# Aligned frames are this far out when a quick camera takes colour and depth at different moments.
USUAL_SHIFT, USUAL_ZOOM = 8.0, 0.07
CLEAR_FIT = 6.0  # standard deviations of the fits of all shifts
CLEAR_LEAD = 1.5  # of the best fit, as a multiple of the fit of the frames as they are

_LEAST_SIDE = 60
_COLOR_NOISE, _DEPTH_NOISE = 0.14, 0.004  # slopes too slight to be edges


class Misalignment(NamedTuple):
    """What would have to be done to the depth to make it fit."""

    zoom: float
    shift_px: float


def find_misalignment(frames: Iterable[tuple[Picture, NDArray[Any]]]) -> Misalignment | None:
    """`frames` are colour and depth, in any unit, of one camera. They are taken as needed."""
    zooms, rows, columns = np.ix_(ZOOMS, *[np.arange(-REACH, REACH + 1)] * 2)
    shifts = np.hypot(rows, columns)
    error = np.hypot(shifts / USUAL_SHIFT, np.log(zooms) / USUAL_ZOOM)
    total, verdict = np.zeros(error.shape), None
    for rgb, depth in frames:
        total += _fits(rgb, depth)
        fits = _standardised(total)
        best = np.unravel_index(fits.argmax(), fits.shape)
        stands_out, verdict = fits[best] >= CLEAR_FIT, None
        if stands_out and error[best] <= 1:
            break
        if stands_out and fits[best] >= CLEAR_LEAD * fits[error <= 0.5].max():
            shift = shifts[0][best[1:]] * max(depth.shape) / SIDE
            verdict = Misalignment(float(ZOOMS[best[0]]), float(shift))
    return verdict


def _fits(rgb: Picture, depth: NDArray[Any]) -> Floats:
    """How well the edges agree, by zoom, row shift and column shift."""
    height, width = (round(side * SIDE / max(depth.shape)) for side in depth.shape)
    fits = np.zeros((len(ZOOMS), 2 * REACH + 1, 2 * REACH + 1), np.float32)
    if min(height, width) < _LEAST_SIDE:
        return fits
    size, middle = (width, height), ((width - 1) / 2, (height - 1) / 2)
    padded = np.zeros((*(cv2.getOptimalDFTSize(n + REACH) for n in (height, width)), 2), np.float32)
    padded[REACH : REACH + height, REACH : REACH + width] = _color_edges(rgb, size)
    color_spectrum, edges = cv2.dft(padded), _depth_edges(depth, size)
    padded[:] = 0
    for fit, zoom in zip(fits, ZOOMS, strict=True):
        zooming = cv2.getRotationMatrix2D(middle, 0, zoom)
        padded[:height, :width] = cv2.warpAffine(edges, zooming, size)
        product = cv2.mulSpectrums(color_spectrum, cv2.dft(padded), 0, conjB=True)
        fit[:] = cv2.idft(product)[: len(fit), : len(fit), 0]
    return _standardised(fits)


def _standardised(fits: NDArray[Any]) -> NDArray[Any]:
    return fits / (fits.std(axis=(1, 2), keepdims=True) + 1e-6)


def _color_edges(rgb: Picture, size: tuple[int, int]) -> NDArray[Any]:
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
    dx, dy = _slopes(np.sqrt(small, dtype=np.float32))
    return _edges(dx, dy, _COLOR_NOISE)


def _depth_edges(depth: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    readings = np.nan_to_num(depth.astype(np.float32), posinf=0).clip(0)
    filled = cv2.resize(readings, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST_EXACT)
    kernel = np.ones((3, 3), np.uint8)
    for _ in range(4):  # a narrow hole is the shadow of an edge, and belongs to its far side
        filled = np.where(filled > 0, filled, cv2.dilate(filled, kernel))
    known = cv2.resize((filled > 0).astype(np.float32), size, interpolation=cv2.INTER_AREA)
    known = cv2.erode(known, kernel) > 0.99
    logs = cv2.resize(np.log(np.where(filled > 0, filled, 1)), size, interpolation=cv2.INTER_AREA)
    dx, dy = ((slope - cv2.medianBlur(slope, 5)) * known for slope in _slopes(logs))
    return _edges(dx[..., None], dy[..., None], _DEPTH_NOISE)


def _slopes(picture: NDArray[Any]) -> list[NDArray[Any]]:
    return [cv2.Sobel(picture, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0)]


def _edges(dx: NDArray[Any], dy: NDArray[Any], noise: float) -> NDArray[Any]:
    """Each edge as a vector at twice its angle, so that its two sides may be swapped."""
    xx, yy, xy = (dx * dx).sum(2), (dy * dy).sum(2), (dx * dy).sum(2)
    contrast = xx + yy + cv2.GaussianBlur(xx + yy, (0, 0), 3) + noise**2
    edges = np.dstack([xx - yy, 2 * xy]) / contrast[..., None]
    return edges - cv2.GaussianBlur(edges, (0, 0), 4)
