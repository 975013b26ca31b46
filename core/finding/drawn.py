"""Keeping a learned mask in each box that the user has drawn, for as long as it holds."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

import cv2
import numpy as np

from core.finding.looker import Looker
from core.finding.outlining import in_boxes
from core.finding.segmenter import Click
from core.frame import Box, Frame, Picture, Region
from core.regions.motion import TOLERANCE, Keyframe, Motion

SIDE = 16  # of the thumbnail that shows whether a box still holds the same
FRESH, USABLE = 0.04, 0.4  # of that thumbnail has changed
RESTLESS_S = 0.5  # the least between two looks


@dataclass(frozen=True, eq=False)
class Outlined:
    region: Region
    thumbnail: Picture
    clicks: tuple[Click, ...] = ()  # which made it

    @classmethod
    def of(cls, frame: Frame, region: Region, clicks: Sequence[Click] = ()) -> "Outlined":
        return cls(region, _thumbnail(frame, region.box), tuple(clicks))

    def change(self, frame: Frame, box: Box) -> float:
        differences = cv2.absdiff(self.thumbnail, _thumbnail(frame, box)).max(axis=2)
        return np.count_nonzero(differences > TOLERANCE) / SIDE**2


class DrawnMasks:
    def __init__(self, looker: Looker) -> None:
        self.outlined: dict[int, Outlined] = {}  # by track id
        self._looker = looker
        self._pending: Future[dict[int, Outlined]] | None = None
        self._replaced: dict[int, Outlined] = {}
        self._rested_s = 0.0

    def is_clicked(self, track_id: int) -> bool:
        """The user has made its outline, which is kept for as long as it can be."""
        return track_id in self.outlined and bool(self.outlined[track_id].clicks)

    def keep_only(self, track_ids: Collection[int]) -> None:
        self.outlined = {key: each for key, each in self.outlined.items() if key in track_ids}

    def update(self, frame: Frame, boxes: dict[int, Box], motion: Motion) -> dict[int, Outlined]:
        """The outlines that fit these boxes."""
        self._rested_s += motion.gap_s
        self._collect()
        changes = {key: self._change(key, frame, box) for key, box in boxes.items()}
        stale = {
            key: boxes[key]
            for key, change in changes.items()
            if change > (USABLE if self.is_clicked(key) else FRESH)
        }
        is_due = self._rested_s >= RESTLESS_S or motion.is_cut or not motion.gap_s
        is_due = is_due or not stale.keys() <= self.outlined.keys()
        if stale and is_due and not self._pending and self._looker.can_see(Keyframe(frame)):
            self._replaced = dict(self.outlined)
            self._pending = self._looker.start(lambda: self._look(frame, stale))
            self._collect()
        usable = (key for key, box in boxes.items() if self._change(key, frame, box) < USABLE)
        return {key: self.outlined[key] for key in usable}

    def _change(self, key: int, frame: Frame, box: Box) -> float:
        return self.outlined[key].change(frame, box) if key in self.outlined else 1

    def _collect(self) -> None:
        if (pending := self._pending) and pending.done():
            self._pending, self._rested_s = None, 0.0
            for key, outlined in pending.result().items():
                if self.outlined.get(key) is self._replaced.get(key):  # no click came meanwhile
                    self.outlined[key] = outlined

    def _look(self, frame: Frame, boxes: dict[int, Box]) -> dict[int, Outlined]:
        regions = in_boxes(self._looker.at(frame), list(boxes.values()))
        return {key: Outlined.of(frame, each) for key, each in zip(boxes, regions, strict=True)}


def _thumbnail(frame: Frame, box: Box) -> Picture:
    picked = cv2.resize(frame.rgb[box.slices], (4 * SIDE, 4 * SIDE))
    return cv2.resize(picked, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
