"""One object's pixels in one frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Box, Floats, Mask, Picture, Region
from core.regions.appearance import Appearance
from core.regions.cloud import Cloud
from core.regions.colors import BINS, palette
from core.system.kernels import kernel

COVERED = 0.7  # of a box
EDGE = 0.07  # of the picture
THUMBNAIL = 4  # pixels a side: coarse enough not to change when the box shifts a little


@dataclass(frozen=True, eq=False)
class Sighting:
    cloud: Cloud
    cells: Box  # in the cloud's grid
    mask: Mask  # of that box's size
    box: Box  # in the frame
    solid: bool = True  # the mask tells the object from its surroundings
    exact: Region | None = None  # at the frame's resolution, if it was outlined there

    @classmethod
    def of(cls, cloud: Cloud, region: Region) -> "Sighting":
        """Without a mask, it is all that the box holds."""
        cells = cloud.to_grid(region.box)
        if region.mask is None:
            return cls(cloud, cells, np.ones((cells.height, cells.width), bool), region.box, False)
        whole, middle = region.mask_in(cloud.to_frame(cells)), cloud.step // 2
        mask = whole[middle :: cloud.step, middle :: cloud.step].copy()
        return cls(cloud, cells, mask if mask.any() else ~mask, region.box, exact=region)

    @cached_property
    def appearance(self) -> Appearance:
        cloud, cells = self.cloud, self.cells
        counts = np.zeros(BINS, np.float32)
        thumbnail = np.zeros((THUMBNAIL, THUMBNAIL, 3), np.float32)
        pixels, distance = _describe(
            cloud.z, cloud.rgb, cloud.colors, self.mask, cells.left, cells.top, counts, thumbnail
        )
        span = pixels**0.5 * distance / cloud.focal
        return Appearance(palette(counts, pixels), thumbnail, span, distance, self.is_cut)

    @property
    def is_cut(self) -> bool:
        """Whether it may go on beyond the picture. Depth stops a little short of the edge."""
        inner = self.cloud.picture.grown(-EDGE)
        return self.box.intersection(inner) != self.box

    def region(self) -> Region:
        """At the frame's resolution, with the gaps filled that shiny or black areas leave."""
        if self.exact or not self.solid:
            return self.exact or Region(self.box)
        outlines, _ = cv2.findContours(
            self.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        filled = np.zeros(self.mask.shape, np.uint8)
        cv2.fillConvexPoly(filled, cv2.convexHull(np.concatenate(outlines)), 255)
        filled *= self.cloud.z[self.cells.slices] == 0
        cv2.drawContours(filled, outlines, -1, 255, cv2.FILLED)
        return Region(self.box, cv2.resize(filled, (self.box.width, self.box.height)) > 100)


def is_covered(box: Box, covers: list[Box]) -> bool:
    return any(box.intersection(cover).area >= COVERED * box.area for cover in covers)


@kernel
def _describe(
    z: Floats,
    rgb: Picture,
    colors: NDArray[np.uint8],
    mask: Mask,
    left: int,
    top: int,
    counts: Floats,
    thumbnail: Floats,
) -> tuple[int, float]:
    """Fill in the colour counts and the thumbnail; return the pixel count and the mean depth."""
    rows, columns = mask.shape
    pixels, readings, total = 0, 0, 0.0
    across, down = THUMBNAIL / columns, THUMBNAIL / rows
    for v in range(rows):
        for u in range(columns):
            if mask[v, u]:
                row, column = top + v, left + u
                pixels, readings = pixels + 1, readings + (z[row, column] > 0)
                total += z[row, column]
                counts[colors[row, column]] += 1
                for channel in range(3):
                    share = rgb[row, column, channel] * across * down
                    thumbnail[int(v * down), int(u * across), channel] += share
    return pixels, total / max(readings, 1)
