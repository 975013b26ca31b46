"""The walls and the surfaces that things stand on: everything that is no object."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from core.frame import Floats, Mask
from core.scene.kernel import kernel
from core.scene.cloud import Cloud
from core.scene.planes import CELL, WARP_M, Doubles, Planes, find_planes

LONGEST_FACE_M = 0.6  # a longer flat area is furniture or building
LONGEST_CUT_FACE_M = 0.42  # the same, for one that goes on beyond the picture
CLADDING_M = 0.035  # skirting, tiles and pictures stand this proud of a wall
THICKNESS_M = 0.08  # what lies this far behind a sheet is its own edge, or a recess in it
MOST_SHEETS = 12
LEAST_UPWARD = 0.25  # a surface's normal along the camera's up: it looks down by under 75°
PARALLEL = 0.97  # the cosine of 14°
FACING = 0.85  # the cosine of 32°
CAMERA_UP = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True, eq=False)
class Sheet:
    """One wall, floor, table top or shelf."""

    normal: Doubles  # towards the camera's side
    distance_m: float  # of the camera from it
    cells: Mask  # the cells that it spans, seen or hidden
    supports: bool  # things can stand on it

    def heights(self, points: NDArray[np.floating]) -> Doubles:
        return points @ self.normal + self.distance_m


@dataclass(frozen=True, eq=False)
class Room:
    sheets: tuple[Sheet, ...]  # the main supporting surface, if there is one, comes first
    noise: float
    loose: Floats  # the depth of what lies on no sheet, and 0 elsewhere

    @property
    def up(self) -> Doubles:
        return self.ground.normal if self.ground else CAMERA_UP

    @cached_property
    def axes(self) -> Doubles:
        return axes_under(self.up)

    @property
    def ground(self) -> Sheet | None:
        return self.sheets[0] if self.sheets and self.sheets[0].supports else None


def axes_under(up: Doubles) -> Doubles:
    """Rows for right, ahead and up, where right is as near to the camera's as it can be."""
    right = np.array([1.0, 0.0, 0.0]) - up[0] * up
    right /= np.linalg.norm(right)
    (rx, ry, rz), (ux, uy, uz) = right.tolist(), up.tolist()
    return np.array([right, (uy * rz - uz * ry, uz * rx - ux * rz, ux * ry - uy * rx), up])


def survey(cloud: Cloud) -> Room:
    planes = find_planes(cloud)
    return room_of(cloud, planes, _is_structure(planes))


def room_of(cloud: Cloud, planes: Planes, structural: Mask) -> Room:
    """The room that these of the planes make up."""
    sheets = _sheets(planes, structural)
    spans = np.zeros((*planes.cells.shape, len(sheets)), np.bool_)
    equations = np.zeros((len(sheets), 4), np.float32)
    for k, sheet in enumerate(sheets):
        spans[..., k] = sheet.cells
        equations[k] = (*sheet.normal, sheet.distance_m)
    loose = cloud.z.copy()
    if sheets:
        _clear_sheets(loose, cloud.ray_x, cloud.ray_y, equations, spans, planes.noise)
    return Room(sheets, planes.noise, loose)


def _is_structure(planes: Planes) -> Mask:
    cells, count = planes.cells, len(planes.counts)
    # Depth often stops short of the picture's edge, so the edge is where the flat cells end.
    left, top, width, height = cv2.boundingRect((cells > 0).view(np.uint8))
    seen = cells[top : top + height, left : left + width]
    edges = (seen[:2], seen[-2:], seen[:, :2], seen[:, -2:])
    cuts = sum(np.bincount(edge.ravel(), minlength=count + 1)[1:] > 0 for edge in edges)
    fills_view = (cuts >= 3) & (planes.counts > cells.size / 5)
    longest = np.where(cuts, LONGEST_CUT_FACE_M, LONGEST_FACE_M)
    structural = (planes.lengths_m > longest) | fills_view
    upward = -planes.normals[:, 1]
    level = upward > max(LEAST_UPWARD, upward.max(initial=0) - 0.2)
    if level.any():  # a crowded worktop shows little of itself, but more than any lid on it
        k = (planes.counts * level).argmax()
        structural[k] |= cuts[k] > 0 and planes.lengths_m[k] > LONGEST_CUT_FACE_M / 2
    return structural


def _sheets(planes: Planes, structural: Mask) -> tuple[Sheet, ...]:
    normals, distances = planes.normals, planes.distances_m
    largest_first = [k for k in np.argsort(-planes.counts) if structural[k]][:MOST_SHEETS]
    ground = _ground(normals, planes.counts, largest_first)
    largest_first.sort(key=lambda k: k != ground)
    level = (
        np.zeros(len(normals), np.bool_) if ground is None else normals @ normals[ground] > PARALLEL
    )
    offsets = np.abs(planes.centres @ normals.T + distances).T
    parallel = normals @ normals.T > PARALLEL
    cladding = (parallel & (offsets < CLADDING_M))[structural & ~level].any(0) & ~structural
    largest_first += np.flatnonzero(cladding).tolist()
    taken = np.zeros(len(normals), np.bool_)
    sheets = []
    for k in largest_first:
        if taken[k]:
            continue
        # Clutter cuts a surface into pieces, some of them too small to be known by their size.
        pieces = parallel[k] & (offsets[k] < 4 * WARP_M) & ~taken
        pieces[k] = True
        taken |= pieces
        span = _span(np.concatenate([[False], pieces])[planes.cells])
        sheets.append(Sheet(normals[k], float(distances[k]), span, bool(level[k])))
    return tuple(sheets)


def _ground(normals: Doubles, counts: NDArray[np.intp], largest_first: list[int]) -> int | None:
    """The largest level plane, for a camera that is roughly upright or looks straight down."""
    sizeable = [k for k in largest_first if counts[k] >= counts[largest_first[0]] / 20]
    top = max(sizeable, key=lambda k: -normals[k, 1], default=None)
    if top is not None and -normals[top, 1] > LEAST_UPWARD:
        return next(k for k in sizeable if normals[k] @ normals[top] > PARALLEL)
    return next((k for k in sizeable if -normals[k, 2] > FACING), None)


def _span(cells: Mask) -> Mask:
    """The convex hull of some cells, and a margin for the cells that straddle a surface's edge."""
    hull = np.zeros(cells.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(cells.view(np.uint8))), 1)
    return cv2.dilate(hull, np.ones((5, 5), np.uint8)).view(np.bool_)


@kernel
def _clear_sheets(
    z: Floats, ray_x: Floats, ray_y: Floats, equations: Floats, spans: Mask, noise: float
) -> None:
    rows, columns = z.shape
    for v in range(rows):
        row = min(v // CELL, spans.shape[0] - 1)
        for start in range(0, columns, CELL):
            column = min(start // CELL, spans.shape[1] - 1)
            for k in range(len(equations)):
                if not spans[row, column, k]:
                    continue
                distance = equations[k, 3]
                along_row = equations[k, 1] * ray_y[v] + equations[k, 2]
                for u in range(start, min(start + CELL, columns)):
                    height = z[v, u] * (equations[k, 0] * ray_x[u] + along_row) + distance
                    # Noise lies along the ray, so a glancing view moves a point little in height.
                    tolerance = 2 * WARP_M + 3 * noise * z[v, u] * distance
                    if -max(tolerance, THICKNESS_M) < height < tolerance:
                        z[v, u] = 0
