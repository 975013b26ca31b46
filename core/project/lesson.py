"""Teaching one object: keeping the views of it that differ, and saying what is still missing."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.frame import Floats, Frame, Region
from core.project.contents import ClassInfo
from core.project.names import clean_name
from core.project.project import Project
from core.project.recorder import Recorder

ENOUGH_VIEWS = 20
IMBALANCE = 10  # the largest class may have this many times the samples of another

_SIDE = 16  # of the thumbnails that are compared; small enough to average the sensor's noise out
_REMEMBERED = 512
_MM_PER_LEVEL = 0.6  # makes a change of shape comparable to a change of colour
_RELIEF_MM = 60
_NEW_VIEW_LEVELS = 2.5  # the mean difference, in levels of 255, from the most similar kept view


class Lesson(Recorder):
    """Each lesson is a session of its own, saved as it goes."""

    def __init__(self, project: Project, label: str) -> None:
        super().__init__(project, label, "taught")
        self.label = clean_name(label)
        self.views = 0
        self._kept = np.empty((_REMEMBERED, _SIDE, _SIDE, 4), np.float32)

    def offer(self, frame: Frame, region: Region, *, wait: bool = False) -> bool:
        """Save this view unless it is nearly one that was saved before. Returns whether it was."""
        view = _thumbnail(frame, region)
        differences = np.abs(self._kept[: self.views] - view).mean(axis=(1, 2, 3))
        if (differences < _NEW_VIEW_LEVELS).any():
            return False
        if not self.add(frame, [(self.label, region)], wait=wait):
            return False
        self._kept[self.views % _REMEMBERED] = view
        self.views += 1
        return True


def _thumbnail(frame: Frame, region: Region) -> Floats:
    """Colour, and depth relative to the object, so that mere distance makes no new view."""
    step = max(min(region.box.width, region.box.height) // (4 * _SIDE), 1)
    rgb = frame.rgb[region.box.slices][::step, ::step]
    depth = frame.depth_mm[region.box.slices][::step, ::step].astype(np.float32)
    measured = depth > 0
    if region.mask is not None:
        measured &= region.mask[::step, ::step]
    middle = np.median(depth[measured]) if measured.any() else 0.0
    relief = np.clip(depth - middle, -_RELIEF_MM, _RELIEF_MM) * measured / _MM_PER_LEVEL
    pixels = np.dstack([rgb, relief]).astype(np.float32)
    small = cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (3, 3), 0)  # forgives a box that jitters


@dataclass(frozen=True)
class Hint:
    class_id: int
    text: str


def hints(classes: Sequence[ClassInfo]) -> list[Hint]:
    """At most one for each class, the most pressing first."""
    most = max((info.count for info in classes), default=0)
    ranked = []
    for info in classes:
        if info.count < ENOUGH_VIEWS:
            rank, advice = 0, "needs more views: turn it while you teach"
        elif info.sessions < 2:
            rank, advice = 1, "needs a second session for validation: teach it in another place"
        elif info.count * IMBALANCE < most:
            rank, advice = 2, "has far fewer views than other classes: teach it some more"
        else:
            continue
        ranked.append((rank, info.count, Hint(info.id, f"“{info.name}” {advice}.")))
    return [hint for *_, hint in sorted(ranked, key=lambda each: each[:2])]
