"""One object's pixels in one frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from core.frame import Box, Floats, Mask, Region
from core.scene.cloud import Cloud
from core.scene.colors import palette_of

THUMBNAIL = (6, 6)


@dataclass(frozen=True, eq=False)
class Sighting:
    cloud: Cloud
    cells: Box  # in the cloud's grid
    mask: Mask  # of that box's size

    @cached_property
    def box(self) -> Box:
        return self.cloud.to_frame(self.cells)

    @cached_property
    def palette(self) -> Floats:
        return palette_of(self.cloud.colors[self.cells.slices][self.mask])

    @cached_property
    def distance_m(self) -> float:
        """0 where there is no depth."""
        z = self.cloud.z[self.cells.slices]
        return cv2.mean(z, (self.mask & (z > 0)).view(np.uint8))[0]

    @cached_property
    def span_m(self) -> float:
        """The side of a square that would look as large."""
        return np.count_nonzero(self.mask) ** 0.5 * self.distance_m / self.cloud.focal

    @cached_property
    def thumbnail(self) -> Floats:
        """Coarse enough not to change when the box shifts by a pixel."""
        crop = self.cloud.rgb[self.cells.slices]
        masked = cv2.copyTo(crop, self.mask.view(np.uint8))
        fine = cv2.resize(masked, (4 * THUMBNAIL[0], 4 * THUMBNAIL[1]))
        return cv2.resize(fine, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)

    def region(self, box: Box | None = None) -> Region:
        """At the frame's resolution, with the gaps filled that shiny or black areas leave."""
        box = box or self.box
        solid = self.mask.astype(np.uint8)
        hull = np.zeros_like(solid)
        outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(outlines)), 255)
        hull[self.cloud.z[self.cells.slices] > 0] = 0
        cv2.drawContours(hull, outlines, -1, 255, cv2.FILLED)
        own = self.box
        enlarged = cv2.resize(hull, (own.width, own.height)) > 100
        if box == own:
            return Region(box, enlarged)
        mask = np.zeros((box.height, box.width), np.bool_)
        shared = box.intersection(own)
        mask[moved(shared, -box.left, -box.top).slices] = enlarged[
            moved(shared, -own.left, -own.top).slices
        ]
        return Region(box, mask)


def whole_box(cloud: Cloud, cells: Box) -> Sighting:
    return Sighting(cloud, cells, np.ones((cells.height, cells.width), np.bool_))


def moved(box: Box, dx: float, dy: float) -> Box:
    dx, dy = round(dx), round(dy)
    return Box(box.left + dx, box.top + dy, box.right + dx, box.bottom + dy)


def middle(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2
