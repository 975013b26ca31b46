"""Telling whether two views of an object are nearly the same."""

import cv2
import numpy as np

from core.frame import Floats, Frame, Region

SIDE = 16  # small enough to average the sensor's noise out
_MM_PER_LEVEL = 0.6  # makes a change of shape comparable to a change of colour
_RELIEF_MM = 60
_NEW_VIEW_LEVELS = 2.5  # the mean difference, in levels of 255


def glimpse(frame: Frame, region: Region) -> Floats:
    """Colour, and depth relative to the object, so that mere distance makes no new view."""
    step = max(min(region.box.width, region.box.height) // (4 * SIDE), 1)
    rgb = frame.rgb[region.box.slices][::step, ::step]
    depth = frame.depth_mm[region.box.slices][::step, ::step].astype(np.float32)
    measured = depth > 0
    if region.mask is not None:
        measured &= region.mask[::step, ::step]
    middle = np.median(depth[measured]) if measured.any() else 0.0
    relief = np.clip(depth - middle, -_RELIEF_MM, _RELIEF_MM) * measured / _MM_PER_LEVEL
    pixels = np.dstack([rgb, relief]).astype(np.float32)
    small = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (3, 3), 0)  # forgives a box that jitters


def is_among(view: Floats, others: Floats) -> bool:
    """`others` is a stack of glimpses."""
    return bool((np.abs(others - view).mean(axis=(1, 2, 3)) < _NEW_VIEW_LEVELS).any())
