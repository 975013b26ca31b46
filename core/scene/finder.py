"""Finding the objects in a frame from its depth, with no training."""

from dataclasses import dataclass

import numpy as np

from core.frame import Box
from core.scene import patches as p
from core.scene.cloud import Cloud, Labels
from core.scene.grouping import FEWEST_PIXELS, is_slight, join_faces, join_pieces
from core.scene.hands import REACH_M, take_out_arms
from core.scene.parts import Part, parts_of
from core.scene.planes import CELL
from core.scene.room import LONGEST_FACE_M, Room
from core.scene.sighting import Sighting

SHORTEST_M = 0.03
RESTING_M = 0.035  # the underside of a ball or a bowl is hidden from above
THINNEST_M = 0.012
EDGE_M = 0.1  # how far a table's edge and apron go down
HIGHEST_STACK_M = 0.5


@dataclass(frozen=True, eq=False)
class Findings:
    cloud: Cloud
    labels: Labels
    parts: list[Part]  # all that stands out from the room, except arms
    objects: list[Part]

    def sighting(self, *parts: Part) -> Sighting:
        chosen = np.zeros(p.MOST_PATCHES + 1, np.bool_)
        for part in parts:
            chosen[part.labels] = True
        lefts, tops, rights, bottoms = zip(*(part.box for part in parts), strict=True)
        cells = Box(min(lefts), min(tops), max(rights), max(bottoms))
        mask = chosen.take(self.labels[cells.slices])
        return Sighting(self.cloud, cells, mask, self.cloud.to_frame(cells))


def find(cloud: Cloud, room: Room, far_m: float) -> Findings:
    """What lies well beyond `far_m` is not looked at."""
    loose = room.loose * (room.loose < far_m + LONGEST_FACE_M / 2)
    patches = p.cut_patches(cloud, loose, room.noise, room.axes)
    parts = join_pieces(take_out_arms(join_faces(parts_of(patches, cloud.focal))))
    parts = [part for part in parts if part.pixels >= FEWEST_PIXELS]
    objects: list[Part] = []
    for part in sorted(parts, key=lambda part: part.bottom):
        if SHORTEST_M < part.longest_m < LONGEST_FACE_M and _is_object(part, objects, cloud, room):
            objects.append(part)
    return Findings(cloud, patches.labels, parts, objects)


def _is_object(part: Part, lower: list[Part], cloud: Cloud, room: Room) -> bool:
    """It rests on a surface or on a lower object, or is held in the air."""
    if is_slight(part) and not part.stands:
        return False
    level = _support_level(part, cloud, room)
    if level is not None and part.top - level < THINNEST_M + 2 * room.noise * part.distance_m**2:
        return False
    in_front = sum(border.in_front for border in part.borders.values()) / 2 / part.outline
    clear = part.share(p.BEFORE_ROOM) + in_front
    sunk = part.share(p.BEHIND_ROOM)
    if level is not None and part.bottom - level < RESTING_M:
        lying = part.top - level < RESTING_M and part.share(p.ON_ROOM) > 0.4
        return sunk < 0.1 and (lying or not is_slight(part))
    if is_slight(part):
        return False
    fixed = part.share(p.ON_ROOM) + sunk
    if level is not None and (part.share(p.CUT) or any(other in part.borders for other in lower)):
        return fixed < 0.15
    return fixed < 0.1 and clear > 0.3 and (level is not None or part.distance_m < REACH_M)


def _support_level(part: Part, cloud: Cloud, room: Room) -> float | None:
    """The height of the highest supporting surface that is straight below a part."""
    centre = part.centre
    below = [(float(sheet.heights(centre)), sheet) for sheet in room.sheets if sheet.supports]
    for height, sheet in sorted(below, key=lambda pair: pair[0]):
        if -EDGE_M < height < HIGHEST_STACK_M:
            row, column = cloud.pixel_of(centre - height * sheet.normal)
            rows, columns = sheet.cells.shape
            if sheet.cells[min(row // CELL, rows - 1), min(column // CELL, columns - 1)]:
                return float(room.up @ centre) - height
    return None
