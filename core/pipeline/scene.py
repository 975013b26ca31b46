"""The objects in view from frame to frame: found, followed and located."""

from dataclasses import replace

import numpy as np

from core.finding.drawn import DrawnMasks, Outlined
from core.finding.finder import Finder
from core.finding.geometric import GeometricFindings, by_depth
from core.finding.looker import Looker
from core.finding.masks import mask_in_box
from core.finding.outlining import at_click, in_boxes, refined
from core.finding.prompts import middle
from core.finding.room import Room, find_room
from core.finding.segmenter import Click
from core.frame import Box, Doubles, Frame, Region
from core.locating.locator import Locator
from core.pipeline.result import SceneView, Surface, Track, WhyEmpty
from core.project.scene_settings import FARTHEST_M, SceneSettings
from core.regions.findings import Findings
from core.regions.motion import Keyframe, Motion, MotionEstimator
from core.regions.sighting import Sighting, is_covered
from core.system.errors import UserError
from core.tracking.following import drawn_object
from core.tracking.matching import Pairs
from core.tracking.target import Target
from core.tracking.tracker import Tracker

HARDLY_ANY = 0.05  # of a picture
SAME_OBJECT, SAME_OUTLINE = 0.5, 0.9  # overlaps of two boxes
LOOSEST = 0.4  # of a drawn box: a mask that takes less is of a detail
RETREAT = 1.2  # of its distance: a followed object may go out of range


class Scene:
    """Not thread-safe. An id is never given twice."""

    def __init__(self, settings: SceneSettings, finder: Finder, looker: Looker) -> None:
        self.settings, self._find, self._looker = settings, finder, looker
        self._tracker, self._locator, self._drawn = Tracker(), Locator(), DrawnMasks(looker)
        self._motion = MotionEstimator()
        self._last: Frame | None = None
        self._findings: Findings | None = None  # in that frame

    @property
    def to_world(self) -> Doubles | None:
        """The camera's pose: the last frame's own, or else the settings'."""
        if self._last and self._last.to_world is not None:
            return self._last.to_world
        return np.array(self.settings.transform) if self.settings.transform else None

    def pin(self, box: Box, track_id: int | None = None) -> int:
        """Make a box, new or not, stay here."""
        track_id = self._tracker.put("pinned", box, track_id).id
        self._drawn.outlined.pop(track_id, None)
        return track_id

    def outline(self, frame: Frame, click: Click, track: Track | None = None) -> int | None:
        """Pin a box around what is clicked, or add the click to a track's outline.

        None if there is nothing to outline.
        """
        if not self._can_see(frame):
            return None
        look, clicks = self._looker.at(frame), [click]
        if track:
            own = self._drawn.outlined.get(track.id)
            earlier = own.clicks if own and own.region.box == track.region.box else ()
            clicks[:0] = earlier or [Click(*middle(track.region))]
            region = refined(look, track.region, clicks)
        else:
            others = [each.box for each in self._tracker.targets.values() if not each.unseen_s]
            quick = GeometricFindings(frame, find_room(frame), FARTHEST_M)
            region = at_click(look, quick, click, others)
        if region is None:
            return None
        track_id = self.pin(region.box, track.id if track else None)
        self._drawn.outlined[track_id] = Outlined.of(frame, region, clicks)
        return track_id

    def follow(self, frame: Frame, box: Box, track_id: int | None = None) -> int:
        """Make a box, new or not, stay on the object that it holds in this frame."""
        shown = box.intersection(frame.bounds)
        if not shown.area:
            raise UserError(f"The box {tuple(box)} holds no part of the picture.")
        if frame is not self._last:
            self.update(frame)
        return self._tracker.follow(frame, *self._held_by(frame, shown, track_id), track_id).id

    def region_in(self, frame: Frame, box: Box) -> Region:
        """A box that lies in the frame, with the mask that it would get if it were drawn."""
        region = in_boxes(self._looker.at(frame), [box])[0] if self._can_see(frame) else Region(box)
        return Region(box, mask_in_box(frame, box)) if region.mask is None else region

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
        self._motion = MotionEstimator()

    def update(self, frame: Frame) -> SceneView:
        self._last, room, followed = frame, find_room(frame), self._tracker.of_kind("followed")
        distances = [RETREAT * each.appearance.distance_m for each in followed if each.appearance]
        settings, motion = self.settings, self._motion.step(frame)
        find = self._find if settings.find and settings.look_closely else by_depth
        self._findings = findings = find(frame, room, max([settings.far_m, *distances]), motion)
        pairs = self._tracker.update(frame, findings, motion, settings.find)
        if settings.look_closely:
            pairs |= self._outlined(frame, pairs, motion)
        self._locator.keep_only(self._tracker.targets)

        drawn = [seen.box for target, seen in pairs.items() if target.kind != "found"]
        tracks = []
        for target in self._tracker.targets.values():
            seen = None if target.is_on_probation else pairs.get(target)
            if seen and (target.kind != "found" or self._is_wanted(seen, frame, drawn)):
                is_drawn = settings.find and target.kind != "found"
                overlooked = is_drawn and not _is_found(seen, findings)
                tracks.append(replace(self._located(target, seen, room), overlooked=overlooked))
            elif target.kind == "followed":
                last = Region(_pulled_into(target.box, frame.bounds))
                tracks.append(_track(target, last, lost=True))
        surface = Surface(ground.normal, ground.distance_m) if (ground := room.ground) else None
        is_empty = self.settings.find and not tracks
        why_empty = self._why_empty(room, findings) if is_empty else None
        return SceneView(tuple(tracks), surface, self.to_world, why_empty)

    def _can_see(self, frame: Frame) -> bool:
        return self.settings.look_closely and self._looker.can_see(Keyframe(frame))

    def _held_by(self, frame: Frame, box: Box, track_id: int | None) -> tuple[Sighting, bool]:
        """What a box is around, and whether the finder singles that out."""
        quick = GeometricFindings(frame, find_room(frame), FARTHEST_M)
        known = self._findings.parts if self._findings else ()
        own = None if track_id is None else self._drawn.outlined.get(track_id)
        if own and own.clicks and own.region.box == box:
            is_part = any(each.box.iou(box) > SAME_OUTLINE for each in known)
            return Sighting.of(quick.room.cloud, own.region), is_part
        if part := next((each for each in known if each.box == box), None):
            return part, True
        drawn = in_boxes(self._looker.at(frame), [box])[0].tight() if self._can_see(frame) else None
        drawn = drawn if drawn and drawn.box.area > LOOSEST * box.area else Region(box)
        part = drawn_object(drawn, known) or drawn_object(drawn, quick.parts)
        return part or quick.within(drawn.box), part is not None

    def _outlined(self, frame: Frame, pairs: Pairs, motion: Motion) -> Pairs:
        """Drawn boxes with learned masks, where the finder has given them none."""
        self._drawn.keep_only(self._tracker.targets)
        drawn = {
            target.id: seen
            for target, seen in pairs.items()
            if target.kind != "found" and (self._drawn.is_clicked(target.id) or not seen.exact)
        }
        boxes = {key: seen.box.intersection(frame.bounds) for key, seen in drawn.items()}
        outlined: Pairs = {}
        for key, outline in self._drawn.update(frame, boxes, motion).items():
            target = self._tracker.targets[key]
            target.take_outline(outline)
            if outline.region.mask is not None:
                outlined[target] = Sighting.of(drawn[key].cloud, outline.region.fitted(boxes[key]))
        return outlined

    def _is_wanted(self, seen: Sighting, frame: Frame, drawn: list[Box]) -> bool:
        is_free = self.settings.find and not is_covered(seen.box, drawn)
        return is_free and self._is_in_region(seen, frame) and self._is_in_range(seen)

    def _is_in_region(self, seen: Sighting, frame: Frame) -> bool:
        region = self.settings.region.box(frame.bounds)
        return seen.box.intersection(region).area >= seen.box.area / 2

    def _is_in_range(self, seen: Sighting) -> bool:
        return self.settings.near_m <= seen.appearance.distance_m <= self.settings.far_m

    def _why_empty(self, room: Room, findings: Findings) -> WhyEmpty:
        z, settings = room.cloud.z, self.settings
        readings = np.count_nonzero(z)
        if readings < HARDLY_ANY * z.size:
            return "no_depth"
        if any(self._is_in_range(each) for each in findings.objects):
            return "out_of_region"
        in_range = np.count_nonzero((z > settings.near_m) & (z <= settings.far_m))
        return "out_of_range" if findings.objects or in_range < HARDLY_ANY * readings else "nothing"

    def _located(self, target: Target, seen: Sighting, room: Room) -> Track:
        location = self._locator.locate(target.id, seen, room, self.to_world)
        return replace(_track(target, seen.region()), **(vars(location) if location else {}))


def _track(target: Target, region: Region, lost: bool = False) -> Track:
    return Track(target.id, region, target.kind, lost, target.age_s, target.changes, target.breaks)


def _is_found(drawn: Sighting, findings: Findings) -> bool:
    box = (drawn.region().tight() or drawn).box
    return any(each.box.iou(box) > SAME_OBJECT for each in findings.objects)


def _pulled_into(box: Box, bounds: Box) -> Box:
    dx = max(-box.left, min(0, bounds.right - box.right))
    dy = max(-box.top, min(0, bounds.bottom - box.bottom))
    return box.moved(dx, dy).intersection(bounds)
