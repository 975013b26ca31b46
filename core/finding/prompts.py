"""Where to ask the segmenter. Boxes and masks are on the grid of a cloud."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import cv2
import numpy as np

from core.finding.segmenter import Click, Prompt
from core.frame import Box, Floats, Mask, Region
from core.regions.cloud import Cloud
from core.regions.colors import BINS, palette

SAME_BOX = 0.75
FEWEST_PIXELS = 16
NARROWEST, WIDE_ENOUGH = 1.9, 6  # half the width of what is worth a click
SPACING = 24  # between the clicks of one round
GAP = 3  # across which two things touch


def islands(mask: Mask) -> list[Box]:
    """Largest first."""
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return [
        Box(x, y, x + width, y + height)
        for x, y, width, height, pixels in sorted(stats[1:].tolist(), key=lambda each: -each[-1])
        if pixels >= FEWEST_PIXELS and width * height < mask.size / 3
    ]


def new_boxes(boxes: Iterable[Box], asked: Sequence[Box], most: int) -> list[Box]:
    new: list[Box] = []
    for box in boxes:
        if len(new) < most and all(box.iou(other) < SAME_BOX for other in (*asked, *new)):
            new.append(box)
    return new


def over_pairs(cloud: Cloud, regions: Sequence[Region]) -> list[Prompt]:
    """Two things that touch may be halves of one. Those that touch most come first."""
    pairs = []
    for first, second in combinations(regions, 2):
        if first.box.widened(GAP).meets(second.box):
            both = first.box.union(second.box)
            near = cv2.dilate(first.mask_in(both).view(np.uint8), None, iterations=GAP)
            if contact := np.count_nonzero(near & second.mask_in(both)):
                pairs.append((-contact / both.area**0.5, Prompt(cloud.to_frame(both))))
    return [prompt for _, prompt in sorted(pairs)]


def clicks_in(cloud: Cloud, unexplained: Mask, most: int) -> list[Prompt]:
    """Well inside, and on rare colours first. Each place is then marked as explained."""
    widths = _widths(unexplained)
    counts = np.bincount(cloud.colors.ravel(), minlength=BINS).astype(np.float32)
    shares = palette(counts, cloud.colors.size)
    rarity = cv2.blur(-np.log(shares + 0.01).astype(np.float32).take(cloud.colors), (7, 7))
    promise = (widths > NARROWEST) * np.minimum(widths, WIDE_ENOUGH) * rarity
    prompts: list[Prompt] = []
    while len(prompts) < most:
        _, best, _, place = cv2.minMaxLoc(promise)
        if best <= 0:
            break
        cv2.circle(promise, place, SPACING, 0, cv2.FILLED)
        cv2.circle(unexplained.view(np.uint8), place, SPACING // 2, 0, cv2.FILLED)
        prompts.append(Prompt(clicks=(_click(cloud, *place),)))
    return prompts


def click_on(cloud: Cloud, region: Region) -> Prompt:
    return Prompt(clicks=(_click(cloud, *middle(region)),))


def halves(region: Region) -> list[Region]:
    """Its two ends, along its box's longer side."""
    box, (x, y) = region.box, map(round, region.box.centre)
    if box.width > box.height:
        boxes = box._replace(right=x), box._replace(left=x)
    else:
        boxes = box._replace(bottom=y), box._replace(top=y)
    return [Region(each, region.mask_in(each)) for each in boxes]


def middle(region: Region) -> tuple[int, int]:
    """The pixel that lies deepest inside it."""
    x, y = cv2.minMaxLoc(_widths(region.mask_in(region.box)))[3]
    return region.box.left + x, region.box.top + y


def _widths(mask: Mask) -> Floats:
    return cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]


def _click(cloud: Cloud, column: int, row: int) -> Click:
    return Click(*cloud.to_frame(Box(column, row, column + 1, row + 1)).centre)
