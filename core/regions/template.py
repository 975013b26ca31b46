"""Finding a box's picture again in another frame, by normalised correlation."""

from typing import NamedTuple

import cv2
import numpy as np

from core.frame import Box, Frame, Picture

SIDE = 24  # of a template, in pixels
MARGIN = 0.1  # a plain object shows only by its outline
ZOOMS = (1.0, 0.93, 1.075)
ZOOM_GAIN = 0.04  # a box changes its size only for a match that is clearly better
LEAST_CONTRAST = 3  # out of 255
LEAST_SHOWN = 0.1  # of a template
STRAYING = 0.15  # what a match loses for lying one whole box from where it was expected


class Match(NamedTuple):
    score: float  # 1 for the same picture, and 0 where it cannot be told
    box: Box


class Template:
    def __init__(self, frame: Frame, box: Box) -> None:
        self._frame, self.box = frame, box

    def find(self, frame: Frame, expected: Box, reach: float) -> Match:
        """Near `expected`, a box of its size, by up to `reach` of that size on each side."""
        tries = (self.match(frame, expected.grown((zoom - 1) / 2), reach) for zoom in ZOOMS)
        return max(tries, key=lambda match: round(match.score / ZOOM_GAIN))

    def is_source_of(self, frame: Frame, box: Box) -> bool:
        """Whether the search the other way round comes back here, and not to a neighbour."""
        return Template(frame, box).find(self._frame, self.box, 1.5).box.iou(self.box) > 0.5

    def match(self, frame: Frame, expected: Box, reach: float) -> Match:
        """The same, for a box whose size is known."""
        old, new = self.box.grown(MARGIN), expected.grown(MARGIN)
        # Only what both frames show can be compared.
        shown = _shown(old, self._frame.bounds).intersection(_shown(new, frame.bounds))
        template = _view(self._frame, old, SIDE)[shown.slices]
        if shown.area < LEAST_SHOWN * SIDE**2 or cv2.meanStdDev(template)[1].max() < LEAST_CONTRAST:
            return Match(0.0, expected)
        steps = round(reach * min(shown.width, shown.height))  # a sliver is like too much else
        area = _view(frame, new.grown(steps / SIDE), SIDE + 2 * steps)
        area = area[shown.top : shown.bottom + 2 * steps, shown.left : shown.right + 2 * steps]
        scores = cv2.matchTemplate(area, template, cv2.TM_CCOEFF_NORMED)
        squares = (np.arange(-steps, steps + 1, dtype=np.float32) / SIDE) ** 2
        _, best, _, (x, y) = cv2.minMaxLoc(scores - STRAYING * (squares + squares[:, None]))
        dx, dy = (x - steps) * new.width / SIDE, (y - steps) * new.height / SIDE
        return Match(best, expected.moved(dx, dy))


def _shown(box: Box, bounds: Box) -> Box:
    """The pixels of a box's template that lie inside the frame."""
    part, sx, sy = box.intersection(bounds), SIDE / box.width, SIDE / box.height
    left, top, right, bottom = part.moved(-box.left, -box.top)
    return Box(round(left * sx), round(top * sy), round(right * sx), round(bottom * sy))


def _view(frame: Frame, box: Box, side: int) -> Picture:
    """A box that may reach beyond the frame, as a small square."""
    sx, sy = box.width / side / 2, box.height / side / 2
    to_frame = np.array([[sx, 0, box.left + (sx - 1) / 2], [0, sy, box.top + (sy - 1) / 2]])
    double = cv2.warpAffine(
        frame.rgb,
        to_frame,
        (2 * side, 2 * side),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(double, (side, side), interpolation=cv2.INTER_AREA)
