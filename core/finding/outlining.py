"""The learned mask of what a user has drawn a box around, or clicked on."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from core.finding.choosing import choose
from core.finding.close_look import LARGEST, candidate
from core.finding.geometric import GeometricFindings
from core.finding.prompts import islands
from core.finding.segmenter import Click, Look, Outline, Prompt
from core.finding.standing_out import standing_out
from core.frame import Box, Region
from core.regions.sighting import is_covered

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


def at_click(
    look: Look, quick: GeometricFindings, click: Click, others: Sequence[Box] = ()
) -> Region | None:
    """None for the table or a wall. It does not take in `others`, which have boxes."""
    (readings,) = look.outlines([Prompt(clicks=(click,))])
    whole = _whole_object(look, quick, click, readings, others)
    return _region(look, whole or max(readings, key=lambda each: each.quality))


def refined(look: Look, before: Region, clicks: Sequence[Click]) -> Region | None:
    """After one more click. If the segmenter will not heed them all, its piece is pasted or cut."""
    last = clicks[-1]
    readings, pieces = look.outlines(
        [Prompt(clicks=tuple(clicks)), Prompt(clicks=(Click(*last[:2]),))]
    )
    if heeding := [each for each in readings if _heeded(look, each, clicks) == len(clicks)]:
        return _region(look, max(heeding, key=lambda each: each.quality))
    if (piece := _region(look, min(pieces, key=lambda each: (each.logits > 0).sum()))) is None:
        return None
    both = before.box.union(piece.box)
    old, new = before.mask_in(both), piece.mask_in(both)
    return Region(both, old | new if last.is_on else old & ~new).tight()


def _region(look: Look, outline: Outline) -> Region | None:
    is_small = (outline.logits > 0).mean() < LARGEST
    return outline.region(look.width, look.height) if is_small else None


def _whole_object(
    look: Look,
    quick: GeometricFindings,
    click: Click,
    readings: list[Outline],
    others: Sequence[Box],
) -> Outline | None:
    """A click alone tends to give a lid or a label, so the boxes around it are tried too."""
    scene, cloud = standing_out(quick), quick.room.cloud
    x, y = int(click.x), int(click.y)
    place = cloud.to_grid(Box(x, y, x + 1, y + 1))
    boxes = [*(each.cells for each in quick.objects), *islands(scene.promising)]
    around = [Prompt(cloud.to_frame(box)) for box in boxes if box.meets(place)]
    readings = [*readings, *chain(*look.outlines(around))]
    found = (candidate(each, scene) for each in readings if _heeded(look, each, [click]))
    taken = [cloud.to_grid(box) for box in others]
    alone = (each for each in found if each and not any(is_covered(b, [each.box]) for b in taken))
    chosen = choose(alone, {})
    return max(chosen, key=lambda each: each.weight).outline if chosen else None


def _heeded(look: Look, outline: Outline, clicks: Sequence[Click]) -> int:
    return sum(outline.covers(x / look.width, y / look.height) == is_on for x, y, is_on in clicks)
