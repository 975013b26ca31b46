"""Turning a frame the right way up, so that a camera's mounting does not change what it sees."""

from functools import lru_cache

import numpy as np

from core.finding.room import find_room
from core.frame import Box, Frame, Intrinsics, Region

QUARTER_TURNS = {(0, -1): 0, (1, 0): 1, (0, 1): 2, (-1, 0): 3}  # by the side that is uppermost


def upright(frame: Frame, region: Region) -> tuple[Frame, Region]:
    """A box that is all of its picture comes from a dataset of crops, which shows no room."""
    if region.box == frame.bounds:
        return frame, region
    turns, turned = _righted(frame)
    return turned, turned_region(region, frame.bounds, turns)


def turned_frame(frame: Frame, turns: int) -> Frame:
    """By quarter turns, against the clock."""
    if not turns:
        return frame
    camera, (height, width) = frame.intrinsics, frame.depth_mm.shape
    for _ in range(turns):
        camera = Intrinsics(camera.fy, camera.fx, camera.cy, width - 1 - camera.cx)
        width, height = height, width
    rgb, depth = np.rot90(frame.rgb, turns).copy(), np.rot90(frame.depth_mm, turns).copy()
    return Frame(rgb, depth, camera, frame.time_s, frame.index)


def turned_region(region: Region, bounds: Box, turns: int) -> Region:
    if not turns:
        return region
    box, width, height = region.box, bounds.width, bounds.height
    for _ in range(turns):
        box = Box(box.top, width - box.right, box.bottom, width - box.left)
        width, height = height, width
    return Region(box, None if region.mask is None else np.rot90(region.mask, turns).copy())


@lru_cache(maxsize=8)  # a frame for each thread that extracts features
def _righted(frame: Frame) -> tuple[int, Frame]:
    x, y, _ = find_room(frame).top
    turns = QUARTER_TURNS[round(x), round(y)]
    return turns, turned_frame(frame, turns)
