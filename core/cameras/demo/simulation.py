"""A table of objects under a moving depth camera, and the truth about each frame of it."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from core.cameras.demo import choreography, raster, room
from core.cameras.demo.hand import hand
from core.cameras.demo.lanes import channels
from core.cameras.demo.meshes import Body, Points, points_of
from core.cameras.demo.paints import scheme
from core.cameras.demo.renderer import Renderer
from core.cameras.demo.sensor import Sensor
from core.cameras.demo.things import MAKERS, STRANGER, TAUGHT_KINDS
from core.frame import Box, Frame, Intrinsics, Mask, Region

RATE = 30  # frames a second
_FOCAL_PER_ROW = 570 / 480


@dataclass(frozen=True, eq=False)
class TrueObject:
    kind: str
    place: int | None  # an index into the simulation's kinds; None for the object in the hand
    box: Box  # around its visible pixels
    mask: Mask  # of the box's size
    centre_m: tuple[float, ...]  # of the upright box around the whole object, in the camera
    size_m: tuple[float, ...]  # that box's length, width and height

    @property
    def held(self) -> bool:
        return self.place is None

    @property
    def region(self) -> Region:
        return Region(self.box, self.mask)


def mixed_kinds(count: int) -> tuple[str, ...]:
    """This many objects, of the taught kinds in turn."""
    return tuple(itertools.islice(itertools.cycle(TAUGHT_KINDS), count))


class _Thing(NamedTuple):
    kind: str
    place: int | None
    body: Body
    centre: Points
    size: Points


@dataclass(frozen=True)
class Simulation:
    """The same settings and time always give the same frame.

    The seed sets the room, the arrangement and the look of each kind, so an object in the hand is
    the very one that stands on a table of the same seed.
    """

    seed: int = 0
    kinds: tuple[str, ...] = (*TAUGHT_KINDS, STRANGER)  # what stands on the table
    size: tuple[int, int] = (640, 480)
    held: str | None = None  # a kind that a hand holds up and turns
    empty_hand: bool = False
    moving: bool = True  # the camera

    @property
    def intrinsics(self) -> Intrinsics:
        width, height = self.size
        focal = _FOCAL_PER_ROW * height
        return Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2)

    def camera_to_table(self, time_s: float) -> Points:
        """The 4x4 transform to coordinates whose origin is on the table top, with z up."""
        return choreography.viewpoint(time_s if self.moving else 0.0, self._scale)

    def frame(self, time_s: float) -> Frame:
        return self._develop(self._draw(time_s, self._cast(time_s)), time_s)

    def render(self, time_s: float) -> tuple[Frame, list[TrueObject]]:
        """The frame, and the objects that can be seen in it."""
        cast = self._cast(time_s)
        canvas = self._draw(time_s, cast)
        truths = [
            _truth(self._things[number], canvas.owner == number, to_camera)
            for number, to_camera in cast.items()
            if number < len(self._things)
        ]
        return self._develop(canvas, time_s), [truth for truth in truths if truth]

    def _cast(self, time_s: float) -> dict[int, Points]:
        """The bodies that are there at this time, by number, each with its pose in the camera."""
        camera = self.camera_to_table(time_s)
        poses = dict(enumerate(self._places))
        if self.held or self.empty_hand:
            height = self._things[-1].size[2] if self.held else 0.0
            palm = poses[len(self._things)] = choreography.hand_pose(time_s, camera, height)
            if self.held:
                poses[len(self._things) - 1] = palm @ choreography.turn_in_hand(time_s)
        to_camera = np.linalg.inv(camera)
        return {number: to_camera @ pose for number, pose in poses.items()}

    def _draw(self, time_s: float, cast: dict[int, Points]) -> raster.Canvas:
        return self._renderer.draw(self._table, self._wall, self.camera_to_table(time_s), cast)

    def _develop(self, canvas: raster.Canvas, time_s: float) -> Frame:
        rgb = cv2.cvtColor(channels(canvas.color), cv2.COLOR_RGBA2RGB)
        index = round(time_s * RATE)
        depth = self._sensor.measure(canvas, self._random("frame", index))
        return Frame(rgb, depth, self.intrinsics, time_s, index)

    def _random(self, purpose: str, number: int = 0) -> Generator:
        return np.random.default_rng([self.seed, number, *purpose.encode()])

    def _make(self, kind: str, place: int | None) -> _Thing:
        twins_before = self.kinds[: place or 0].count(kind)
        number = list(MAKERS).index(kind) + len(MAKERS) * twins_before
        body = MAKERS[kind](self._random("shape", number), scheme(self._random("colors"), number))
        points = points_of(body)
        low, high = points.min(axis=0), points.max(axis=0)
        return _Thing(kind, place, body, (low + high) / 2, high - low)

    @property
    def _scale(self) -> float:
        return choreography.room_scale(len(self.kinds))

    @cached_property
    def _things(self) -> list[_Thing]:
        """Those on the table, and the one held. The hand's number is next."""
        things = [self._make(kind, place) for place, kind in enumerate(self.kinds)]
        if self.held:
            things.append(self._make(self.held, None))
        return things

    @cached_property
    def _places(self) -> list[Points]:
        heights = [thing.size[2] for thing in self._things[: len(self.kinds)]]
        return choreography.arrange(heights, self._random("places"))

    @cached_property
    def _table(self) -> room.Panel:
        bodies = [
            tuple(part.moved(pose) for part in thing.body)
            for thing, pose in zip(self._things, self._places, strict=False)
        ]
        return room.shadowed(room.table(self._random("table"), self.seed, self._scale), bodies)

    @cached_property
    def _wall(self) -> room.Panel:
        return room.wall(self._random("wall"), self.seed, self._scale)

    @cached_property
    def _renderer(self) -> Renderer:
        bodies = [thing.body for thing in self._things]
        if self.held or self.empty_hand:
            bodies.append(hand(bodies[-1] if self.held else ()))
        return Renderer(bodies, self.size, self.intrinsics)

    @cached_property
    def _sensor(self) -> Sensor:
        return Sensor(self._random("sensor"), self.size, self.intrinsics)


def _truth(thing: _Thing, pixels: Mask, to_camera: Points) -> TrueObject | None:
    left, top, width, height = cv2.boundingRect(pixels.view(np.uint8))
    if not width:
        return None
    box = Box(left, top, left + width, top + height)
    centre = to_camera[:3] @ np.append(thing.centre, 1)
    size = (*sorted(thing.size[:2].tolist(), reverse=True), float(thing.size[2]))
    mask = pixels[box.slices].copy()
    return TrueObject(thing.kind, thing.place, box, mask, tuple(centre.tolist()), size)
