"""The learned mask of what a user has drawn a box around, or clicked on."""

from collections.abc import Sequence

import numpy as np

from core.finding.close_look import LARGEST, candidate
from core.finding.geometric import GeometricFindings
from core.finding.segmenter import Click, Look, Outline, Prompt
from core.finding.standing_out import standing_out
from core.frame import Box, Region

MOSTLY = 0.6  # of a mask lies inside its box
LEAST_COVER = 0.03  # of the box: a pen may lie from corner to corner


def in_boxes(look: Look, boxes: Sequence[Box]) -> list[Region]:
    """Each has its box, and no mask if the box holds no one thing."""
    regions = []
    for box, readings in zip(boxes, look.outlines([Prompt(box) for box in boxes]), strict=True):
        best_first = sorted(readings, key=lambda each: -each.quality)
        masks = (_inside(box, each.region(look.width, look.height)) for each in best_first)
        regions.append(next(filter(None, masks), Region(box)))
    return regions


def _inside(box: Box, region: Region | None) -> Region | None:
    if region is None:
        return None
    mask = region.mask_in(box)
    least = max(MOSTLY * np.count_nonzero(region.mask_in(region.box)), LEAST_COVER * box.area)
    return Region(box, mask) if np.count_nonzero(mask) >= least else None


def at_clicks(look: Look, quick: GeometricFindings, clicks: Sequence[Click]) -> Region | None:
    """Of the readings that heed most clicks, the one that is most like a whole object.

    None for the table or a wall.
    """
    (readings,) = look.outlines([Prompt(clicks=tuple(clicks))])
    scene = standing_out(quick) if len(clicks) == 1 else None

    def merit(outline: Outline) -> tuple[int, float, float]:
        heeded = sum(outline.covers(x / look.width, y / look.height) == on for x, y, on in clicks)
        judged = scene and candidate(outline, scene)
        return heeded, judged.weight if judged else 0, outline.quality

    best = max(readings, key=merit)
    return best.region(look.width, look.height) if (best.logits > 0).mean() < LARGEST else None
