"""Other views that a camera might have had of an object, made from the one that it did have."""

import cv2
import numpy as np

from core.frame import Box, Depth, Frame, Region
from core.models.architecture import StreamName
from core.samples import Sample
from training.trainer.canvases import frame_for

CONTEXT = 0.4  # of the box's size on each side, so that the object can still be told from it
KEPT_BYTES = 200_000_000
ROLL_DEGREES = 15.0
STRETCH = 0.2  # another instance of the class may be this much wider or taller
FARTHER = 1.8  # the object may be this many times as far away
CUT_CHANCE = 0.3
CUT_MOST = 0.45  # of the box, lost behind the edge of the picture
NOISE_MM_AT_1M = 1.5  # a structured-light camera's noise grows with the square of distance


class Surroundings:
    """Objects with what is around them. Decoding a frame takes as long as training on a crop."""

    def __init__(self) -> None:
        self._kept: dict[tuple[StreamName, str], tuple[Frame, Region]] = {}
        self._room = KEPT_BYTES

    def of(self, stream: StreamName, sample: Sample) -> tuple[Frame, Region]:
        if kept := self._kept.get((stream, sample.key)):
            return kept
        frame = frame_for(stream, sample)
        region = sample.region(frame)
        frame, region = _cropped(frame, region, region.box.grown(CONTEXT))
        if self._room > 0:
            self._room -= frame.rgb.nbytes + frame.depth_mm.nbytes
            self._kept[stream, sample.key] = frame, region
        return frame, region


def another_view(frame: Frame, region: Region, rng: np.random.Generator) -> tuple[Frame, Region]:
    """The object rolled, stretched, farther away, and at times cut by the picture's edge."""
    frame, region = _moved(frame, region, rng)
    return _cut_off(frame, region, rng) if rng.random() < CUT_CHANCE else (frame, region)


def _moved(frame: Frame, region: Region, rng: np.random.Generator) -> tuple[Frame, Region]:
    box, window = region.box, region.box.grown(CONTEXT).intersection(frame.bounds)
    farther = FARTHER ** rng.random()
    sx, sy = np.exp(rng.uniform(-STRETCH, STRETCH, 2)) / farther
    size = max(round(window.width * sx), 1), max(round(window.height * sy), 1)
    inner = _scaled(box, window, size)
    centre = (inner.left + inner.right) / 2, (inner.top + inner.bottom) / 2
    roll = cv2.getRotationMatrix2D(centre, rng.uniform(-ROLL_DEGREES, ROLL_DEGREES), 1)

    def moved(image: np.ndarray, resizing: int, rolling: int) -> np.ndarray:
        small = cv2.resize(image, size, interpolation=resizing)
        return cv2.warpAffine(small, roll, size, flags=rolling, borderMode=cv2.BORDER_REPLICATE)

    rgb = moved(frame.rgb[window.slices], cv2.INTER_AREA, cv2.INTER_LINEAR)
    depth = moved(frame.depth_mm[window.slices], cv2.INTER_NEAREST, cv2.INTER_NEAREST)
    mask = None
    if region.mask is not None:
        whole = np.zeros(frame.depth_mm.shape, np.uint8)
        whole[box.slices] = region.mask
        mask = moved(whole[window.slices], cv2.INTER_NEAREST, cv2.INTER_NEAREST)[inner.slices] > 0
    intrinsics = frame.intrinsics.shifted(window.left, window.top)
    view = Frame(rgb, _pushed_back(depth, inner, farther, rng), intrinsics)
    return view, Region(inner, mask)


def _scaled(box: Box, window: Box, size: tuple[int, int]) -> Box:
    """Where `box` lies once `window` has been cut out and resized."""
    sx, sy = size[0] / window.width, size[1] / window.height
    left, top = int((box.left - window.left) * sx), int((box.top - window.top) * sy)
    right, bottom = round((box.right - window.left) * sx), round((box.bottom - window.top) * sy)
    return Box(left, top, max(right, left + 1), max(bottom, top + 1))


def _pushed_back(depth: Depth, box: Box, factor: float, rng: np.random.Generator) -> Depth:
    readings = depth[box.slices][depth[box.slices] > 0]
    if not readings.size:
        return depth
    distance = float(np.median(readings))
    coarse = rng.standard_normal((depth.shape[0] // 3 + 1, depth.shape[1] // 3 + 1), np.float32)
    noise = cv2.resize(coarse, depth.shape[::-1]) * NOISE_MM_AT_1M * (distance * factor / 1000) ** 2
    pushed = np.clip(depth + distance * (factor - 1) + noise, 1, np.iinfo(np.uint16).max)
    return np.where(depth > 0, pushed, 0).astype(np.uint16)


def _cut_off(frame: Frame, region: Region, rng: np.random.Generator) -> tuple[Frame, Region]:
    box, side, lost = region.box, rng.integers(4), rng.uniform(0, CUT_MOST)
    dx, dy = int(box.width * lost), int(box.height * lost)
    edges = list(frame.bounds)
    edges[side] = (box.left + dx, box.top + dy, box.right - dx, box.bottom - dy)[side]
    return _cropped(frame, region, Box(*edges))


def _cropped(frame: Frame, region: Region, window: Box) -> tuple[Frame, Region]:
    box, window = region.box, window.intersection(frame.bounds)
    kept = box.intersection(window)
    mask = None if region.mask is None else region.mask[_within(kept, box).slices]
    intrinsics = frame.intrinsics.shifted(window.left, window.top)
    view = Frame(frame.rgb[window.slices].copy(), frame.depth_mm[window.slices].copy(), intrinsics)
    return view, Region(_within(kept, window), mask)


def _within(box: Box, outer: Box) -> Box:
    left, top = box.left - outer.left, box.top - outer.top
    return Box(left, top, left + box.width, top + box.height)
