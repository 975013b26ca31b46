"""The objects in view from frame to frame: found, followed and located."""

from dataclasses import replace

import numpy as np

from core.finding.finder import Finder
from core.finding.room import Room, find_room
from core.frame import Box, Frame, Region
from core.locating.measure import measure
from core.pipeline.result import Coordinates, SceneView, Surface, Track
from core.project.scene_settings import FARTHEST_M, SceneSettings
from core.regions.sighting import Sighting, is_covered
from core.system.errors import UserError
from core.tracking.target import Target
from core.tracking.tracker import Tracker

RETREAT = 1.2  # of its distance: a followed object may go out of range


class Scene:
    """Not thread-safe. An id is never given twice."""

    def __init__(self, settings: SceneSettings, finder: Finder) -> None:
        self.settings, self._find = settings, finder
        self._tracker = Tracker()

    @property
    def coordinates(self) -> Coordinates:
        return "world" if self.settings.transform else "camera"

    def pin(self, box: Box, track_id: int | None = None) -> int:
        """Make a box, new or not, stay here."""
        return self._tracker.put("pinned", box, track_id).id

    def follow(self, frame: Frame, box: Box, track_id: int | None = None) -> int:
        """Make a box, new or not, stay on the object that it holds in this frame."""
        shown = box.intersection(frame.bounds)
        if not shown.area:
            raise UserError(f"The box {tuple(box)} holds no part of the picture.")
        findings = self._find(frame, find_room(frame), FARTHEST_M)
        return self._tracker.follow(frame, findings, shown, track_id).id

    def release(self, track_id: int) -> None:
        """Hand a followed object back to finding, under the same id."""
        target = self._tracker.targets.get(track_id)
        if target and target.kind == "followed":
            self._tracker.put("found", target.box, track_id)

    def remove(self, track_id: int) -> None:
        self._tracker.remove(track_id)

    def interrupt(self) -> None:
        """Anything may be in view after a stall or a jump. Only drawn boxes keep their ids."""
        self._tracker.interrupt()

    def update(self, frame: Frame) -> SceneView:
        room, followed = find_room(frame), self._tracker.of_kind("followed")
        distances = [RETREAT * each.appearance.distance_m for each in followed if each.appearance]
        findings = self._find(frame, room, max([self.settings.far_m, *distances]))
        pairs = self._tracker.update(frame, findings, self.settings.find)

        drawn = [seen.box for target, seen in pairs.items() if target.kind != "found"]
        tracks = []
        for target in self._tracker.targets.values():
            seen = None if target.is_on_probation else pairs.get(target)
            if seen and (target.kind != "found" or self._is_wanted(seen, frame, drawn)):
                tracks.append(self._located(target, seen, room))
            elif target.kind == "followed":
                last = Region(_pulled_into(target.box, frame.bounds))
                tracks.append(_track(target, last, lost=True))
        surface = Surface(ground.normal, ground.distance_m) if (ground := room.ground) else None
        return SceneView(tuple(tracks), surface, self.coordinates)

    def _is_wanted(self, seen: Sighting, frame: Frame, drawn: list[Box]) -> bool:
        settings, box = self.settings, seen.box
        inside = box.intersection(settings.region.box(frame.bounds)).area >= box.area / 2
        in_range = settings.near_m <= seen.appearance.distance_m <= settings.far_m
        return settings.find and inside and in_range and not is_covered(box, drawn)

    def _located(self, target: Target, seen: Sighting, room: Room) -> Track:
        track, measured = _track(target, seen.region()), measure(seen, room)
        if measured is None:
            return track
        centre = measured.centre
        if self.settings.transform:
            centre = np.array(self.settings.transform)[:3] @ (*centre, 1)
        x, y, z = centre.tolist()
        return replace(
            track, position_m=(x, y, z), size_m=measured.size_m, footprint=measured.footprint
        )


def _track(target: Target, region: Region, lost: bool = False) -> Track:
    return Track(target.id, region, target.kind, lost, target.age_s, target.changes, target.breaks)


def _pulled_into(box: Box, bounds: Box) -> Box:
    dx = max(-box.left, min(0, bounds.right - box.right))
    dy = max(-box.top, min(0, bounds.bottom - box.bottom))
    return box.moved(dx, dy).intersection(bounds)
