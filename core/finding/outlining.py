"""The learned mask of what a user has drawn a box around, or clicked on."""

from collections.abc import Sequence
from itertools import chain

import cv2
import numpy as np

from core.finding.choosing import choose
from core.finding.close_look import FAIR, LARGEST, candidate
from core.finding.geometric import GeometricFindings
from core.finding.prompts import islands
from core.finding.segmenter import Click, Look, Outline, Prompt, without_specks
from core.finding.standing_out import standing_out
from core.frame import Box, Region
from core.regions.sighting import is_covered

MOST_RIVALS = 4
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
    return whole or _region(look, max(readings, key=lambda each: each.quality))


def refined(look: Look, before: Region, clicks: Sequence[Click]) -> Region | None:
    """After one more click. If the segmenter will not heed them all, its piece is pasted or cut."""
    last = clicks[-1]
    readings, pieces = look.outlines(
        [Prompt(clicks=tuple(clicks)), Prompt(clicks=(Click(*last[:2]),))]
    )
    for outline in sorted(readings, key=lambda each: -each.quality):
        if outline.quality > FAIR and (region := _heeding(look, outline, clicks)):
            return region
    if (piece := _region(look, min(pieces, key=lambda each: (each.logits > 0).sum()))) is None:
        return None
    both = before.box.union(piece.box)
    old, new = before.mask_in(both), piece.mask_in(both)
    if last.is_on:
        return Region(both, old | new)
    return Region(both, without_specks(old & (cv2.dilate(new.view(np.uint8), None) == 0))).tight()


def _region(look: Look, outline: Outline) -> Region | None:
    is_small = (outline.logits > 0).mean() < LARGEST
    return outline.region(look.width, look.height) if is_small else None


def _whole_object(
    look: Look,
    quick: GeometricFindings,
    click: Click,
    readings: list[Outline],
    others: Sequence[Box],
) -> Region | None:
    """A click alone tends to give a lid or a label, so the boxes around it are tried too."""
    scene, cloud = standing_out(quick), quick.room.cloud
    place = cloud.to_grid(click.pixel)
    solids = [each.cells for each in quick.objects]
    around = [box for box in (*solids, *islands(scene.promising)) if box.meets(place)]
    # Whatever else those boxes hold gets its chance to be an object of its own.
    rivals = [box for box in solids if box not in around and is_covered(box, around)]
    prompts = [Prompt(cloud.to_frame(box)) for box in around + rivals[:MOST_RIVALS]]
    found = (candidate(each, scene) for each in chain(readings, *look.outlines(prompts)))
    taken = [cloud.to_grid(box) for box in others]
    alone = (each for each in found if each and not any(is_covered(b, [each.box]) for b in taken))
    near = filter(None, (each.outline for each in choose(alone, {}) if each.box.meets(place)))
    return next(filter(None, (_heeding(look, each, [click]) for each in near)), None)


def _heeding(look: Look, outline: Outline, clicks: Sequence[Click]) -> Region | None:
    """Its region, if that holds the clicks that are on the object and no others."""
    region = _region(look, outline)
    heeds = region and all(region.mask_in(each.pixel).item() == each.is_on for each in clicks)
    return region if heeds else None
