"""Giving each object that is found or followed the same id in every frame."""

import itertools

from core.frame import Box, Frame
from core.scene.appearance import Appearance
from core.scene.cloud import Cloud, thin
from core.scene.finder import Findings, find
from core.scene.following import Follower, drawn_object, object_around
from core.scene.masks import contents
from core.scene.matching import Pairs, match
from core.scene.motion import Motion
from core.scene.parts import Part
from core.scene.room import Room, survey
from core.scene.settings import FARTHEST_M, SceneSettings
from core.scene.sighting import Sighting, is_covered, moved
from core.scene.target import Target
from core.scene.track import TrackKind

MEMORY = 90  # frames for which a hidden object keeps its id
PROBATION = 4  # frames, for what may be only a piece that noise has cut off another object
UNMISTAKABLE = 1.6  # the change of appearance under which a lost object is known again anywhere


class Tracker:
    def __init__(self) -> None:
        self.targets: dict[int, Target] = {}
        self._ids = itertools.count(1)
        self._followers: dict[int, Follower] = {}
        self._motion = Motion()

    def of_kind(self, *kinds: TrackKind) -> list[Target]:
        return [target for target in self.targets.values() if target.kind in kinds]

    def put(self, kind: TrackKind, box: Box, track_id: int | None = None) -> Target:
        """Add a target, or change the kind and box of one."""
        if track_id is None:
            track_id = next(self._ids)
        self._followers.pop(track_id, None)
        target = self.targets.setdefault(track_id, Target(track_id, kind, box))
        target.kind, target.box, target.probation = kind, box, 0
        return target

    def follow(self, frame: Frame, box: Box, track_id: int | None) -> Target:
        cloud = thin(frame, frame.bounds)
        part = drawn_object(box, find(cloud, survey(cloud), FARTHEST_M))
        seen = part or contents(frame, box, cloud)
        for other in self.of_kind("found"):
            if other.id != track_id and other.box.iou(seen.box) > 0.5:
                self.remove(other.id)
        target = self.put("followed", seen.box, track_id)
        target.see(seen.appearance)
        self._followers[target.id] = Follower(frame, seen, is_part=part is not None)
        self._motion.shift(cloud)
        return target

    def remove(self, track_id: int) -> None:
        self.targets.pop(track_id, None)
        self._followers.pop(track_id, None)

    def reset(self) -> None:
        self.targets = {target.id: target for target in self.of_kind("pinned")}
        self._followers = {}
        self._motion = Motion()

    def update(self, frame: Frame, cloud: Cloud, room: Room, settings: SceneSettings) -> Pairs:
        """Each target that is in view, with its sighting."""
        for target in list(self.targets.values()):
            target.wait()
            if target.kind == "found" and (target.missed > MEMORY or not settings.find):
                self.remove(target.id)
        pairs = (
            self._track(frame, cloud, room, settings) if settings.find or self._followers else {}
        )
        for target in self.of_kind("pinned"):
            if (shown := target.box.intersection(frame.bounds)).area:
                pairs[target] = contents(frame, shown, cloud)
        for target, seen in pairs.items():
            target.see(seen.appearance)
        return pairs

    def _track(self, frame: Frame, cloud: Cloud, room: Room, settings: SceneSettings) -> Pairs:
        shift = self._motion.shift(cloud)
        targets, followed = self.of_kind("found", "followed"), self.of_kind("followed")
        for target in targets:
            target.box = moved(target.box, *shift)
        distances = [target.appearance.distance_m for target in followed if target.appearance]
        findings = find(cloud, room, max([settings.far_m, *distances]))
        wanted = [part for part in findings.objects if _is_wanted(part, findings, settings)]
        # A drawn box may be on anything: out of range, or too large or slight to be found.
        sightings = {
            part: findings.sighting(part) for part in (findings.parts if followed else wanted)
        }
        found = [sightings[part] for part in wanted]

        pairs = match(targets, list(sightings.values()), shift)
        for target in followed:
            self._keep_up(
                target, frame, cloud, [sightings[part] for part in findings.objects], pairs
            )
        pairs = {t: seen for t, seen in pairs.items() if t.kind != "found" or seen in found}
        self._add_newcomers(found, pairs)
        for target, seen in pairs.items():
            target.box = seen.box
        return pairs

    def _add_newcomers(self, found: list[Sighting], pairs: Pairs) -> None:
        taken = set(pairs.values())
        shrunken = [t.box for t, seen in pairs.items() if seen.box.area < 0.9 * t.box.area]
        for seen in found:
            if seen not in taken:
                target = self.put("found", seen.box)
                covers_one = any(is_covered(box, [seen.box]) for box in shrunken)
                target.probation = PROBATION if covers_one or is_covered(seen.box, shrunken) else 0
                pairs[target] = seen

    def _keep_up(
        self, target: Target, frame: Frame, cloud: Cloud, objects: list[Sighting], pairs: Pairs
    ) -> None:
        """Where matching cannot place a followed object, look for it in other ways."""
        follower = self._followers[target.id]
        if not follower.is_part:
            pairs.pop(target, None)
        elif target not in pairs:
            self._reclaim(target, follower.whole, objects, pairs)
        if target not in pairs and (seen := follower.search(frame, target.box, cloud)):
            pairs |= match([target], [seen], (0, 0))
        entering = follower.is_cut and not follower.is_part
        if entering and target in pairs and (whole := object_around(pairs[target].box, objects)):
            self._hand_over(target, whole, pairs)
            follower.is_part = True
        if target in pairs:
            follower.learn(frame, pairs[target])

    def _reclaim(
        self, target: Target, whole: Appearance, objects: list[Sighting], pairs: Pairs
    ) -> None:
        """Take back a lost object wherever it turns up, but never one that was in view with it."""
        known = {seen for t, seen in pairs.items() if t.kind != "found" or t.age >= target.missed}
        changes = {seen: whole.change(seen.appearance) for seen in objects if seen not in known}
        best = min(changes, key=changes.__getitem__, default=None)
        if best and changes[best] < UNMISTAKABLE:
            self._hand_over(target, best, pairs)

    def _hand_over(self, target: Target, seen: Sighting, pairs: Pairs) -> None:
        for owner in [owner for owner in pairs if pairs[owner] is seen and owner.kind == "found"]:
            self.remove(owner.id)
            del pairs[owner]
        pairs[target] = seen


def _is_wanted(part: Part, findings: Findings, settings: SceneSettings) -> bool:
    cloud = findings.cloud
    box = cloud.to_frame(part.box)
    inside = box.intersection(settings.region.box(cloud.picture)).area >= box.area / 2
    return settings.find and inside and settings.near_m <= part.distance_m <= settings.far_m
