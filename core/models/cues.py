"""What the heads are told beside the pictures: how well each stream sees, shape, size, colours."""

import cv2
import numpy as np

from core.frame import Depth, Floats, Frame, Picture, Region
from core.models import chords, palette, shape

TRUST = slice(0, 2)  # in colour and in depth, from 0 (blind) to 1
WHOLE = slice(2, 3)  # 0 where the picture's edge cuts the object, else 1
SHAPE = slice(3, 3 + shape.COUNT)
BULGES = slice(SHAPE.stop - chords.COUNT, SHAPE.stop)  # the last of the measures of shape
SIZE = slice(SHAPE.stop, SHAPE.stop + 3)
PALETTE = slice(SIZE.stop, SIZE.stop + palette.COUNT)
COUNT = PALETTE.stop

GRID = 32  # cues are taken from about this many pixels a side
EDGE = 0.015  # of the picture


def measure(frame: Frame, region: Region) -> Floats:
    box, camera = region.box, frame.intrinsics
    step = max(1, max(box.width, box.height) // GRID)
    depth = frame.depth_mm[box.slices][::step, ::step].copy()
    outline = np.ones((box.height, box.width), bool) if region.mask is None else region.mask
    mask, crop = outline[::step, ::step].copy(), frame.rgb[box.slices]
    cues = np.empty(COUNT, np.float32)
    cues[TRUST] = _color_trust(crop, frame.rgb), _depth_trust(depth)
    # A box that is all of its picture comes from a dataset of crops.
    is_crop = box == frame.bounds
    cues[WHOLE] = is_crop or box == box.intersection(frame.bounds.grown(-EDGE))
    cues[SHAPE] = shape.describe(depth, mask, step / camera.fx, step / camera.fy)
    cues[SIZE] = shape.size(outline, shape.distance_m(depth, mask), camera)
    light = palette.WHITE if is_crop else palette.light_of(frame.rgb)
    step = max(1, round(np.count_nonzero(outline) ** 0.5 / GRID))  # a thin thing needs all it has
    cues[PALETTE] = palette.describe(crop[::step, ::step], outline[::step, ::step].copy(), light)
    return cues


def _color_trust(crop: Picture, picture: Picture) -> float:
    """Low where the crop is flat, drowned in grain, out of focus or burnt out."""
    gray = _picked_gray(crop)
    quarter = cv2.resize(gray, None, fx=1 / 4, fy=1 / 4, interpolation=cv2.INTER_AREA)
    contrast = _deviation(cv2.resize(quarter, None, fx=1 / 2, fy=1 / 2)) + 0.1
    grain, detail = _roughness(gray) / contrast, _roughness(quarter) / contrast
    # In a picture that is otherwise well exposed, what is white is a white thing or its table.
    burnt = min(np.count_nonzero(each >= 250) / each.size for each in (gray, _picked_gray(picture)))
    return min(
        _ramp(contrast, zero_at=2.5, one_at=5),
        _ramp(grain, zero_at=1.8, one_at=1.0),
        _ramp(detail, zero_at=0.1, one_at=0.16),
        _ramp(burnt, zero_at=0.7, one_at=0.45),
    )


def _picked_gray(picture: Picture) -> Floats:
    """Picking pixels, unlike averaging them, keeps the sensor's grain."""
    picked = cv2.resize(picture, (2 * GRID, 2 * GRID), interpolation=cv2.INTER_NEAREST)
    return cv2.cvtColor(picked, cv2.COLOR_RGB2GRAY).astype(np.float32)


def _roughness(gray: Floats) -> float:
    """The deviation of the Laplacian, scaled so that white noise gives its own deviation."""
    return _deviation(cv2.Laplacian(gray, cv2.CV_32F)) / 20**0.5


def _deviation(gray: Floats) -> float:
    return cv2.meanStdDev(gray)[1].item()


def _depth_trust(depth: Depth) -> float:
    return _ramp(np.count_nonzero(depth) / depth.size, zero_at=0.08, one_at=0.3)


def _ramp(value: float, zero_at: float, one_at: float) -> float:
    return min(max((value - zero_at) / (one_at - zero_at), 0.0), 1.0)
