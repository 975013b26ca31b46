"""Carrying a close look's masks forward to later frames."""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.finding.geometric import GeometricFindings
from core.frame import Box, Doubles, Frame, Region
from core.regions.cloud import Cloud
from core.regions.motion import STILL, Keyframe, Motion, carried
from core.regions.sighting import Sighting
from core.regions.template import Template

ALIKE = 0.65  # a template's score
RECEDED = 1.5  # times its distance
REACH = 0.3  # of its size, from where it is expected
SAME_VIEW = 0.9  # of the last look's view is still in the picture
IN_VIEW = 0.7  # of a box
CHANGED = 0.1  # of a box
SAME_PLACE = 0.3  # the overlap of two boxes
SHARED = 0.3  # of a mask
WIDER = 1.1  # a range that has grown by this much is looked at afresh


class Carried:
    def __init__(self, frame: Frame, cloud: Cloud, region: Region) -> None:
        self.region = region  # in the frame that was looked at
        self.box = region.box  # where it is, or is expected
        self._template = Template(frame, region.box)
        self._appearance = Sighting.of(cloud, region).appearance
        self._strayed = 0.0, 0.0  # from the background

    def is_untouched(self, since: Motion) -> bool:
        return since.is_still and not since.changed_share(self.region.box)

    def find(self, frame: Frame, cloud: Cloud, since: Motion, moved: Doubles) -> Sighting | None:
        """`since` compares this frame with the one that was looked at.

        `moved` is the background's motion, added up frame by frame, which holds further.
        """
        if self.is_untouched(since):
            self.box, self._strayed = self.region.box, (0, 0)
            return Sighting.of(cloud, self.region)
        with_background = carried(self.region.box, moved)
        self.box = with_background.moved(*self._strayed)
        match = self._template.match(frame, self.box, REACH)
        if match.score < ALIKE:
            return None
        self.box, self._strayed = match.box, with_background.offset_to(match.box)
        shown = self.region.fitted(self.box).cut_to(frame.bounds)
        if shown is None or shown.box.area < self.box.area / 3:
            return None
        # The box of a thin thing is mostly background, which goes on matching when it has gone.
        seen, before = Sighting.of(cloud, shown), self._appearance
        was_m, is_m = before.distance_m, seen.appearance.distance_m
        has_gone = was_m > 0 and not 1 / RECEDED < is_m / was_m < RECEDED
        return None if has_gone or before.has_other_colors(seen.appearance) else seen


@dataclass(eq=False)
class LastLook:
    key: Keyframe
    far_m: float
    objects: Future[list[Carried]]
    moved: Doubles = field(default_factory=STILL.copy)  # the background, since then


class CarriedFindings:
    """The last look's objects where they are now. Depth stands in where the picture has changed."""

    def __init__(self, looked: LastLook, quick: GeometricFindings, key: Keyframe) -> None:
        self._quick, self.since = quick, looked.key.motion_to(key)
        self.has_wider_range = quick.far_m > WIDER * looked.far_m
        frame, cloud = quick.frame, quick.room.cloud
        self._view = carried(frame.bounds, looked.moved)
        self.shared_view = self._view.iou(frame.bounds)
        objects = looked.objects.result() if frame.bounds == looked.key.bounds else []
        found = {each: each.find(frame, cloud, self.since, looked.moved) for each in objects}
        self.seen = {each: seen for each, seen in found.items() if seen}
        self._missed = [each.box for each, seen in found.items() if not seen]

    @cached_property
    def objects(self) -> list[Sighting]:
        known = list(self.seen.values())
        if not (self._missed or self.since.has_changes or self.shared_view < SAME_VIEW):
            return known
        entering = [each for each in self._quick.objects if self._is_entering(each)]
        known = [*_unexplained(known, entering), *entering]
        return [*known, *_unexplained(filter(self._stands_in, self._quick.objects), known)]

    @cached_property
    def parts(self) -> list[Sighting]:
        return [*self.objects, *_unexplained(self._quick.parts, self.objects)]

    def within(self, box: Box) -> Sighting:
        return self._quick.within(box)

    def _is_entering(self, seen: Sighting) -> bool:
        """The last look did not have enough of it in view."""
        return seen.box.intersection(self._view).area < IN_VIEW * seen.box.area

    def _stands_in(self, seen: Sighting) -> bool:
        """For something new, or for an object that no longer looks as it did."""
        is_new = self.since.is_still and self.since.changed_share(seen.box) > CHANGED
        return is_new or any(seen.box.iou(box) > SAME_PLACE for box in self._missed)


def _unexplained(sightings: Iterable[Sighting], others: list[Sighting]) -> list[Sighting]:
    cells = [Region(each.cells, each.mask) for each in others]
    return [each for each in sightings if not is_among(Region(each.cells, each.mask), cells)]


def is_among(region: Region, others: list[Region]) -> bool:
    own = region.mask_in(region.box)
    near = (other for other in others if other.box.meets(region.box))
    shared = sum(np.count_nonzero(other.mask_in(region.box) & own) for other in near)
    return bool(shared > SHARED * np.count_nonzero(own))
