"""The default finder: a close look when the picture has changed, and quick work in between."""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property, partial

import cv2
import numpy as np

from core.finding.carrying import Carried
from core.finding.close_look import CloseLook, Familiar
from core.finding.geometric import GeometricFindings
from core.finding.looker import Looker
from core.finding.room import Room
from core.frame import Box, Doubles, Frame, Region
from core.regions.findings import Findings
from core.regions.motion import STILL, Keyframe, Motion, carried
from core.regions.sighting import Sighting

SETTLED_S = 0.06  # for which a changed picture must stay as it is before it is looked at
RESTLESS_S = 1.0  # between looks, while it keeps changing
TURNING_S = 0.3  # the same, once the camera has turned away
SAME_VIEW, TURNED_VIEW = 0.9, 0.7  # of the last look's view is still in the picture
MOSTLY = 0.7
SAME_PLACE = 0.3  # the overlap of two boxes
WIDER = 1.1  # a range that has grown by this much is looked at afresh
CHANGED = 0.1  # of a box
SHARED = 0.3  # of a mask


@dataclass(eq=False)
class _Look:
    key: Keyframe
    far_m: float
    objects: Future[list[Carried]]
    moved: Doubles = field(default_factory=STILL.copy)  # the background, since then


class TwoSpeedFinder:
    def __init__(self, looker: Looker) -> None:
        self._looker = looker
        self._familiar: Familiar | None = None
        self._looked: _Look | None = None
        self._pending: _Look | None = None
        self._settling: Keyframe | None = None
        self._rested_s = self._settled_s = 0.0
        self._is_outdated = False

    def ask(self, familiar: Familiar | None) -> None:
        """Let a model, or another one, help to choose among masks."""
        self._familiar, self._is_outdated = familiar, True

    def __call__(self, frame: Frame, room: Room, far_m: float, motion: Motion) -> Findings:
        quick = GeometricFindings(frame, room, far_m)
        self._rested_s += motion.gap_s
        for look in filter(None, (self._looked, self._pending)):
            look.moved = motion.transform @ look.moved
        # Live, a look comes too late to start afresh at each jolt of the camera.
        if motion.is_break if self._looker.is_live else motion.is_cut:
            self._looked, self._is_outdated = None, True
        findings = self._carried_to(quick)
        if self._pending is None and self._is_due(frame, findings, motion):
            key = Keyframe(frame)
            if not self._looker.can_see(key):
                self._looked = None
                return quick
            self._pending = _Look(key, far_m, self._looker.start(self._plan(quick, findings)))
            self._is_outdated, self._settling = False, None
            if self._pending.objects.done():
                findings = self._carried_to(quick)
        return findings or quick

    def _carried_to(self, quick: GeometricFindings) -> "CarriedFindings | None":
        if (pending := self._pending) and pending.objects.done():
            self._looked, self._pending, self._rested_s = None, None, 0.0
            pending.objects.result()  # raises what went wrong
            self._looked = pending
        return CarriedFindings(self._looked, quick) if self._looked else None

    def _is_due(self, frame: Frame, findings: "CarriedFindings | None", motion: Motion) -> bool:
        if findings is None or self._is_outdated or findings.has_wider_range:
            return True
        if not findings.since.has_changes and findings.shared_view > SAME_VIEW:
            self._settling = None
            return False
        longest_s = RESTLESS_S if findings.shared_view > TURNED_VIEW else TURNING_S
        is_paused = not motion.gap_s  # the same frame is given again
        return (
            is_paused
            or motion.is_cut
            or self._rested_s >= longest_s
            or self._is_calm(frame, motion)
        )

    def _is_calm(self, frame: Frame, motion: Motion) -> bool:
        if self._settling and motion.is_at_rest and self._settling.motion_to(frame).is_at_rest:
            self._settled_s += motion.gap_s
        else:
            self._settling, self._settled_s = Keyframe(frame), 0.0
        return self._settled_s >= SETTLED_S

    def _plan(
        self, quick: GeometricFindings, before: "CarriedFindings | None"
    ) -> "partial[list[Carried]]":
        """What has not changed is kept as it is. The rest may be done on another thread."""
        frame, room, far_m = quick.frame, quick.room, quick.far_m
        wanted, kept, expected = None, [], []
        if before:
            if before.since.is_still and not (self._is_outdated or before.has_wider_range):
                changes = cv2.dilate(before.since.changes, None)
                wanted = cv2.resize(changes, room.cloud.z.shape[::-1]) > 0
                kept = [each.region for each in before.seen if each.is_untouched(before.since)]
            again = [seen for each, seen in before.seen.items() if each.region not in kept]
            expected = [seen.box for seen in again]
            if wanted is not None:
                for seen in again:
                    wanted[seen.cells.slices] |= seen.mask

        def look(familiar: Familiar | None) -> list[Carried]:
            close = CloseLook(self._looker.at(frame), GeometricFindings(frame, room, far_m), wanted)
            new = close.objects(expected, familiar)
            regions = [*kept, *(each for each in new if not _is_among(each, kept))]
            return [Carried(frame, room.cloud, region) for region in regions]

        return partial(look, self._familiar)


class CarriedFindings:
    """The last look's objects where they are now. Depth stands in where the picture has changed."""

    def __init__(self, looked: _Look, quick: GeometricFindings) -> None:
        self._quick, self.since = quick, looked.key.motion_to(quick.frame)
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
        return seen.box.intersection(self._view).area < MOSTLY * seen.box.area

    def _stands_in(self, seen: Sighting) -> bool:
        """For something new, or for an object that no longer looks as it did."""
        is_new = self.since.is_still and self.since.changed_share(seen.box) > CHANGED
        return is_new or any(seen.box.iou(box) > SAME_PLACE for box in self._missed)


def _unexplained(sightings: Iterable[Sighting], others: list[Sighting]) -> list[Sighting]:
    cells = [Region(each.cells, each.mask) for each in others]
    return [each for each in sightings if not _is_among(Region(each.cells, each.mask), cells)]


def _is_among(region: Region, others: list[Region]) -> bool:
    own = region.mask_in(region.box)
    near = (other for other in others if other.box.meets(region.box))
    shared = sum(np.count_nonzero(other.mask_in(region.box) & own) for other in near)
    return bool(shared > SHARED * np.count_nonzero(own))
