"""Keeping a drawn box on its object where depth alone does not single the object out."""

import cv2
import numpy as np

from core.frame import Box, Frame, Picture
from core.scene.cloud import Cloud
from core.scene.finder import Findings
from core.scene.masks import contents
from core.scene.sighting import Sighting, moved

LOOSEST = 0.25  # a box may be drawn twice as wide and high as its object
SLIVER = 0.4  # the least overlap, and agreement in length, of a sliver with its object
MOSTLY = 0.7
SIDE = 24  # of a template, in pixels
MARGIN = 0.1  # a plain object shows only by its outline
SEARCH = 1  # of the box's size, on each side
ZOOMS = (1.0, 0.93, 1.075)
ZOOM_GAIN = 0.04  # a box changes its size only for a match that is clearly better
LEAST_CONTRAST = 3  # out of 255
LEAST_MATCH = 0.7
GOOD_MATCH = 0.88


def drawn_object(box: Box, findings: Findings) -> Sighting | None:
    """The one part that a drawn box is around, if there is one."""
    cells = findings.cloud.to_grid(box)
    inside = [
        part
        for part in findings.parts
        if part.box.intersection(cells).area > MOSTLY * part.box.area
    ]
    best = max(inside, key=lambda part: part.pixels, default=None)
    if not best or best.box.iou(cells) < LOOSEST:
        return None
    alone = best.pixels > MOSTLY * sum(part.pixels for part in inside)
    return findings.sighting(best) if alone else None


def object_around(sliver: Box, objects: list[Sighting]) -> Sighting | None:
    """The object that showed only as this sliver as it came into the picture."""
    near = sliver.grown(0.25)

    def agreement(other: Sighting) -> float:
        """Along the picture's edge, the sliver was about as long as its object."""
        shared = other.box.intersection(near)
        if shared.area < SLIVER * min(sliver.area, other.box.area):
            return 0.0
        if sliver.height > sliver.width:
            return shared.height / max(near.height, other.box.height)
        return shared.width / max(near.width, other.box.width)

    best = max(objects, key=agreement, default=None)
    return best if best and agreement(best) > SLIVER else None


class Follower:
    """Finds an object again by its picture: a flat one, a glass one, or one of several parts."""

    def __init__(self, frame: Frame, seen: Sighting, is_part: bool) -> None:
        self.is_part = is_part  # depth singled it out, and will probably do so again
        self.is_cut = seen.is_cut  # more of it may come into view
        self.whole = seen.appearance  # the last view that the picture's edge did not cut
        self._solid = seen.solid  # if so, only something that stands out can be it
        self._template = _view(frame, seen.box.grown(MARGIN), SIDE)
        self._match_score = 0.0

    def learn(self, frame: Frame, seen: Sighting) -> None:
        """Each new template drifts a little, so the old one stays while it matches well."""
        if self.whole.is_cut or not seen.is_cut:
            self.whole = seen.appearance
        if self._match_score < GOOD_MATCH:
            self._template = _view(frame, seen.box.grown(MARGIN), SIDE)
        self._match_score = 0.0

    def search(self, frame: Frame, expected: Box, cloud: Cloud) -> Sighting | None:
        if self._template.std((0, 1)).max() < LEAST_CONTRAST:
            return None
        tries = (self._match(frame, expected.grown((zoom - 1) / 2)) for zoom in ZOOMS)
        self._match_score, box = max(tries, key=lambda found: round(found[0] / ZOOM_GAIN))
        shown = box.intersection(cloud.window)
        if self._match_score < LEAST_MATCH or shown.area < MOSTLY * box.area:
            return None
        seen = contents(frame, shown, cloud)
        has_depth = seen.appearance.distance_m > 0
        return None if self._solid and has_depth and not seen.solid else seen

    def _match(self, frame: Frame, expected: Box) -> tuple[float, Box]:
        framed = expected.grown(MARGIN)
        area = _view(frame, framed.grown(SEARCH), (1 + 2 * SEARCH) * SIDE)
        _, best, _, (x, y) = cv2.minMaxLoc(
            cv2.matchTemplate(area, self._template, cv2.TM_CCOEFF_NORMED)
        )
        dx, dy = (x / SIDE - SEARCH) * framed.width, (y / SIDE - SEARCH) * framed.height
        return best, moved(expected, dx, dy)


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
