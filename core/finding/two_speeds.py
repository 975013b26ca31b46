"""The default finder: a close look when the picture has changed, and quick work in between."""

from functools import partial

import cv2

from core.finding.carrying import SAME_VIEW, Carried, CarriedFindings, LastLook, is_among
from core.finding.close_look import CloseLook, Familiar
from core.finding.geometric import GeometricFindings
from core.finding.looker import Looker
from core.finding.room import Room
from core.frame import Frame
from core.regions.findings import Findings
from core.regions.motion import Keyframe, Motion

SETTLED_S = 0.06  # for which a changed picture must stay as it is before it is looked at
RESTLESS_S = 1.0  # between looks, while it keeps changing
TURNING_S = 0.3  # the same, once the camera has turned away
TURNED_VIEW = 0.7  # of the last look's view is still in the picture


class TwoSpeedFinder:
    def __init__(self, looker: Looker) -> None:
        self._looker = looker
        self._familiar: Familiar | None = None
        self._looked: LastLook | None = None
        self._pending: LastLook | None = None
        self._settling: Keyframe | None = None
        self._rested_s = self._settled_s = 0.0
        self._is_outdated = False

    def ask(self, familiar: Familiar | None) -> None:
        """Let a model, or another one, help to choose among masks."""
        self._familiar, self._is_outdated = familiar, True

    def __call__(self, frame: Frame, room: Room, far_m: float, motion: Motion) -> Findings:
        quick, key = GeometricFindings(frame, room, far_m), Keyframe(frame)
        self._rested_s += motion.gap_s
        for look in filter(None, (self._looked, self._pending)):
            look.moved = motion.transform @ look.moved
        if not self._looker.can_see(key):
            self._looked, self._is_outdated = None, True
            return quick
        # Live, a look comes too late to start afresh at each jolt of the camera.
        is_new = motion.is_break if self._looker.is_live else motion.is_cut
        if is_new and not (self._looked and self._looked.key.motion_to(key).is_at_rest):
            self._looked, self._is_outdated = None, True
        findings = self._carried_to(quick, key)
        if self._pending is None and self._is_due(key, findings, motion):
            self._pending = LastLook(key, far_m, self._looker.start(self._plan(quick, findings)))
            self._is_outdated, self._settling = False, None
            if self._pending.objects.done():
                findings = self._carried_to(quick, key)
        return findings or quick

    def _carried_to(self, quick: GeometricFindings, key: Keyframe) -> CarriedFindings | None:
        if (pending := self._pending) and pending.objects.done():
            self._looked, self._pending, self._rested_s = None, None, 0.0
            pending.objects.result()  # raises what went wrong
            self._looked = pending
        return CarriedFindings(self._looked, quick, key) if self._looked else None

    def _is_due(self, key: Keyframe, findings: CarriedFindings | None, motion: Motion) -> bool:
        is_overdue = True
        if findings and not (self._is_outdated or findings.has_wider_range):
            if not findings.since.has_changes and findings.shared_view > SAME_VIEW:
                self._settling = None
                return False
            longest_s = RESTLESS_S if findings.shared_view > TURNED_VIEW else TURNING_S
            is_overdue = motion.is_cut or self._rested_s >= longest_s
        is_paused = not motion.gap_s  # the same frame is given again
        is_urgent = is_overdue and not self._looker.is_resting
        return is_paused or is_urgent or self._is_calm(key, motion)

    def _is_calm(self, key: Keyframe, motion: Motion) -> bool:
        if self._settling and motion.is_at_rest and self._settling.motion_to(key).is_at_rest:
            self._settled_s += motion.gap_s
        else:
            self._settling, self._settled_s = key, 0.0
        return self._settled_s >= SETTLED_S

    def _plan(
        self, quick: GeometricFindings, before: CarriedFindings | None
    ) -> partial[list[Carried]]:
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
            regions = [*kept, *(each for each in new if not is_among(each, kept))]
            return [Carried(frame, room.cloud, region) for region in regions]

        return partial(look, self._familiar)
