"""What went wrong with one object, in words and as a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.depth.palettes import jet
from core.frame import Box, Picture
from core.samples import FrameFiles

MISTAKES_SHOWN = 24
THUMBNAIL_SIDE = 112
CONTEXT = 0.2  # of the boxes' size, on every side
LABELLED_COLOR, REPORTED_COLOR = (255, 255, 255), (230, 159, 0)
BACKDROP = 32


@dataclass(frozen=True)
class Mistake:
    subject: str
    fault: str
    files: FrameFiles
    labelled: Box | None = None
    reported: Box | None = None  # with neither, the whole picture is the object

    def thumbnail(self) -> Picture:
        """Colour and depth side by side, with the boxes drawn in."""
        frame = self.files.load()
        outlines = {LABELLED_COLOR: self.labelled, REPORTED_COLOR: self.reported}
        boxes = {color: box for color, box in outlines.items() if box}
        view = _around(list(boxes.values())).intersection(frame.bounds) if boxes else frame.bounds
        scale = THUMBNAIL_SIDE / max(view.width, view.height)
        halves = []
        for picture in frame.rgb[view.slices], jet(frame.depth_mm[view.slices], frame.intrinsics):
            size = max(round(scale * view.width), 1), max(round(scale * view.height), 1)
            small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
            for color, box in boxes.items():
                sides = [round(scale * side) for side in box.moved(-view.left, -view.top)]
                cv2.rectangle(small, sides[:2], sides[2:], color)
            spare = [THUMBNAIL_SIDE - side for side in small.shape[:2]]
            margins = [*((each // 2, each - each // 2) for each in spare), (0, 0)]
            halves.append(np.pad(small, margins, constant_values=BACKDROP))
        return np.hstack(halves)


def _around(boxes: list[Box]) -> Box:
    """A square with some of the surroundings, which tell a fragment from an object."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    whole = Box(min(lefts), min(tops), max(rights), max(bottoms))
    (x, y), reach = whole.centre, (0.5 + CONTEXT) * max(whole.width, whole.height) + 8
    return Box(round(x - reach), round(y - reach), round(x + reach), round(y + reach))
