"""Finding the objects in a frame from its depth, with no training."""

from functools import cached_property

import numpy as np

from core.finding import patches as p
from core.finding.cutting import MOST_PATCHES, Cut, cut
from core.finding.grouping import FEWEST_PIXELS, is_slight, join_faces, join_pieces
from core.finding.hands import REACH_M, take_out_arms
from core.finding.holes import with_holes
from core.finding.masks import object_in_box
from core.finding.parts import Part, parts_of
from core.finding.planes import CELL
from core.finding.room import HIGHEST_STACK_M, LONGEST_CUT_FACE_M, LONGEST_FACE_M, Room
from core.frame import Box, Frame, Mask, Region
from core.regions.motion import Motion
from core.regions.sighting import Sighting

SHORTEST_M = 0.03
RESTING_M = 0.035  # the underside of a ball or a bowl is hidden from above
THINNEST_M = 0.012
LEG_M = 0.027  # anything slimmer under a surface holds it up
GLIMPSE_M = 0.02
UNSEEN_FOOT_M = 0.08
EDGE_M = 0.1  # how far a table's edge and apron go down
LITTLE, MUCH = 0.1, 0.4  # of an outline


class GeometricFindings:
    def __init__(self, frame: Frame, room: Room, far_m: float) -> None:
        self.frame, self.room, self._cloud, self.far_m = frame, room, room.cloud, far_m
        self._sightings: dict[Part, Sighting] = {}

    @cached_property
    def objects(self) -> list[Sighting]:
        objects: list[Part] = []
        for part in sorted(self._parts, key=lambda part: part.bottom):
            longest = LONGEST_CUT_FACE_M if part.share(p.CUT) else LONGEST_FACE_M
            if SHORTEST_M < part.longest_m < longest and _is_object(part, objects, self.room):
                objects.append(part)
        return [self._sighting(part) for part in objects if part.distance_m <= self.far_m]

    @cached_property
    def parts(self) -> list[Sighting]:
        return list(map(self._sighting, self._parts))

    @cached_property
    def limbs(self) -> Mask:
        """Arms and hands, on the cloud's grid."""
        return np.isin(self._pieces.labels, [k for limb in self._split[1] for k in limb.labels])

    def within(self, box: Box) -> Sighting:
        return object_in_box(self.frame, box) or Sighting.of(self._cloud, Region(box))

    @cached_property
    def _pieces(self) -> Cut:
        room = self.room
        return cut(room.cloud, room.loose, room.noise, self.far_m + LONGEST_FACE_M / 2)

    @cached_property
    def _split(self) -> tuple[list[Part], list[Part]]:
        """All that stands out from the room: limbs second."""
        patches = p.tabulate(self._cloud, self._pieces, self.room.noise, self.room.axes)
        return take_out_arms(join_faces(parts_of(patches, self._cloud.focal)))

    @cached_property
    def _parts(self) -> list[Part]:
        return [part for part in join_pieces(self._split[0]) if part.pixels >= FEWEST_PIXELS]

    def _sighting(self, part: Part) -> Sighting:
        if part not in self._sightings:
            chosen, cloud = np.zeros(MOST_PATCHES + 1, np.bool_), self._cloud
            chosen[part.labels] = True
            mask = chosen.take(self._pieces.labels[part.box.slices])
            cells, mask = with_holes(cloud, part.box, mask)
            self._sightings[part] = Sighting(cloud, cells, mask, cloud.to_frame(cells))
        return self._sightings[part]


def by_depth(frame: Frame, room: Room, far_m: float, _: Motion) -> GeometricFindings:
    return GeometricFindings(frame, room, far_m)


def _is_object(part: Part, lower: list[Part], room: Room) -> bool:
    """It rests on a surface or on a lower object, or is held in the air."""
    if _is_glimpse(part) or _is_relief(part, room) or (is_slight(part) and not part.stands):
        return False
    rises = _rises(part, room)
    if part.breadth_m < LEG_M and rises and rises[0] < -EDGE_M:
        return False
    rise = next((rise for rise in rises if rise > -EDGE_M), None)
    if rise is None:
        return _stands_out_nearby(part)
    level = float(room.up @ part.centre) - rise
    height, clearance = part.top - level, part.bottom - level
    if height < THINNEST_M + 2 * room.waviness * part.distance_m**2:
        return False
    return _rests(part, height) if clearance < RESTING_M else _is_raised(part, clearance, lower)


def _rests(part: Part, height_m: float) -> bool:
    """On the surface below it. Something slight must lie flat on it, as a pen does."""
    lying = height_m < RESTING_M and part.share(p.ON_ROOM) > MUCH
    return part.share(p.BEHIND_ROOM) < LITTLE and (lying or not is_slight(part))


def _is_raised(part: Part, clearance_m: float, lower: list[Part]) -> bool:
    """Stacked or held, or with a foot that is hidden, out of the picture or too shiny to read."""
    if is_slight(part) or part.share(p.ON_ROOM) + part.share(p.BEHIND_ROOM) > 1.5 * LITTLE:
        return False
    if part.share(p.CUT) or any(other in part.borders for other in lower):
        return True
    held = part.distance_m < REACH_M and part.breadth_m > GLIMPSE_M
    return _is_clear(part) and (held or clearance_m < UNSEEN_FOOT_M)


def _stands_out_nearby(part: Part) -> bool:
    """Held up, or on a surface that does not look level because the camera is mounted sideways."""
    sunk = part.share(p.BEHIND_ROOM)
    loose = sunk < LITTLE and part.share(p.ON_ROOM) + sunk < 0.5
    return part.distance_m < REACH_M and loose and not is_slight(part) and _is_clear(part)


def _is_glimpse(part: Part) -> bool:
    """A corner of something that is hidden or out of the picture cannot be named or measured."""
    hidden = sum(border.behind + border.concave for border in part.borders.values()) / 2
    return part.share(p.CUT) > 0.45 or (part.breadth_m < GLIMPSE_M and hidden > part.outline / 3)


def _is_relief(part: Part, room: Room) -> bool:
    """A bump in a wall, or in the sensor's view of it."""
    if part.share(p.ON_ROOM) < 0.5:
        return False
    noise_m = room.waviness * part.distance_m**2
    walls = (sheet for sheet in room.sheets if not sheet.supports)
    return any(abs(wall.height_of(*part.centre)) < THINNEST_M + 4 * noise_m for wall in walls)


def _is_clear(part: Part) -> bool:
    """Whether it stands out from what is behind it."""
    in_front = sum(border.in_front for border in part.borders.values()) / 2
    return part.share(p.BEFORE_ROOM) + in_front / part.outline > 0.3


def _rises(part: Part, room: Room) -> list[float]:
    """Its centre's height over each supporting surface straight above or below it, least first."""
    (x, y, z), rises = part.centre.tolist(), []
    for sheet in room.supports:
        (a, b, c), rise = sheet.normal, sheet.height_of(x, y, z)
        if rise < HIGHEST_STACK_M:
            row, column = room.cloud.pixel_of(x - rise * a, y - rise * b, z - rise * c)
            rows, columns = sheet.cells.shape
            if sheet.cells[min(row // CELL, rows - 1), min(column // CELL, columns - 1)]:
                rises.append(rise)
    return sorted(rises)
