"""The objects in view from frame to frame: found, followed and located."""

from dataclasses import replace

import numpy as np

from core.finding.room import Room, survey
from core.frame import Box, Frame, Region
from core.locating.measure import measure
from core.pipeline.result import SceneView, Surface, Track
from core.project.scene_settings import SceneSettings
from core.regions.cloud import thin
from core.regions.sighting import Sighting, is_covered
from core.system.errors import UserError
from core.tracking.matching import Pairs
from core.tracking.target import Target
from core.tracking.tracker import Tracker


class Scene:
    """Not thread-safe. An id is never given twice."""

    def __init__(self, settings: SceneSettings) -> None:
        self.settings = settings
        self._tracker = Tracker()

    def pin(self, box: Box) -> int:
        """Add a box that stays where it is drawn."""
        return self._tracker.put("pinned", box).id

    def move(self, track_id: int, box: Box) -> None:
        """Pin a track at this box."""
        self._tracker.put("pinned", box, track_id)

    def follow(self, frame: Frame, box: Box, track_id: int | None = None) -> int:
        """Make a box, new or not, stay on the object that it holds in this frame."""
        shown = box.intersection(frame.bounds)
        if not shown.area:
            raise UserError(f"The box {tuple(box)} holds no part of the picture.")
        return self._tracker.follow(frame, shown, track_id).id

    def release(self, track_id: int) -> None:
        """Hand a followed object back to finding, under the same id."""
        target = self._tracker.targets.get(track_id)
        if target and target.kind == "followed":
            self._tracker.put("found", target.box, track_id)

    def remove(self, track_id: int) -> None:
        self._tracker.remove(track_id)

    def reset(self) -> None:
        """Forget all but the pinned boxes, as when a recording jumps."""
        self._tracker.reset()

    def update(self, frame: Frame) -> SceneView:
        cloud = thin(frame, frame.bounds)
        room = survey(cloud)
        return self._view(frame, room, self._tracker.update(frame, cloud, room, self.settings))

    def _view(self, frame: Frame, room: Room, pairs: Pairs) -> SceneView:
        drawn = [seen.box for target, seen in pairs.items() if target.kind != "found"]
        tracks = []
        for target in self._tracker.targets.values():
            seen = None if target.is_on_probation else pairs.get(target)
            if seen and not (target.kind == "found" and is_covered(seen.box, drawn)):
                tracks.append(self._located(target, seen, room))
            elif target.kind == "followed":
                region = Region(_pulled_into(target.box, frame.bounds))
                tracks.append(
                    Track(
                        target.id,
                        region,
                        target.kind,
                        True,
                        target.age_s,
                        target.look,
                        target.swaps,
                    )
                )
        surface = None
        if ground := room.ground:
            x, y, z = ground.normal.tolist()
            surface = Surface((x, y, z), ground.distance_m)
        return SceneView(tuple(tracks), surface, "world" if self.settings.transform else "camera")

    def _located(self, target: Target, seen: Sighting, room: Room) -> Track:
        track = Track(
            target.id, seen.region(), target.kind, False, target.age_s, target.look, target.swaps
        )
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


def _pulled_into(box: Box, bounds: Box) -> Box:
    dx = max(-box.left, min(0, bounds.right - box.right))
    dy = max(-box.top, min(0, bounds.bottom - box.bottom))
    return box.moved(dx, dy).intersection(bounds)
