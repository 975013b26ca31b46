"""Depth as a shade of grey, or as Eitel's jet colours (section III-A)."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from core.frame import Depth, Intrinsics, Picture

_NEARNESS = np.linspace(1, 0, 255)
_FARTHEST_GRAY = 32  # light enough to be told from a missing reading


def _palette(near_to_far: ArrayLike) -> Picture:
    """255 colours, after a black for missing readings."""
    return np.vstack([np.zeros(3), np.rint(near_to_far)]).astype(np.uint8)[:, None]


_GRAY = _palette(np.outer(_FARTHEST_GRAY + (255 - _FARTHEST_GRAY) * _NEARNESS, np.ones(3)))
_JET = _palette(255 * np.clip(1.5 - np.abs(4 * _NEARNESS[:, None] - [3, 2, 1]), 0, 1))


def gray(depth: Depth, intrinsics: Intrinsics) -> Picture:
    """White at the nearest reading, dark grey at the farthest, black where there is none."""
    return _colorize(depth, _GRAY)


def jet(depth: Depth, intrinsics: Intrinsics) -> Picture:
    """Red at the nearest reading, through green to blue, black where there is none."""
    return _colorize(depth, _JET)


def _colorize(depth: Depth, palette: Picture) -> Picture:
    levels = np.zeros(depth.shape, np.uint8)
    cv2.normalize(depth, levels, 1, 255, cv2.NORM_MINMAX, cv2.CV_8U, (depth > 0).view(np.uint8))
    return cv2.applyColorMap(levels, palette)
