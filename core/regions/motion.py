"""How the picture has moved since the last frame, and whether it continues that frame at all."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Box, Doubles, Frame, Picture

SIZE = (96, 72)  # of the thumbnails that are compared
CORNERS, FEWEST_CORNERS = 40, 8
TOLERANCE = 20  # out of 255: a larger change in a thumbnail is no noise
FINE_TOLERANCE, FEWEST_CHANGES = 14, 3  # the same, and the pixels, that a pen or a glass makes
DEPTH_PARTS = 25  # a step of one such part of the distance is no noise
JITTER = 0.004  # of the picture's width
BLANK = 40  # out of 255, from a picture's darkest place to its brightest
MOST_CHANGED = 0.05  # of the picture, between neighbouring frames of a video
MOST_GAIN = 2  # between two exposures of one picture
DARK = 12  # out of 255: a picture with less contrast says less than its depth does
USUAL_GAP_S = 1 / 30  # between frames whose times do not say
LONGEST_GAP_S = 1.0  # in which anything may have been swapped unseen
STILL = np.eye(3)
NOTHING = np.zeros(SIZE[::-1], np.uint8)
EVERYTHING = ~NOTHING


@dataclass(frozen=True, eq=False)
class Motion:
    """From one frame to the next."""

    transform: Doubles  # 3 x 3, of pixels in the background
    gap_s: float
    changes: NDArray[np.uint8]  # a thumbnail: 255 where that motion does not explain the picture
    bounds: Box  # of the frame

    @classmethod
    def none(cls, bounds: Box) -> "Motion":
        return cls(STILL, 0.0, NOTHING, bounds)

    @cached_property
    def is_cut(self) -> bool:
        """Too much has changed for the frames to be neighbours in a video."""
        return self.changed_share(self.bounds) > MOST_CHANGED

    @property
    def is_break(self) -> bool:
        """There was no frame just before to compare with."""
        return self.changes is EVERYTHING

    @cached_property
    def is_still(self) -> bool:
        """The camera is where it was."""
        width, height = self.bounds[2:]
        corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
        return bool(np.abs(self.transform @ corners - corners).max() < JITTER * width)

    @cached_property
    def has_changes(self) -> bool:
        return bool(cv2.countNonZero(self.changes) >= FEWEST_CHANGES)

    @property
    def is_at_rest(self) -> bool:
        return self.is_still and not self.has_changes

    def changed_share(self, box: Box) -> float:
        if not box.area:
            return 0.0
        sx, sy = SIZE[0] / self.bounds.width, SIZE[1] / self.bounds.height
        rows = slice(int(box.top * sy), math.ceil(box.bottom * sy))
        columns = slice(int(box.left * sx), math.ceil(box.right * sx))
        return cv2.mean(self.changes[rows, columns])[0] / 255


def carried(box: Box, transform: Doubles) -> Box:
    """Where a box goes with the background."""
    x, y = box.centre
    (a, b, c), (d, e, f), _ = transform.tolist()
    zoom = min(max(abs(a * e - b * d) ** 0.5, 0.5), 2)
    return box.grown((zoom - 1) / 2).moved(a * x + b * y + c - x, d * x + e * y + f - y)


class Keyframe:
    """A small copy of a frame, to compare with later ones, so that slow changes add up."""

    def __init__(self, frame: Frame) -> None:
        self.bounds, self._colors = frame.bounds, _colors(frame)
        self._depth = cv2.resize(frame.depth_mm, SIZE, interpolation=cv2.INTER_NEAREST)

    @cached_property
    def is_blank(self) -> bool:
        """As in the dark."""
        ranges = (cv2.minMaxLoc(channel)[:2] for channel in cv2.split(self._colors))
        return all(most - least < BLANK for least, most in ranges)

    def motion_to(self, later: "Keyframe") -> Motion:
        readings = sorted(cv2.countNonZero(each._depth) for each in (self, later))
        if later.bounds != self.bounds or readings[0] < readings[1] / 2:
            return Motion(STILL, 0.0, EVERYTHING, later.bounds)
        motion = Motion.none(self.bounds)
        if cv2.norm(self._colors, later._colors, cv2.NORM_INF) > FINE_TOLERANCE:
            affine = _affine(self._colors, later._colors)
            changes = _changes(self._colors, later._colors, affine, FINE_TOLERANCE)
            motion = Motion(_in_frame(affine, self.bounds), 0.0, changes, self.bounds)
        if not motion.is_still:
            return motion
        return replace(motion, changes=motion.changes | self._steps_to(later))

    def _steps_to(self, later: "Keyframe") -> NDArray[np.uint8]:
        """Where depth has changed over more than an outline's flicker, whatever the colours do."""
        nearer = cv2.min(self._depth, later._depth)
        steps = (cv2.absdiff(self._depth, later._depth) > nearer // DEPTH_PARTS) & (nearer > 0)
        return cv2.morphologyEx(steps * np.uint8(255), cv2.MORPH_OPEN, None)


class MotionEstimator:
    def __init__(self) -> None:
        self._last: tuple[Frame, Picture] | None = None

    def step(self, frame: Frame) -> Motion:
        if self._last and self._last[0] is frame:
            return Motion.none(frame.bounds)
        new = _thumbnail(frame)
        last, self._last = self._last, (frame, new)
        if last is None or last[0].bounds != frame.bounds:
            return Motion(STILL, USUAL_GAP_S, EVERYTHING, frame.bounds)
        gap_s, old = frame.time_s - last[0].time_s, last[1]
        affine = _affine(old, new)
        changes = EVERYTHING if gap_s > LONGEST_GAP_S else _changes(old, new, affine)
        transform = _in_frame(affine, frame.bounds)
        return Motion(transform, gap_s if gap_s > 0 else USUAL_GAP_S, changes, frame.bounds)


def _in_frame(affine: Doubles, bounds: Box) -> Doubles:
    scale = np.array([bounds.width / SIZE[0], bounds.height / SIZE[1], 1])
    return scale[:, None] * np.vstack([affine, STILL[2]]) / scale


def _colors(frame: Frame) -> Picture:
    double = cv2.resize(frame.rgb, (2 * SIZE[0], 2 * SIZE[1]))
    return cv2.resize(double, SIZE, interpolation=cv2.INTER_AREA)


def _thumbnail(frame: Frame) -> Picture:
    (width, height), small = SIZE, _colors(frame)
    if cv2.meanStdDev(small)[1].max() > DARK:
        return small
    depth = cv2.resize(frame.depth_mm, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST)
    filled = cv2.dilate(depth, None)[::2, ::2]  # or holes that flicker would count as change
    # A level is 1.5 mm, and the range is folded so that nothing saturates.
    return cv2.cvtColor(np.abs(filled // 1.5 % 510 - 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def _affine(old: Picture, new: Picture) -> Doubles:
    """The motion that most corners share, or none where they do not agree."""
    old, new = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (old, new))
    corners = cv2.goodFeaturesToTrack(old, CORNERS, qualityLevel=0.02, minDistance=6)
    if corners is None:
        return STILL[:2]
    moved, found, _ = cv2.calcOpticalFlowPyrLK(old, new, corners, None, winSize=(8, 8), maxLevel=3)
    found = found[:, 0] > 0
    if found.sum() < FEWEST_CORNERS:
        return STILL[:2]
    affine, agree = cv2.estimateAffine2D(
        corners[found], moved[found], ransacReprojThreshold=1.5, maxIters=100
    )
    return affine if agree.sum() >= FEWEST_CORNERS else STILL[:2]


def _changes(
    old: Picture, new: Picture, affine: Doubles, tolerance: int = TOLERANCE
) -> NDArray[np.uint8]:
    """Where the motion, a pixel's slack and a new exposure leave the pictures unlike."""
    old = cv2.warpAffine(old, affine, SIZE, borderMode=cv2.BORDER_REPLICATE)
    shared = cv2.warpAffine(EVERYTHING, affine, SIZE, flags=cv2.INTER_NEAREST)
    gain = sum(cv2.mean(new, shared)) / max(sum(cv2.mean(old, shared)), 1)
    old = cv2.convertScaleAbs(old, alpha=min(max(gain, 1 / MOST_GAIN), MOST_GAIN))
    brighter = cv2.subtract(cv2.erode(new, None), old), cv2.subtract(new, cv2.dilate(old, None))
    darker = cv2.subtract(cv2.erode(old, None), new), cv2.subtract(old, cv2.dilate(new, None))
    change = cv2.max(cv2.max(*brighter), cv2.max(*darker))
    return shared & ~cv2.inRange(change, (0, 0, 0), (tolerance,) * 3)
