"""The objects in view from frame to frame: found, followed and located."""

import itertools
from dataclasses import replace

import numpy as np

from core.errors import UserError
from core.frame import Box, Frame, Region
from core.scene.cloud import Cloud, thin
from core.scene.finder import Findings, find
from core.scene.following import Follower, drawn_object, object_around
from core.scene.masks import contents
from core.scene.matching import Pairs, match, unlikeness
from core.scene.measure import measure
from core.scene.motion import Motion
from core.scene.parts import Part
from core.scene.room import Room, survey
from core.scene.settings import FARTHEST_M, SceneSettings
from core.scene.sighting import Sighting, moved
from core.scene.target import Target
from core.scene.track import SceneView, Surface, Track

MEMORY = 90  # frames for which a hidden object keeps its id
COVERED = 0.7  # of a found object, for a drawn box to hide it
UNMISTAKABLE = 0.6  # the unlikeness under which a lost object is known again anywhere


class Scene:
    """Not thread-safe. An id is never given twice."""

    def __init__(self, settings: SceneSettings) -> None:
        self.settings = settings
        self._ids = itertools.count(1)
        self._targets: dict[int, Target] = {}
        self._followers: dict[int, Follower] = {}
        self._motion = Motion()

    def pin(self, box: Box) -> int:
        """Add a box that stays where it is drawn."""
        track_id = next(self._ids)
        self.move(track_id, box)
        return track_id

    def move(self, track_id: int, box: Box) -> None:
        """Pin a track at this box."""
        self._followers.pop(track_id, None)
        target = self._targets.setdefault(track_id, Target(track_id, "pinned", box))
        target.kind, target.box = "pinned", box

    def follow(self, frame: Frame, box: Box, track_id: int | None = None) -> int:
        """Make a box, new or not, stay on the object that it holds in this frame."""
        shown = box.intersection(frame.bounds)
        if not shown.area:
            raise UserError(f"The box {tuple(box)} holds no part of the picture.")
        cloud = thin(frame, frame.bounds)
        part = drawn_object(shown, find(cloud, survey(cloud), FARTHEST_M))
        seen = part or contents(frame, shown, cloud)
        for other in self._of_kind("found"):
            if other.id != track_id and other.box.iou(seen.box) > 0.5:
                self.remove(other.id)
        if track_id is None:
            track_id = next(self._ids)
        self.move(track_id, seen.box)
        self._targets[track_id].kind = "followed"
        self._targets[track_id].see(seen.appearance)
        self._followers[track_id] = Follower(frame, seen, is_part=part is not None)
        self._motion.shift(cloud)
        return track_id

    def release(self, track_id: int) -> None:
        """Hand a followed object back to finding, under the same id."""
        if self._followers.pop(track_id, None):
            self._targets[track_id].kind = "found"

    def remove(self, track_id: int) -> None:
        self._targets.pop(track_id, None)
        self._followers.pop(track_id, None)

    def reset(self) -> None:
        """Forget all but the pinned boxes, as when a recording jumps."""
        self._targets = {target.id: target for target in self._of_kind("pinned")}
        self._followers = {}
        self._motion = Motion()

    def update(self, frame: Frame) -> SceneView:
        cloud = thin(frame, frame.bounds)
        room = survey(cloud)
        for target in list(self._targets.values()):
            target.wait()
            if target.kind == "found" and (target.missed > MEMORY or not self.settings.find):
                self.remove(target.id)
        pairs = self._track(frame, cloud, room) if self.settings.find or self._followers else {}
        for target in self._of_kind("pinned"):
            if (shown := target.box.intersection(frame.bounds)).area:
                pairs[target] = contents(frame, shown, cloud)
        for target, seen in pairs.items():
            target.see(seen.appearance)
        return self._view(frame, room, pairs)

    def _of_kind(self, *kinds: str) -> list[Target]:
        return [target for target in self._targets.values() if target.kind in kinds]

    def _track(self, frame: Frame, cloud: Cloud, room: Room) -> Pairs:
        shift = self._motion.shift(cloud)
        targets, followed = self._of_kind("found", "followed"), self._of_kind("followed")
        for target in targets:
            target.box = moved(target.box, *shift)
        distances = [target.appearance.distance_m for target in followed if target.appearance]
        findings = find(cloud, room, max([self.settings.far_m, *distances]))
        wanted = [part for part in findings.objects if self._wants(part, findings)]
        found = [findings.sighting(part) for part in wanted]
        # A drawn box may be on anything: out of range, or too large or slight to be found.
        others = [
            findings.sighting(part) for part in findings.parts if followed and part not in wanted
        ]

        pairs = match(targets, found + others, shift)
        for target in followed:
            self._keep_up(target, frame, cloud, found, others, pairs)
        for target in [t for t in pairs if t.kind == "found" and pairs[t] in others]:
            del pairs[target]
        taken = set(pairs.values())
        for seen in found:
            if seen not in taken:
                target = Target(next(self._ids), "found", seen.box)
                self._targets[target.id], pairs[target] = target, seen
        for target, seen in pairs.items():
            target.box = seen.box
        return pairs

    def _wants(self, part: Part, findings: Findings) -> bool:
        settings, cloud = self.settings, findings.cloud
        box = cloud.to_frame(part.box)
        inside = box.intersection(settings.region.box(cloud.window)).area >= box.area / 2
        return settings.find and inside and settings.near_m <= part.distance_m <= settings.far_m

    def _keep_up(
        self,
        target: Target,
        frame: Frame,
        cloud: Cloud,
        found: list[Sighting],
        others: list[Sighting],
        pairs: Pairs,
    ) -> None:
        """Where matching has not found a followed object, look for it in other ways."""
        follower = self._followers[target.id]
        if not follower.is_part:
            pairs.pop(target, None)
        elif target not in pairs:
            self._reclaim(target, found + others, pairs)
        if target not in pairs and (seen := follower.search(frame, target.box, cloud)):
            pairs |= match([target], [seen], (0, 0))
        if target in pairs and follower.is_cut and not follower.is_part:
            if whole := object_around(pairs[target], found):
                self._hand_over(target, whole, pairs)
                follower.is_part = True
        if target in pairs:
            follower.learn(frame, pairs[target])

    def _reclaim(self, target: Target, parts: list[Sighting], pairs: Pairs) -> None:
        """Take back a lost object wherever it turns up, unless it was in view all along."""
        owners = {seen: owner for owner, seen in pairs.items()}
        free = [
            seen
            for seen in parts
            if seen not in owners
            or (owners[seen].kind == "found" and owners[seen].age < target.missed)
        ]
        if not free or not target.appearance:
            return
        costs = unlikeness([target.appearance], [seen.appearance for seen in free])[0]
        if costs.min() < UNMISTAKABLE:
            self._hand_over(target, free[costs.argmin()], pairs)

    def _hand_over(self, target: Target, seen: Sighting, pairs: Pairs) -> None:
        for owner in [owner for owner in pairs if pairs[owner] is seen and owner.kind == "found"]:
            self.remove(owner.id)
            del pairs[owner]
        pairs[target] = seen

    def _view(self, frame: Frame, room: Room, pairs: Pairs) -> SceneView:
        drawn = [seen.box for target, seen in pairs.items() if target.kind != "found"]
        tracks = []
        for target in self._targets.values():
            seen = pairs.get(target)
            if seen and not (target.kind == "found" and _is_covered(seen.box, drawn)):
                tracks.append(self._located(target, seen, room))
            elif target.kind == "followed":
                region = Region(_pulled_into(target.box, frame.bounds))
                tracks.append(
                    Track(target.id, region, target.kind, True, target.look, target.swaps)
                )
        surface = None
        if ground := room.ground:
            x, y, z = ground.normal.tolist()
            surface = Surface((x, y, z), ground.distance_m)
        return SceneView(tuple(tracks), surface, "world" if self.settings.transform else "camera")

    def _located(self, target: Target, seen: Sighting, room: Room) -> Track:
        track = Track(target.id, seen.region(), target.kind, False, target.look, target.swaps)
        measured = measure(seen, room)
        if measured is None:
            return track
        centre = measured.centre
        if self.settings.transform:
            centre = np.array(self.settings.transform)[:3] @ (*centre, 1)
        x, y, z = centre.tolist()
        return replace(
            track, position_m=(x, y, z), size_m=measured.size_m, footprint=measured.footprint
        )


def _is_covered(box: Box, drawn: list[Box]) -> bool:
    return any(box.intersection(cover).area >= COVERED * box.area for cover in drawn)


def _pulled_into(box: Box, bounds: Box) -> Box:
    dx = max(-box.left, min(0, bounds.right - box.right))
    dy = max(-box.top, min(0, bounds.bottom - box.bottom))
    return moved(box, dx, dy).intersection(bounds)
