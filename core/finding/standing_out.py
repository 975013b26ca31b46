"""Which pixels may be on an object: they rise from the room, differ in colour, or lack depth."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from core.finding.geometric import GeometricFindings
from core.finding.room import Room
from core.frame import Floats, Mask
from core.regions.cloud import Labels

SHRINK = 4  # a surface's colour is worked out on a coarser grid
SURROUNDINGS = 11  # cells across, of that grid
LAB_WEIGHTS = np.array([0.4, 1, 1], np.float32)  # shadows change the lightness
UNLIKE = 8.0  # in Lab
GRAIN = 4  # times the usual difference on the surface itself
SHADE = 0.1  # a tint under this is a shadow
ON_SURFACE_M = 0.02
WIDEST_HOLE = 0.08  # of the picture's width: the middle of a wider one is probably far away
LARGEST_GAP = 0.04  # of the picture: the bottom of a plate is flush with the table
_GLINT = np.ones((7, 7), np.uint8)  # a smaller hole is no object


@dataclass(frozen=True, eq=False)
class StandingOut:
    """All on the grid of the room's cloud."""

    room: Room
    lab: Floats  # weighed
    z: Floats  # in holes, that of the nearest reading
    in_range: Mask
    raised: Mask
    surface: Mask  # the tops of tables, shelves and floors, with their holes and what is flat
    tint: Floats  # there, how far the colour is from any shade of the bare surface's
    beyond: Mask  # holes that reach the picture's edge, of which depth says nothing at all
    promising: Mask  # worth asking the segmenter about
    covered: Mask  # all that stands out, and what that encloses
    solids: Labels  # the objects that depth alone finds
    solid_sizes: NDArray[np.intp]
    usual_m: float  # the distance of most of those


def standing_out(quick: GeometricFindings) -> StandingOut:
    room, cloud = quick.room, quick.room.cloud
    holes = cloud.z == 0
    (z, loose), gaps = _filled(~holes, cloud.z, room.loose)
    in_range = (z <= quick.far_m) & (gaps < WIDEST_HOLE * z.shape[1])
    raised = _opened(loose > 0) & in_range
    lab = cv2.cvtColor(cloud.rgb, cv2.COLOR_RGB2Lab)
    surface, surface_lab, recolored = _surfaces(room, z, lab, in_range & (holes | ~raised))
    raised &= ~surface
    solids = np.zeros(z.shape, np.int32)
    for label, seen in enumerate(quick.objects, 1):
        solids[seen.cells.slices][seen.mask] = label
    foreground = raised | recolored | _opened(surface & holes, _GLINT) | (solids > 0)
    _, islands, stats, _ = cv2.connectedComponentsWithStats(
        (~foreground).view(np.uint8), connectivity=4
    )
    covered = foreground | (stats[:, cv2.CC_STAT_AREA] < LARGEST_GAP * z.size).take(islands)
    _, islands = cv2.connectedComponents(
        np.pad(holes, 1, constant_values=True).view(np.uint8), connectivity=4
    )
    beyond = islands[1:-1, 1:-1] == islands[0, 0]
    tint = np.zeros(z.shape, np.float32)
    tint[surface & covered] = _tint(cloud.rgb[surface & covered], surface_lab[surface & covered])
    is_dull = surface & (beyond | (tint < SHADE) & ~holes) & (solids == 0)
    return StandingOut(
        room=room,
        lab=lab * LAB_WEIGHTS,
        z=z,
        in_range=in_range,
        raised=raised,
        surface=surface,
        tint=tint,
        beyond=beyond,
        promising=foreground & ~is_dull & ~quick.limbs,
        covered=covered & ~quick.limbs,
        solids=solids,
        solid_sizes=np.bincount(solids.ravel()),
        usual_m=float(np.median(z[solids > 0])) if quick.objects else np.inf,
    )


def _surfaces(
    room: Room, z: Floats, lab: NDArray[np.uint8], flat: Mask
) -> tuple[Mask, NDArray[np.uint8], Mask]:
    """Their pixels, their own colour, and where they have another. Grain raises the bar."""
    cloud, blurred = room.cloud, cv2.blur(lab, (3, 3))[::SHRINK, ::SHRINK]
    (surface, recolored), usual = np.zeros((2, *z.shape), np.bool_), lab.copy()
    for sheet in room.supports:
        over = flat & ~surface & (cv2.resize(sheet.cells.view(np.uint8), z.shape[::-1]) > 0)
        a, b, c = sheet.normal
        heights = z * (a * cloud.ray_x + b * cloud.ray_y[:, None] + c) + sheet.distance_m
        bare = over & (np.abs(heights) < ON_SURFACE_M) & (cloud.z > 0)
        if (samples := bare[::SHRINK, ::SHRINK]).any():
            over &= bare | (cloud.z == 0)
            (small,), _ = _filled(samples, blurred)
            own = cv2.resize(cv2.medianBlur(small, SURROUNDINGS), z.shape[::-1])
            squares = np.square(cv2.absdiff(own, lab), dtype=np.float32) @ LAB_WEIGHTS**2
            grain = np.median(squares[::SHRINK, ::SHRINK][samples])
            recolored |= over & (squares > max(UNLIKE**2, GRAIN**2 * grain))
            cv2.copyTo(own, over.view(np.uint8), usual)
            surface |= over
    return surface, usual, recolored


def _tint(rgb: NDArray[np.uint8], surface_lab: NDArray[np.uint8]) -> Floats:
    """A shadow darkens red, green and blue alike, and seldom to under 40%."""
    if not len(rgb):
        return np.zeros(0, np.float32)
    bare = cv2.cvtColor(surface_lab[None], cv2.COLOR_Lab2RGB)[0]
    red, green, blue = np.log((rgb + np.float32(8)) / (bare + np.float32(8))).T
    gain = (red + green + blue) / 3
    spread = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    return spread + np.maximum(2 * gain, -gain + np.log(0.4)).clip(min=0)


def _opened(mask: Mask, shape: NDArray[np.uint8] | None = None) -> Mask:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, shape).view(np.bool_)


def _filled(known: Mask, *pictures: NDArray[Any]) -> tuple[list[NDArray[Any]], Floats]:
    """Each pixel's nearest known value, and how far off that is."""
    if not known.any():
        return list(pictures), np.full(known.shape, np.inf, np.float32)
    gaps, nearest = cv2.distanceTransformWithLabels(
        (~known).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return [each[known].take(nearest - 1, axis=0) for each in pictures], gaps
