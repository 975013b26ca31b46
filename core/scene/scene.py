"""The objects in view from frame to frame: found, followed and located."""

import itertools

import numpy as np

from core.frame import Box, Frame, Region
from core.scene.finder import Findings, find
from core.scene.masks import object_in_box
from core.scene.matching import match
from core.scene.measure import measure
from core.scene.motion import Motion
from core.scene.room import Room
from core.scene.settings import SceneSettings
from core.scene.sighting import Sighting, moved, whole_box
from core.scene.target import Target
from core.scene.track import SceneView, Surface, Track

MEMORY = 60


class Scene:
    def __init__(self, settings: SceneSettings) -> None:
        self.settings = settings
        self._ids = itertools.count(1)
        self._targets: dict[int, Target] = {}
        self._motion = Motion()

    def pin(self, box: Box) -> int:
        target = Target(next(self._ids), "pinned", box)
        self._targets[target.id] = target
        return target.id

    def move(self, track_id: int, box: Box) -> None:
        self._targets[track_id] = Target(track_id, "pinned", box)

    def follow(self, frame: Frame, box: Box, track_id: int | None = None) -> int:
        target = Target(track_id or next(self._ids), "followed", box)
        findings = find(frame)
        target.see(
            object_in_box(frame, box) or whole_box(findings.cloud, findings.cloud.to_grid(box))
        )
        self._targets[target.id] = target
        return target.id

    def release(self, track_id: int) -> None:
        self._targets[track_id].kind = "found"

    def remove(self, track_id: int) -> None:
        self._targets.pop(track_id, None)

    def reset(self) -> None:
        self._targets = {k: t for k, t in self._targets.items() if t.kind == "pinned"}
        self._motion = Motion()

    def update(self, frame: Frame) -> SceneView:
        findings = find(frame)
        shift = self._motion.shift(findings.cloud)
        moving = [t for t in self._targets.values() if t.kind != "pinned"]
        for target in moving:
            target.box = moved(target.box, *shift)
            target.missed += 1
        sightings = [findings.sighting(part) for part in findings.objects]
        pairs = match(moving, sightings, shift)
        for sighting in sightings:
            if sighting not in pairs.values():
                target = Target(next(self._ids), "found", sighting.box)
                self._targets[target.id] = target
                pairs[target] = sighting
        for target, sighting in pairs.items():
            target.see(sighting)
        tracks = []
        for target in list(self._targets.values()):
            box = target.box.intersection(frame.bounds)
            if target.kind == "pinned" and box.area:
                cloud = findings.cloud
                target.see(object_in_box(frame, box) or whole_box(cloud, cloud.to_grid(box)))
            if target.kind == "found" and target.missed > MEMORY:
                del self._targets[target.id]
            if box.area and (target.kind != "found" or (self.settings.find and not target.missed)):
                tracks.append(self._track(target, box, findings.room))
        ground = findings.room.ground
        surface = ground and Surface(tuple(ground.normal.tolist()), ground.distance_m)
        return SceneView(tuple(tracks), surface, "world" if self.settings.transform else "camera")

    def _track(self, target: Target, box: Box, room: Room) -> Track:
        if target.missed or not target.last:
            return Track(target.id, Region(box), target.kind, True, target.look, target.swaps)
        region = target.last.region(box)
        measured = measure(target.last, room)
        if not measured:
            return Track(target.id, region, target.kind, False, target.look, target.swaps)
        centre = measured.centre
        if self.settings.transform:
            centre = (np.array(self.settings.transform) @ (*centre, 1))[:3]
        x, y, z = centre.tolist()
        return Track(
            target.id,
            region,
            target.kind,
            False,
            target.look,
            target.swaps,
            (x, y, z),
            measured.size_m,
            measured.footprint,
        )
