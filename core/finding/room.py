"""The walls and the surfaces that things stand on: everything that is no object."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from core.finding.cutting import without_flying_pixels
from core.finding.mounting import CAMERA_UP, LEAST_UPWARD, top_of_picture
from core.finding.planes import CELL, FLUSH_M, WARP_M, Planes, find_planes
from core.frame import Doubles, Floats, Frame, Mask, Vector
from core.regions.cloud import Cloud, thin
from core.system.kernels import fast_kernel, kernel

LONGEST_FACE_M = 0.6  # a longer flat area is furniture or building
LONGEST_CUT_FACE_M = 0.42  # the same, for one that goes on beyond the picture
CLADDING_M = 0.035  # skirting, tiles and pictures stand this proud of a wall
THICKNESS_M = 0.08  # what lies this far below a surface is its own edge
HIGHEST_STACK_M = 0.5
MOST_SHEETS = 12
FACING = 0.85  # the cosine of 32°
_MARGIN = np.ones((5, 5), np.uint8)


@dataclass(frozen=True, eq=False)
class Sheet:
    """One wall, floor, table top or shelf."""

    normal: Vector  # towards the camera's side
    distance_m: float  # of the camera from it
    cells: Mask  # the cells that it spans, seen or hidden
    supports: bool  # things can stand on it

    def height_of(self, x: float, y: float, z: float) -> float:
        a, b, c = self.normal
        return a * x + b * y + c * z + self.distance_m


@dataclass(frozen=True, eq=False)
class Room:
    cloud: Cloud
    top: Doubles  # towards that side of the picture which is uppermost in the world
    sheets: tuple[Sheet, ...]  # the main supporting surface, if there is one, comes first
    noise: float
    waviness: float
    loose: Floats  # the depth of what lies on no sheet, and 0 elsewhere

    @cached_property
    def up(self) -> Doubles:
        return np.array(self.ground.normal) if self.ground else self.top

    @cached_property
    def axes(self) -> Doubles:
        return axes_under(self.up, self.top)

    @cached_property
    def supports(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets if sheet.supports]

    @property
    def ground(self) -> Sheet | None:
        return self.supports[0] if self.supports else None


def axes_under(up: Doubles, top: Doubles = CAMERA_UP) -> Doubles:
    """Rows for right, ahead and up, with right as near as can be to the upright picture's."""
    right = np.array([-top[1], top[0], 0.0])
    right -= (right @ up) * up
    right /= np.linalg.norm(right)
    (rx, ry, rz), (ux, uy, uz) = right.tolist(), up.tolist()
    return np.array([right, (uy * rz - uz * ry, uz * rx - ux * rz, ux * ry - uy * rx), up])


def find_room(frame: Frame) -> Room:
    cloud = without_flying_pixels(thin(frame, frame.bounds))
    planes = find_planes(cloud)
    large, cut = _is_large(planes)
    top = top_of_picture(planes)
    room = room_of(cloud, planes, large | _crowded_surface(planes, large, cut, top), top)
    if room.ground and room.up @ top < LEAST_UPWARD and not _holds_things(room.ground, room.loose):
        walls = tuple(replace(sheet, supports=False) for sheet in room.sheets)
        return replace(room, sheets=walls)
    return room


def _holds_things(facing: Sheet, loose: Floats) -> bool:
    """Only what is near a plane that faces the camera tells a table from above from a wall."""
    depth = cv2.mean(loose, (loose > 0).view(np.uint8))[0]
    return depth > 0 and facing.height_of(0, 0, depth) < HIGHEST_STACK_M


def room_of(cloud: Cloud, planes: Planes, structural: Mask, top: Doubles = CAMERA_UP) -> Room:
    """The room that these of the planes make up."""
    sheets = _sheets(planes, structural, top)
    loose = cloud.z.copy()
    for sheet in sheets:
        rays, plane = (cloud.ray_x, cloud.ray_y), (*sheet.normal, sheet.distance_m)
        _clear(loose, rays, plane, sheet.cells, THICKNESS_M * sheet.supports, planes.waviness)
    return Room(cloud, top, sheets, planes.noise, planes.waviness, loose)


def _is_large(planes: Planes) -> tuple[Mask, Mask]:
    """Which planes are too large for an object's face, and which reach the picture's edge."""
    cells, count = planes.cells, len(planes.counts)
    # Depth often stops short of the picture's edge, so the edge is where the flat cells end.
    left, top, width, height = cv2.boundingRect((cells > 0).view(np.uint8))
    seen = cells[top : top + height, left : left + width]
    edges = np.zeros((4, count + 1), np.bool_)
    for reached, edge in zip(edges, (seen[:2], seen[-2:], seen[:, :2], seen[:, -2:]), strict=True):
        reached[edge] = True
    cuts = edges[:, 1:].sum(0)
    fills_view = (cuts >= 3) & (planes.counts > cells.size / 5)
    longest = np.where(cuts, LONGEST_CUT_FACE_M, LONGEST_FACE_M)
    return (planes.lengths_m > longest) | fills_view, cuts > 0


def _crowded_surface(planes: Planes, structural: Mask, cut: Mask, top: Doubles) -> Mask:
    """A worktop that shows only between things: the level pieces that reach furthest together."""
    upward = planes.normals @ top
    level = upward > max(LEAST_UPWARD, upward.max(initial=0) - 0.2)
    lids = (planes.heights > -FLUSH_M) & (planes.heights < HIGHEST_STACK_M)
    level &= ~lids[structural & level].any(0)
    if not level.any():
        return level
    apart = np.linalg.norm(planes.centres[:, None] - planes.centres, axis=2)
    coplanar = planes.coplanar()
    reaches = ((apart + (planes.lengths_m[:, None] + planes.lengths_m) / 2) * coplanar).max(1)
    k = (reaches * level * planes.counts**0.5).argmax()
    pieces = coplanar[k] & level
    return pieces & (reaches[k] > (LONGEST_CUT_FACE_M / 2 if cut[pieces].any() else LONGEST_FACE_M))


def _sheets(planes: Planes, structural: Mask, top: Doubles) -> tuple[Sheet, ...]:
    """Planes are few, so lists are quicker here than arrays."""
    counts, parallel = planes.counts.tolist(), planes.parallel.tolist()
    largest_first = sorted(structural.nonzero()[0].tolist(), key=lambda k: -counts[k])
    if not largest_first:
        return ()
    ground = _ground(planes, largest_first, top)
    largest_first.sort(key=lambda k: k != ground)
    level = [ground is not None and parallel[ground][k] for k in range(len(counts))]
    walls = [k for k in largest_first if not level[k]]
    cladding = np.flatnonzero(planes.coplanar(CLADDING_M)[walls].any(0)).tolist()
    free, flush = list(range(len(counts))), planes.coplanar().tolist()
    sheets: list[Sheet] = []
    for k in largest_first + cladding:
        if k in free and len(sheets) < MOST_SHEETS:
            # Clutter cuts a surface into pieces, some of them too small to be known by their size.
            pieces = [piece for piece in free if piece == k or flush[k][piece]]
            free = [piece for piece in free if piece not in pieces]
            normal, distance, cells = planes.join(pieces, with_strays=k == ground)
            sheets.append(Sheet(normal, distance, _span(cells), level[k]))
    return tuple(sheets)


def _ground(planes: Planes, largest_first: list[int], top: Doubles) -> int | None:
    """The largest level plane, for a camera that is roughly upright or looks straight down."""
    counts, upward = planes.counts.tolist(), (planes.normals @ top).tolist()
    sizeable = [k for k in largest_first if counts[k] >= counts[largest_first[0]] / 20]
    most_level = max(sizeable, key=upward.__getitem__)
    if upward[most_level] > LEAST_UPWARD:
        return next(k for k in sizeable if planes.parallel[k, most_level])
    return next((k for k in sizeable if -planes.normals[k, 2] > FACING), None)


def _span(cells: Mask) -> Mask:
    """The convex hull of some cells, and a margin for the cells that straddle a surface's edge."""
    hull = np.zeros(cells.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(cells.view(np.uint8))), 1)
    return cv2.dilate(hull, _MARGIN).view(np.bool_)


@fast_kernel
def _clear(
    z: Floats,
    rays: tuple[Floats, Floats],
    plane: tuple[float, float, float, float],
    span: Mask,
    thickness_m: float,
    noise: float,
) -> None:
    """Remove the readings on a sheet. Its span is convex, so in each row it is one stretch."""
    (ray_x, ray_y), (a, b, c, distance) = rays, plane
    # Noise lies along the ray, so a glancing view moves a point little in height.
    least, growth = np.float32(2 * WARP_M), np.float32(3 * noise * distance)
    for row in range(len(span)):
        spanned = np.flatnonzero(span[row])
        if not len(spanned):
            continue
        start, stop = spanned[0] * CELL, _end(spanned[-1], span.shape[1], z.shape[1])
        for v in range(row * CELL, _end(row, len(span), len(z))):
            depths, across, ahead = z[v, start:stop], ray_x[start:], np.float32(b * ray_y[v] + c)
            for u in range(len(depths)):
                height = depths[u] * (np.float32(a) * across[u] + ahead) + np.float32(distance)
                tolerance = least + growth * depths[u]
                is_off = (height >= tolerance) | (
                    -height >= max(tolerance, np.float32(thickness_m))
                )
                depths[u] *= np.float32(is_off)


@kernel
def _end(cell: int, cells: int, pixels: int) -> int:
    """The last cell also takes the pixels that are left over."""
    return pixels if cell == cells - 1 else (cell + 1) * CELL
