"""Giving each object that is found or followed the same id in every frame."""

import itertools
from collections.abc import Sequence

from core.frame import Box, Frame
from core.regions.findings import Findings
from core.regions.motion import Motion
from core.regions.sighting import Sighting, is_covered
from core.tracking.following import Follower
from core.tracking.matching import Pairs, match
from core.tracking.target import REPAINTED, Target, TrackKind

MEMORY_S = 3.0  # for which a hidden object keeps its id
PROBATION_S = 0.09  # for what may be only a piece that noise has cut off another object


class Tracker:
    def __init__(self) -> None:
        self.targets: dict[int, Target] = {}
        self._ids = itertools.count(1)
        self._followers: dict[int, Follower] = {}

    def of_kind(self, kind: TrackKind) -> list[Target]:
        return [target for target in self.targets.values() if target.kind == kind]

    def put(self, kind: TrackKind, box: Box, track_id: int | None = None) -> Target:
        """Add a target, or change the kind and box of one."""
        if track_id is None:
            track_id = next(self._ids)
        self._followers.pop(track_id, None)
        target = self.targets.setdefault(track_id, Target(track_id, kind, box))
        target.kind, target.box, target.probation_s = kind, box, 0.0
        return target

    def follow(self, frame: Frame, seen: Sighting, is_part: bool, track_id: int | None) -> Target:
        """`is_part` is whether the finder has singled it out."""
        for other in self.of_kind("found"):
            if other.id != track_id and other.box.iou(seen.box) > 0.5:
                self.remove(other.id)
        target = self.put("followed", seen.box, track_id)
        target.see(seen, Motion.none(frame.bounds))
        self._followers[target.id] = Follower(frame, seen, is_part)
        return target

    def remove(self, track_id: int) -> None:
        self.targets.pop(track_id, None)
        self._followers.pop(track_id, None)

    def interrupt(self) -> None:
        """Forget what was found."""
        self.targets = {key: each for key, each in self.targets.items() if each.kind != "found"}

    def update(self, frame: Frame, findings: Findings, motion: Motion, is_finding: bool) -> Pairs:
        """Each target that is in view, with its sighting."""
        # A followed object's neighbours are tracked in any case, so that none is taken for it.
        is_finding = is_finding or bool(self._followers)
        for target in list(self.targets.values()):
            target.wait(motion)
            if target.kind == "found" and (target.unseen_s > MEMORY_S or not is_finding):
                self.remove(target.id)
        objects = findings.objects if is_finding else ()
        pairs = match(self.of_kind("found"), objects, motion.is_cut)
        for target in self.of_kind("followed"):
            self._keep_up(target, frame, findings, motion, pairs)
        self._add_newcomers(objects, pairs, motion)
        for target in self.of_kind("pinned"):
            if (shown := target.box.intersection(frame.bounds)).area:
                pairs[target] = findings.within(shown)
        for target, seen in pairs.items():
            target.see(seen, motion)
        return pairs

    def _keep_up(
        self, target: Target, frame: Frame, findings: Findings, motion: Motion, pairs: Pairs
    ) -> None:
        """Pair a followed target, in place of any found one that was paired with its object."""
        owners = {seen: owner for owner, seen in pairs.items()}
        known = {seen for seen, owner in owners.items() if owner.is_other_than(target)}
        neighbours = [seen.box for seen in known if owners[seen].stayed_apart(seen.box, target)]
        newcomers = [seen for seen in findings.objects if seen not in known]
        seen = self._followers[target.id].locate(frame, findings, motion, newcomers, neighbours)
        if seen is None or (seen in owners and owners[seen].kind == "followed"):
            return
        if seen in owners:
            self.remove(owners[seen].id)
            del pairs[owners[seen]]
        pairs[target] = seen

    def _add_newcomers(self, objects: Sequence[Sighting], pairs: Pairs, motion: Motion) -> None:
        taken = set(pairs.values())
        shrunken = [t.box for t, seen in pairs.items() if seen.box.area < 0.9 * t.box.area]
        for seen in objects:
            if seen not in taken:
                target = self.put("found", seen.box)
                pairs[target] = seen
                covers_one = any(is_covered(box, [seen.box]) for box in shrunken)
                is_piece = covers_one or is_covered(seen.box, shrunken)
                if is_piece and not motion.is_cut and motion.changed_share(seen.box) < REPAINTED:
                    target.probation_s = PROBATION_S
