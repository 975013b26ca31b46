"""Judging whether a mask is an object, and whether it is one whole object."""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from core.finding.rims import Rim, rim_of
from core.finding.segmenter import Outline
from core.finding.standing_out import StandingOut
from core.frame import Box, Mask, Region

SHORTEST_M, LONGEST_M, SLIMMEST_M = 0.03, 0.65, 0.004
QUALITY_OF_DEPTH = 0.7  # of a mask that the segmenter had no part in
# Each pair is where a sign starts to count, and where it counts in full.
QUALITY = 0.3, 1.0
STANDS_OUT = 0.2, 0.85  # of its pixels
UNCUT = 0.8, 0.15  # of its outline, by the picture's edge
EDGED = 0.2, 0.95  # of its outline, in depth or in colour
AGREES = 0.5, 0.9  # its overlap with what depth alone finds
NOTCHED = 0.97, 0.87  # of its convex hull that it fills
BEHIND = 1.4, 1.8  # times the distance of the other objects
# What is left of a score or a weight in each case.
PRINTED = 0.85  # its outline is only one of colour, on something else
UNMEASURED = 0.7  # it has no depth
REMOTE = 0.6  # it is in the background
SHADED = 0.4  # it may be a shadow
CHIPPED = 0.3  # it may be a leftover of its neighbour
PAIRED, HEAPED = 0.8, 0.6  # depth finds several objects in it; and it has notches
TINTED, TINTED_BESIDE = 0.2, 0.8  # how far a shadow's colour strays; more where it reflects a thing
CONFIRMED = 0.1  # is added to the score of what depth finds too
CLEAR = 0.9  # a score
APART = 0.7  # of its outline
NEAR = 5  # grid pixels


class Candidate:
    """A mask on the grid of the room's cloud."""

    def __init__(self, box: Box, mask: Mask, outline: Outline | None, scene: StandingOut) -> None:
        self.box, self.mask, self.outline, self._scene = box, mask, outline, scene
        self.cells = Region(box, mask)
        self.pixels = int(np.count_nonzero(mask))
        self.quality = outline.quality if outline else QUALITY_OF_DEPTH

    @cached_property
    def score(self) -> float:
        """About 1 for a clear object or a clear part of one, and 0 for anything else."""
        scene, rim = self._scene, self._rim
        in_range = self._share(scene.in_range)
        stands_out = in_range > 0.5 and ramp(self._share(scene.covered) / in_range, STANDS_OUT)
        if not (stands_out and self._has_the_size):
            return 0.0
        edged = rim.in_front + rim.on_surface + PRINTED * rim.joined + rim.hidden * self._alone
        score = ramp(self.quality, QUALITY) * stands_out * ramp(rim.cut, UNCUT) * ramp(edged, EDGED)
        score *= ramp(self._share(scene.beyond), (1, 0.9))
        score *= _down_to(UNMEASURED, (1 - self._share(scene.room.cloud.z)) ** 3)
        score *= _down_to(REMOTE, ramp(self._distance_m / scene.usual_m, BEHIND))
        if not self._alone:
            score *= _down_to(SHADED, self._shadiness) * _down_to(CHIPPED, self._chippiness)
        return score and score + CONFIRMED * self._together

    @cached_property
    def weight(self) -> float:
        """How much of the picture it explains as one object."""
        return self.score and self.pixels * self.score * self._wholeness

    @property
    def is_clear(self) -> bool:
        """Depth and the segmenter agree on it."""
        return self.score > CLEAR and self._alone > 0

    @cached_property
    def is_content(self) -> bool:
        """It stands in or on a solid object, and is no part of that."""
        return self._rim.in_front > APART and self._beside > APART

    @property
    def _wholeness(self) -> float:
        """A part runs on into its whole, and a pair of things has notches where they meet."""
        wholeness = (1 - self._rim.joined) * self.fill ** (1 / 3)
        if np.count_nonzero(self._shared > self.pixels / 10) > 1:
            wholeness *= PAIRED * _down_to(HEAPED, ramp(self.fill, NOTCHED))
        return wholeness

    @cached_property
    def fill(self) -> float:
        """The share of its convex hull."""
        hull = cv2.convexHull(self._points)
        return self.pixels / (cv2.contourArea(hull) + cv2.arcLength(hull, True) / 2 + 1)

    def pixels_shared_with(self, other: "Candidate") -> int:
        """Choosing asks this of every pair, again and again."""
        return (self._bits & other._bits).bit_count() if self.box.meets(other.box) else 0

    @cached_property
    def _bits(self) -> int:
        whole = self.cells.mask_in(Box(0, 0, *self._scene.z.shape[::-1]))
        return int.from_bytes(np.packbits(whole).tobytes())

    def _share(self, picture: NDArray[np.generic]) -> float:
        return np.count_nonzero(picture[self.box.slices][self.mask]) / self.pixels

    @cached_property
    def _rim(self) -> Rim:
        return rim_of(self.box, self.mask, self._scene)

    @cached_property
    def _points(self) -> NDArray[np.int32]:
        return cv2.findNonZero(self.mask.view(np.uint8))

    @cached_property
    def _distance_m(self) -> float:
        z = self._scene.z[self.box.slices][self.mask]
        return float(np.partition(z, len(z) // 2)[len(z) // 2])

    @property
    def _pixel_m(self) -> float:
        return self._distance_m / self._scene.room.cloud.focal

    @property
    def _breadth_m(self) -> float:
        return 2 * self.pixels / self._rim.length * self._pixel_m

    @property
    def _has_the_size(self) -> bool:
        length_m = (max(cv2.minAreaRect(self._points)[1]) + 1) * self._pixel_m
        return SHORTEST_M < length_m < LONGEST_M and self._breadth_m > SLIMMEST_M

    @cached_property
    def _shared(self) -> NDArray[np.intp]:
        """Its pixels on each of the objects that depth finds."""
        labels = self._scene.solids[self.box.slices][self.mask]
        return np.bincount(labels, minlength=len(self._scene.solid_sizes))[1:]

    @cached_property
    def _alone(self) -> float:
        """How well it agrees with one of those."""
        unions = self._scene.solid_sizes[1:] + self.pixels - self._shared
        return ramp((self._shared / unions).max(initial=0), AGREES)

    @property
    def _together(self) -> float:
        """How well it agrees with all that lie mostly inside it."""
        sizes = self._scene.solid_sizes[1:]
        inside = self._shared > sizes / 2
        shared = self._shared[inside].sum()
        return ramp(shared / (sizes[inside].sum() + self.pixels - shared), AGREES)

    @cached_property
    def _beside(self) -> float:
        return self._share_around(self._scene.solids)

    def _share_around(self, picture: NDArray[np.generic]) -> float:
        around = self.box.widened(NEAR).intersection(Box(0, 0, *picture.shape[::-1]))
        own = self.cells.mask_in(around).view(np.uint8)
        ring = cv2.dilate(own, None, iterations=NEAR) > own
        return float(np.mean(picture[around.slices][ring] > 0)) if ring.any() else 0.0

    @property
    def _shadiness(self) -> float:
        """A shadow is flat, and a darker shade of its surface."""
        scene, slices = self._scene, self.box.slices
        flat = self.mask & scene.surface[slices] & (scene.room.cloud.z[slices] > 0)
        if not (flatness := ramp(np.count_nonzero(flat) / self.pixels, (0.4, 0.7))):
            return 0.0
        tint = np.median(scene.tint[slices][flat])
        most = TINTED + (TINTED_BESIDE - TINTED) * ramp(self._beside, (0, 0.1))
        return flatness * ramp(float(tint), (most, most / 2))

    @property
    def _chippiness(self) -> float:
        """Something slight at the side of a solid object or of a table is a leftover of it."""
        beside = self._beside
        if self._share(self._scene.raised) < 0.1:
            beside += self._share_around(self._scene.beyond)
        return ramp(self._breadth_m, (0.03, 0.01)) * ramp(beside, (0.1, 0.4))


def ramp(value: float, span: tuple[float, float]) -> float:
    zero_at, one_at = span
    return min(max((value - zero_at) / (one_at - zero_at), 0.0), 1.0)


def _down_to(least: float, degree: float) -> float:
    return 1 - (1 - least) * degree
