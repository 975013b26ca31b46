"""What the heads are told beside the pictures: how well each stream sees, and the true size."""

import cv2
import numpy as np

from core.frame import Depth, Floats, Frame, Mask, Picture, Region

TRUST = slice(0, 2)  # colour and depth, from 0 (blind) to 1
SHAPE = slice(2, 7)  # logarithms of lengths in metres
COUNT = 7

GRID = 32
UNMEASURED_M = 0.05


def measure(frame: Frame, region: Region) -> Floats:
    box, camera = region.box, frame.intrinsics
    step = max(1, max(box.width, box.height) // GRID)
    depth = frame.depth_mm[box.slices][::step, ::step].copy()
    mask = np.ones(depth.shape, bool) if region.mask is None else region.mask[::step, ::step].copy()
    cues = np.empty(COUNT, np.float32)
    cues[TRUST] = _color_trust(frame.rgb[box.slices]), _depth_trust(depth)
    lengths = _lengths(depth, mask, step / camera.fx, step / camera.fy)
    cues[SHAPE] = np.log(lengths)
    return cues


def _color_trust(crop: Picture) -> float:
    gray = cv2.cvtColor(cv2.resize(crop, (GRID, GRID)), cv2.COLOR_RGB2GRAY)
    return _ramp(float(cv2.meanStdDev(gray)[1][0, 0]), 3, 8)


def _depth_trust(depth: Depth) -> float:
    return _ramp(np.count_nonzero(depth) / depth.size, 0.1, 0.4)


def _ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(max((value - zero_at) / (one_at - zero_at), 0.0), 1.0)


def _lengths(depth: Depth, mask: Mask, x_per_z: float, y_per_z: float) -> Floats:
    readings = depth[mask & (depth > 0)]
    if len(readings) < 4:
        return np.full(5, UNMEASURED_M, np.float32)
    z = float(np.median(readings)) / 1000
    sides = sorted([depth.shape[1] * x_per_z * z, depth.shape[0] * y_per_z * z])
    rows, columns = np.nonzero(mask & (np.abs(depth / 1000 - z) < sides[1]) & (depth > 0))
    if len(rows) < 4:
        return np.full(5, UNMEASURED_M, np.float32)
    zs = depth[rows, columns] / 1000
    points = np.stack(
        [
            (columns - depth.shape[1] / 2) * x_per_z * zs,
            (rows - depth.shape[0] / 2) * y_per_z * zs,
            zs,
        ]
    )
    return np.r_[sides, np.sqrt(np.linalg.eigvalsh(np.cov(points)) + 1e-6)]
