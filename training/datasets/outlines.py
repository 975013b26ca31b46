"""Masks as polygons and back. As in COCO, whole numbers are the corners of pixels."""

from collections.abc import Sequence

import cv2
import numpy as np
from pycocotools import mask as coco_masks

from core.frame import Box, Mask
from core.system.errors import UserError

MAX_OUTLINE_PX = 1e6  # in length; filling takes memory for every step along it

_TOLERANCE_PX = 0.75  # enough to straighten stairs, so that a person can edit the points
_SMALLEST_PART = 0.01  # of the largest

Polygons = Sequence[Sequence[float]]  # each is x, y, x, y, …


def polygons_of(mask: Mask, box: Box) -> list[list[float]]:
    """In the frame's pixels. COCO's polygons have no holes, so those are filled."""
    corners = cv2.dilate(np.pad(mask, (0, 1)).view(np.uint8), np.ones((2, 2), np.uint8))
    contours, _ = cv2.findContours(corners, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    least_area = _SMALLEST_PART * max(map(cv2.contourArea, contours), default=0)
    polygons = []
    for contour in contours:
        if cv2.contourArea(contour) >= least_area:
            simpler = cv2.approxPolyDP(contour, _TOLERANCE_PX, closed=True)
            points = simpler if len(simpler) >= 4 else contour
            polygons.append((points + box[:2]).ravel().tolist())
    return polygons


def filled(polygons: Polygons, box: Box, zoom: tuple[float, float] = (1, 1)) -> Mask:
    """The part within `box`, once the points are multiplied by `zoom`."""
    parts = [np.reshape(polygon, (-1, 2)) * zoom - box[:2] for polygon in polygons]
    if sum(np.abs(part - np.roll(part, 1, 0)).sum() for part in parts) > MAX_OUTLINE_PX:
        raise UserError(f"An outline is longer than the limit of {MAX_OUTLINE_PX:,.0f} pixels.")
    if not parts:
        return np.zeros((box.height, box.width), bool)
    runs = coco_masks.frPyObjects([part.ravel().tolist() for part in parts], box.height, box.width)
    return np.array(coco_masks.decode(coco_masks.merge(runs)), bool, order="C")
