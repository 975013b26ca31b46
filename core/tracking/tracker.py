"""Giving each object that is found or followed the same id in every frame."""

import itertools

from core.finding.geometric import Findings, find
from core.finding.masks import contents
from core.finding.parts import Part
from core.finding.room import Room, survey
from core.frame import Box, Frame
from core.pipeline.result import TrackKind
from core.project.scene_settings import FARTHEST_M, SceneSettings
from core.regions.cloud import Cloud, thin
from core.regions.sighting import Sighting, is_covered
from core.tracking.following import Follower, drawn_object
from core.tracking.matching import Pairs, match
from core.tracking.motion import Motion, MotionEstimator
from core.tracking.target import REPAINTED, Target

MEMORY_S = 3.0  # for which a hidden object keeps its id
PROBATION_S = 0.09  # for what may be only a piece that noise has cut off another object


class Tracker:
    def __init__(self) -> None:
        self.targets: dict[int, Target] = {}
        self._ids = itertools.count(1)
        self._followers: dict[int, Follower] = {}
        self._motion = MotionEstimator()

    def of_kind(self, *kinds: TrackKind) -> list[Target]:
        return [target for target in self.targets.values() if target.kind in kinds]

    def put(self, kind: TrackKind, box: Box, track_id: int | None = None) -> Target:
        """Add a target, or change the kind and box of one."""
        if track_id is None:
            track_id = next(self._ids)
        self._followers.pop(track_id, None)
        target = self.targets.setdefault(track_id, Target(track_id, kind, box))
        target.kind, target.box, target.probation_s = kind, box, 0.0
        return target

    def follow(self, frame: Frame, box: Box, track_id: int | None) -> Target:
        cloud = thin(frame, frame.bounds)
        part = drawn_object(box, find(cloud, survey(cloud), FARTHEST_M))
        seen = part or contents(frame, box, cloud)
        for other in self.of_kind("found"):
            if other.id != track_id and other.box.iou(seen.box) > 0.5:
                self.remove(other.id)
        target = self.put("followed", seen.box, track_id)
        target.see(seen.appearance, seen.box, self._motion.step(frame))
        self._followers[target.id] = Follower(frame, seen, is_part=part is not None)
        return target

    def remove(self, track_id: int) -> None:
        self.targets.pop(track_id, None)
        self._followers.pop(track_id, None)

    def reset(self) -> None:
        self.targets = {target.id: target for target in self.of_kind("pinned")}
        self._followers = {}
        self._motion = MotionEstimator()

    def update(self, frame: Frame, cloud: Cloud, room: Room, settings: SceneSettings) -> Pairs:
        """Each target that is in view, with its sighting."""
        motion = self._motion.step(frame)
        is_finding = settings.find or self._followers
        for target in list(self.targets.values()):
            target.wait(motion)
            if target.kind == "found" and (target.unseen_s > MEMORY_S or not is_finding):
                self.remove(target.id)
        pairs, wanted = (
            self._track(frame, cloud, room, settings, motion) if is_finding else ({}, [])
        )
        for target in self.of_kind("pinned"):
            if (shown := target.box.intersection(frame.bounds)).area:
                pairs[target] = contents(frame, shown, cloud)
        for target, seen in pairs.items():
            target.see(seen.appearance, seen.box, motion)
        return {t: seen for t, seen in pairs.items() if t.kind != "found" or seen in wanted}

    def _track(
        self, frame: Frame, cloud: Cloud, room: Room, settings: SceneSettings, motion: Motion
    ) -> tuple[Pairs, list[Sighting]]:
        followed = self.of_kind("followed")
        distances = [target.appearance.distance_m for target in followed if target.appearance]
        findings = find(cloud, room, max([settings.far_m, *distances]))
        wanted = [part for part in findings.objects if _is_wanted(part, findings, settings)]
        # A drawn box may be on anything: out of range, or too large or slight to be found.
        sightings = {
            part: findings.sighting(part) for part in (findings.parts if followed else wanted)
        }
        # A followed object's neighbours are tracked too, so that none is taken for it.
        found = [sightings[part] for part in (findings.objects if followed else wanted)]

        pairs = match(self.of_kind("found"), found, motion.is_cut)
        for target in followed:
            taken = {seen for t, seen in pairs.items() if t.kind != "found"}
            known = {seen: t for t, seen in pairs.items() if t.was_seen_with(target)}
            parts = [seen for seen in sightings.values() if seen not in taken]
            newcomers = [seen for seen in found if seen not in known and seen not in taken]
            neighbours = [seen.box for seen, t in known.items() if t.stayed_apart(seen.box, target)]
            follower = self._followers[target.id]
            if seen := follower.locate(frame, cloud, motion, parts, newcomers, neighbours):
                self._hand_over(target, seen, pairs)
        self._add_newcomers(found, pairs, motion)
        for target, seen in pairs.items():
            target.box = seen.box
        return pairs, [sightings[part] for part in wanted]

    def _add_newcomers(self, found: list[Sighting], pairs: Pairs, motion: Motion) -> None:
        taken = set(pairs.values())
        shrunken = [t.box for t, seen in pairs.items() if seen.box.area < 0.9 * t.box.area]
        for seen in found:
            if seen not in taken:
                target = self.put("found", seen.box)
                pairs[target] = seen
                covers_one = any(is_covered(box, [seen.box]) for box in shrunken)
                is_piece = covers_one or is_covered(seen.box, shrunken)
                if is_piece and not motion.is_cut and motion.changed_share(seen.box) < REPAINTED:
                    target.probation_s = PROBATION_S

    def _hand_over(self, target: Target, seen: Sighting, pairs: Pairs) -> None:
        for owner in [owner for owner in pairs if pairs[owner] is seen]:
            self.remove(owner.id)
            del pairs[owner]
        pairs[target] = seen


def _is_wanted(part: Part, findings: Findings, settings: SceneSettings) -> bool:
    cloud = findings.cloud
    box = cloud.to_frame(part.box)
    inside = box.intersection(settings.region.box(cloud.picture)).area >= box.area / 2
    return settings.find and inside and settings.near_m <= part.distance_m <= settings.far_m
