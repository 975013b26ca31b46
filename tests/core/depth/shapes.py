"""Depth pictures of shapes whose geometry is known exactly."""

import numpy as np

from core.frame import Intrinsics

LENS = Intrinsics(300.0, 300.0, 159.5, 119.5)
_ROWS, _COLUMNS = np.indices((240, 320))
RAYS = np.dstack(
    [(_COLUMNS - LENS.cx) / LENS.fx, (_ROWS - LENS.cy) / LENS.fy, np.ones(_ROWS.shape)]
)


def up_for(tilt_deg, roll_deg=0):
    """Up, to a camera that looks this far down."""
    tilt, roll = np.radians([tilt_deg, roll_deg])
    return np.array([np.sin(roll) * np.cos(tilt), -np.cos(roll) * np.cos(tilt), -np.sin(tilt)])


def plane(normal, distance_mm):
    """It faces the camera along `normal`; infinite where it is not seen."""
    approach = -RAYS @ normal
    return np.where(approach > 0.05, distance_mm / np.maximum(approach, 0.05), np.inf)


def sphere(centre_mm, radius_mm):
    lengths, along = (RAYS**2).sum(axis=2), RAYS @ centre_mm
    spare = along**2 - lengths * (np.dot(centre_mm, centre_mm) - radius_mm**2)
    return np.where(spare > 0, (along - np.sqrt(np.abs(spare))) / lengths, np.inf)


def seen(*surfaces):
    return np.nan_to_num(np.min(surfaces, axis=0), posinf=0).round().astype(np.uint16)
