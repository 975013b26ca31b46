"""Other views that a camera might have had of an object, made from the one that it did have."""

from dataclasses import replace

import cv2
import numpy as np

from core.finding.masks import mask_in_box
from core.frame import Box, Floats, Frame, Region
from core.models.architecture import StreamName
from core.models.upright import upright
from core.samples import Sample
from training.finetune.canvases import frame_for

CONTEXT = 0.4  # of the box's size on each side, so that the object can still be told from it
KEPT_BYTES = 200_000_000
TURN_DEGREES = (28, 15, 15)  # about the camera's x, y and z axes
LOOKING_DOWN_DEGREES = (20, 50)
STRETCH = (0.12, 0.35, 0.12)  # logarithms: others of a class differ most in height
FARTHER = 2.2  # the object may be this many times as far away
LOOSENESS = 0.12  # of the object's size, on each side of its box
CUT_CHANCE = 0.45
CUT_MOST = 0.85  # of the box, lost behind the edge of the picture
FEWEST_POINTS = 16
FARTHEST_MM = 2**16 - 1
NOTHING = 2**18


class Surroundings:
    """Objects with what is around them. Decoding a frame takes as long as training on a crop."""

    def __init__(self) -> None:
        self._kept: dict[tuple[StreamName, str], tuple[Frame, Region]] = {}
        self._room = KEPT_BYTES

    def of(self, stream: StreamName, sample: Sample) -> tuple[Frame, Region]:
        if kept := self._kept.get((stream, sample.key)):
            return kept
        frame = frame_for(stream, sample)
        frame, region = upright(frame, sample.region(frame))
        frame, region = _cropped(frame, region, region.box.grown(CONTEXT))
        if self._room > 0:
            self._room -= frame.rgb.nbytes + frame.depth_mm.nbytes
            self._kept[stream, sample.key] = frame, region
        return frame, region


def another_view(
    stream: StreamName, frame: Frame, region: Region, rng: np.random.Generator
) -> tuple[Frame, Region]:
    """At times cut off by the picture's edge. Depth is also turned, reshaped and moved away."""
    if stream == "depth":
        frame, region = _reshaped(frame, region, rng)
    return _cut_off(frame, region, rng) if rng.random() < CUT_CHANCE else (frame, region)


def _reshaped(frame: Frame, region: Region, rng: np.random.Generator) -> tuple[Frame, Region]:
    """Lift the box's readings to points, move them, and photograph them again."""
    box, camera = region.box, frame.intrinsics
    mask = mask_in_box(frame, box) if region.mask is None else region.mask
    rows, columns = np.nonzero(frame.depth_mm[box.slices])
    on_object = np.ones(len(rows), bool) if mask is None else mask[rows, columns]
    if on_object.sum() < FEWEST_POINTS:
        return frame, region
    z = frame.depth_mm[box.slices][rows, columns].astype(np.float32)
    x, y = (columns + box.left - camera.cx) / camera.fx, (rows + box.top - camera.cy) / camera.fy
    points = np.stack([x * z, y * z, z]).astype(np.float32)
    centre = np.median(points[:, on_object][:, ::FEWEST_POINTS], axis=1, keepdims=True)
    points = _random_shape(rng) @ (points - centre) + centre * np.float32(FARTHER ** rng.random())

    z = np.clip(points[2], 1, FARTHEST_MM)
    pixels = points[:2] / z * np.array([[camera.fx], [camera.fy]], np.float32)
    # Stray readings must not widen the box, which is about as loose as a person would draw it.
    low, high = np.percentile(pixels[:, on_object], [0.5, 99.5], axis=1)
    margin = (high - low) * rng.uniform(0, LOOSENESS, (2, 2)) + 1
    corner = np.floor(low - margin[0])
    width, height = (
        np.minimum(high + margin[1] - corner, 2 * max(box.width, box.height)).astype(int) + 1
    )
    columns, rows = np.rint(pixels - corner[:, None]).astype(np.intp)
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    # The lowest bit notes whether the nearest point of each pixel is the object's.
    nearest = np.full((height, width), NOTHING, np.int32)
    coded = z.astype(np.int32) * 2 + on_object
    np.minimum.at(nearest.reshape(-1), (rows * width + columns)[inside], coded[inside])
    depth = np.where(nearest == NOTHING, 0, nearest // 2).astype(np.uint16)
    lens = replace(camera, cx=-corner[0], cy=-corner[1])
    view = Frame(np.zeros((height, width, 3), np.uint8), depth, lens)
    return view, Region(view.bounds, nearest % 2 == 1)


def _random_shape(rng: np.random.Generator) -> Floats:
    """Stretch along the axes of an object that stands on a table, perhaps mirror, and turn."""
    upright = cv2.Rodrigues(np.radians([rng.uniform(*LOOKING_DOWN_DEGREES), 0, 0]))[0]
    stretch = np.diag(np.exp(rng.uniform(-1, 1, 3) * STRETCH) * (rng.choice([-1, 1]), 1, 1))
    turn = cv2.Rodrigues(np.radians(rng.uniform(-1, 1, 3) * TURN_DEGREES))[0]
    return (turn @ upright @ stretch @ upright.T).astype(np.float32)


def _cut_off(frame: Frame, region: Region, rng: np.random.Generator) -> tuple[Frame, Region]:
    box, side, lost = region.box, rng.integers(4), rng.uniform(0, CUT_MOST)
    dx, dy = int(box.width * lost), int(box.height * lost)
    edges = list(frame.bounds)
    edges[side] = (box.left + dx, box.top + dy, box.right - dx, box.bottom - dy)[side]
    return _cropped(frame, region, Box(*edges))


def _cropped(frame: Frame, region: Region, window: Box) -> tuple[Frame, Region]:
    box, window = region.box, window.intersection(frame.bounds)
    kept = box.intersection(window)
    mask = None if region.mask is None else region.mask[kept.moved(-box.left, -box.top).slices]
    intrinsics = frame.intrinsics.shifted(window.left, window.top)
    view = Frame(frame.rgb[window.slices].copy(), frame.depth_mm[window.slices].copy(), intrinsics)
    return view, Region(kept.moved(-window.left, -window.top), mask)
