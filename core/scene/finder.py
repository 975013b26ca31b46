"""Finding the objects in a frame from its depth, with no training."""

from dataclasses import dataclass

import numpy as np

from core.frame import Box, Frame
from core.scene import patches as p
from core.scene.cloud import Cloud, Labels, thin
from core.scene.grouping import FEWEST_PIXELS, group
from core.scene.parts import Part, parts_of
from core.scene.planes import CELL
from core.scene.room import LONGEST_FACE_M, Room, Sheet, survey
from core.scene.sighting import Sighting

SHORTEST_M = 0.03
RESTING_M = 0.035  # the underside of a ball or a bowl is hidden from above
THINNEST_M = 0.012
HIGHEST_STACK_M = 0.5
ARMS_LENGTH_M = 1.2


@dataclass(frozen=True, eq=False)
class Findings:
    cloud: Cloud
    room: Room
    labels: Labels
    parts: list[Part]  # all that stands out from the room
    objects: list[Part]

    def sighting(self, *parts: Part) -> Sighting:
        chosen = np.zeros(p.MOST_PATCHES + 1, np.bool_)
        for part in parts:
            chosen[part.labels] = True
        lefts, tops, rights, bottoms = zip(*(part.box for part in parts), strict=True)
        cells = Box(min(lefts), min(tops), max(rights), max(bottoms))
        return Sighting(self.cloud, cells, chosen.take(self.labels[cells.slices]))


def find(frame: Frame) -> Findings:
    cloud = thin(frame, frame.bounds)
    room = survey(cloud)
    patches = p.cut_patches(cloud, room.loose, room.noise, room.axes)
    parts = group(parts_of(patches), cloud.focal)
    return Findings(cloud, room, patches.labels, parts, _objects(parts, cloud, room))


def _objects(parts: list[Part], cloud: Cloud, room: Room) -> list[Part]:
    sized = [part for part in parts if _has_object_size(part)]
    under = {part: _sheet_under(part, cloud, room) for part in sized}
    objects = []
    for part in sorted(sized, key=lambda part: part.bottom):
        sheet = under[part]
        if sheet is not None:
            ground = float(room.up @ part.centre - sheet.heights(part.centre))
            if part.top - ground < THINNEST_M:
                continue
            if part.bottom - ground < RESTING_M and _outline_share(part, p.BEHIND_ROOM) < 0.3:
                objects.append(part)
                continue
            if any(other in part.borders for other in objects) and _stands_out(part) > 0.3:
                objects.append(part)
                continue
        if _stands_out(part) > 0.6 and (sheet is not None or part.distance_m < ARMS_LENGTH_M):
            objects.append(part)
    return objects


def _has_object_size(part: Part) -> bool:
    return part.pixels >= FEWEST_PIXELS and SHORTEST_M < part.longest_m < LONGEST_FACE_M


def _sheet_under(part: Part, cloud: Cloud, room: Room) -> Sheet | None:
    """The highest supporting surface that is straight below a part."""
    centre = part.centre
    below = [(float(sheet.heights(centre)), sheet) for sheet in room.sheets if sheet.supports]
    for height, sheet in sorted(below, key=lambda pair: pair[0]):
        if 0 < height < HIGHEST_STACK_M:
            row, column = cloud.pixel_of(centre - height * sheet.normal)
            rows, columns = sheet.cells.shape
            if sheet.cells[min(row // CELL, rows - 1), min(column // CELL, columns - 1)]:
                return sheet
    return None


def _outline_share(part: Part, way: int) -> float:
    return float(part.sums[way]) / max(float(part.sums[p.ON_ROOM : p.CUT].sum()), 1)


def _stands_out(part: Part) -> float:
    on, before, behind = part.sums[p.ON_ROOM : p.CUT].tolist()
    before += sum(border[p.IN_FRONT] for border in part.borders.values()) / 2
    return before / max(on + before + behind, 1)
