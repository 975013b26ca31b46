"""Noticing something that is nearer than a sensor can see, which it reports only as a hole."""

import cv2
import numpy as np

from core.frame import Depth

TOO_NEAR = "Something seems to be too near"

_SIDE = 160  # to which the picture's height is thinned, roughly
_LEAST_HOLE = 0.03  # of the middle of the view
_AT_THE_LIMIT = 0.04  # as a share of the nearest distance
_LEAST_RIM = 0.03  # of the hole's rim, that lies at the limit
_FRAMES_APART = 15


def is_too_near(depth_mm: Depth, nearest_m: float) -> bool:
    """Glass and black things make holes too, but a surface does not run into those at the limit."""
    height, width = depth_mm.shape
    step = max(height // _SIDE, 1)
    # The sides are left out, since the depth of a Kinect v2 does not reach them.
    middle = depth_mm[height // 12 : -height // 12 : step, width // 5 : -width // 5 : step]
    kernel = np.ones((5, 5), np.uint8)
    holes = cv2.morphologyEx((middle == 0).astype(np.uint8), cv2.MORPH_OPEN, kernel)
    _, labels, facts, _ = cv2.connectedComponentsWithStats(holes)
    shares = facts[1:, cv2.CC_STAT_AREA] / holes.size
    for label in 1 + np.flatnonzero(shares > _LEAST_HOLE):
        around = cv2.dilate((labels == label).astype(np.uint8), kernel)
        rim = middle[(around > 0) & (middle > 0)]
        at_limit = abs(rim / (1000 * nearest_m) - 1) < _AT_THE_LIMIT
        if np.count_nonzero(at_limit) > _LEAST_RIM * rim.size:
            return True
    return False


class NearnessWatch:
    """Looks twice a second, and changes its mind only when two looks agree."""

    def __init__(self) -> None:
        self._frames = 0
        self._was_near = False
        self._remark = ""

    def remark(self, depth_mm: Depth, nearest_m: float) -> str:
        if self._frames % _FRAMES_APART == 0:
            is_near = is_too_near(depth_mm, nearest_m)
            if is_near == self._was_near:
                advice = f"this camera sees no depth within {nearest_m * 100:.0f} cm. Move it back."
                self._remark = f"{TOO_NEAR}: {advice}" * is_near
            self._was_near = is_near
        self._frames += 1
        return self._remark
