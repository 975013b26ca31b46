"""The close look: every cue prompts the segmenter, and the best of its masks are the objects."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from core.finding import prompts as where
from core.finding.candidates import Candidate
from core.finding.choosing import apart, choose
from core.finding.geometric import GeometricFindings
from core.finding.segmenter import Look, Outline, Prompt
from core.finding.standing_out import StandingOut, standing_out
from core.frame import Box, Frame, Mask, Region
from core.regions.sighting import Sighting

# How much each region is like something that was taught: over 0 if it would be named.
Familiar = Callable[[Frame, Sequence[Region]], Sequence[float]]

MOST_BOXES = 48  # in the first round
MOST_OF_A_KIND = 8  # prompts, in each later round
MOST_RETRIES = 14
MOST_ROUNDS = 5
MOST_STACKS = 4
LEAST_QUALITY, FAIR, SURE = 0.5, 0.82, 0.93
HOPEFUL = 0.25  # the score of a mask that is worth a second try
COMPACT = 0.7  # of its convex hull
LARGEST = 0.4  # of the picture
SAME = 0.8  # the overlap of two boxes
FAMILIAR, AS_BEFORE = 4.0, 1.2  # favours


class CloseLook:
    """At the whole picture, or only at `wanted`, a mask on the grid of the room's cloud."""

    def __init__(self, look: Look, quick: GeometricFindings, wanted: Mask | None = None) -> None:
        self._look, self._quick, self._cloud = look, quick, quick.room.cloud
        self._scene = standing_out(quick)
        self._wanted = np.ones(self._cloud.z.shape, np.bool_) if wanted is None else wanted
        self._unexplained = self._scene.promising & self._wanted
        self._asked: set[Prompt] = set()
        self._candidates: list[Candidate] = []

    def objects(
        self, expected: Sequence[Box] = (), familiar: Familiar | None = None
    ) -> list[Region]:
        """`expected` is where objects were a moment ago, which keeps them from flickering."""
        before = [self._cloud.to_grid(box) for box in expected]
        self._gather(before)
        favors = {
            each: AS_BEFORE
            for each in self._candidates
            if each.outline and any(each.box.iou(box) > SAME for box in before)
        }
        chosen = choose(self._candidates, favors)
        if familiar:
            favors |= dict.fromkeys(self._recognised(chosen, familiar), FAMILIAR)
            chosen = choose(self._candidates, favors)
        return [self._region(each) for each in chosen if self._is_wanted(each.box, each.mask)]

    def _gather(self, before: list[Box]) -> None:
        """Boxes first. Then, while it brings more, clicks on what is left, and boxes on those."""
        cloud = self._cloud
        solids = [each for each in self._quick.objects if self._is_wanted(each.cells, each.mask)]
        self._candidates += [Candidate(s.cells, s.mask, None, self._scene) for s in solids]
        boxes = [*before, *(each.cells for each in solids), *where.islands(self._unexplained)]
        boxes = where.new_boxes(boxes, [], MOST_BOXES)
        self._ask([Prompt(cloud.to_frame(box)) for box in boxes])
        # What sprawls may be a thing with the rod or the hand that holds it.
        sprawling = [each for each in choose(self._candidates, {}) if each.fill < COMPACT]
        self._ask([where.click_on(cloud, each.cells) for each in sprawling[-MOST_OF_A_KIND:]])
        chosen = self._join_and_explain()
        retries = where.islands(self._unexplained)
        for _ in range(MOST_ROUNDS):
            clicked = self._ask(where.clicks_in(cloud, self._unexplained, MOST_OF_A_KIND))
            hopes = [each for each in clicked if each.score > HOPEFUL and each.quality < SURE]
            retries += [each.box for each in sorted(hopes, key=lambda each: -each.score)]
            boxes += [each.box for each in chosen if each.quality > SURE]
            boxes += (new := where.new_boxes(retries, boxes, MOST_RETRIES))
            self._ask([Prompt(cloud.to_frame(box)) for box in new])
            count, chosen, retries = len(chosen), self._join_and_explain(), []
            if len(chosen) <= count:
                break

    def _join_and_explain(self) -> list[Candidate]:
        """Those that are chosen so far, once those that touch have been tried as one."""
        pairs = where.over_pairs(self._cloud, [e.cells for e in choose(self._candidates, {})])
        self._ask([each for each in pairs if each not in self._asked][:MOST_OF_A_KIND])
        chosen = choose(self._candidates, {})
        self._explain([each for each in chosen if each.quality > FAIR])
        return chosen

    def _ask(self, prompts: list[Prompt]) -> list[Candidate]:
        prompts = [prompt for prompt in prompts if prompt not in self._asked]
        self._asked.update(prompts)
        new: list[Candidate] = []
        for prompt, readings in zip(prompts, self._look.outlines(prompts), strict=True):
            found = list(filter(None, (candidate(each, self._scene) for each in readings)))
            if found and not prompt.box:  # or a wall would be clicked again and again
                self._explain([min(found, key=lambda each: each.pixels)])
            new += found
        self._candidates += new
        return new

    def _explain(self, candidates: list[Candidate]) -> None:
        explained = np.zeros(self._unexplained.shape, np.uint8)
        for each in candidates:
            explained[each.box.slices] |= each.mask
        self._unexplained &= cv2.dilate(explained, None, iterations=2) == 0

    def _is_wanted(self, box: Box, mask: Mask) -> bool:
        return bool(self._wanted[box.slices][mask].any())

    def _recognised(self, chosen: list[Candidate], familiar: Familiar) -> list[Candidate]:
        """Of the chosen and the best other readings, those that the model knows best."""

        def margins_of(candidates: list[Candidate]) -> dict[Candidate, float]:
            regions = list(map(self._region, candidates))
            found = familiar(self._quick.frame, regions) if regions else ()
            return dict(zip(candidates, found, strict=True))

        margins = margins_of(chosen + _best_others(self._candidates, chosen))
        # What it does not know may be a stack of things that it does.
        unknown = [each for each in chosen if margins[each] <= 0][:MOST_STACKS]
        ends = [end for each in unknown for end in where.halves(each.cells)]
        new = self._ask([where.click_on(self._cloud, end) for end in ends])
        margins |= margins_of(_best_others(new, list(margins)))
        known = (each for each, margin in margins.items() if margin > 0)
        return apart(sorted(known, key=margins.__getitem__, reverse=True))

    def _region(self, chosen: Candidate) -> Region:
        """At the frame's resolution."""
        region = chosen.outline and chosen.outline.region(self._look.width, self._look.height)
        cloud = self._cloud
        return (
            region or Sighting(cloud, chosen.box, chosen.mask, cloud.to_frame(chosen.box)).region()
        )


def _best_others(candidates: list[Candidate], taken: list[Candidate]) -> list[Candidate]:
    hopes = [each for each in candidates if each.outline and each.score > HOPEFUL]
    by_box = {each.box: each for each in sorted(hopes, key=lambda each: each.score)}
    best = sorted(by_box, key=lambda box: -by_box[box].score)
    return [by_box[box] for box in where.new_boxes(best, [e.box for e in taken], MOST_OF_A_KIND)]


def candidate(outline: Outline, scene: StandingOut) -> Candidate | None:
    rows, columns = scene.z.shape
    cells = outline.region(columns, rows) if outline.quality > LEAST_QUALITY else None
    if cells is None or cells.mask is None or np.count_nonzero(cells.mask) > LARGEST * scene.z.size:
        return None
    return Candidate(cells.box, cells.mask, outline, scene)
