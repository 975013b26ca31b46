"""The rectangle around an object's points, as seen from above with the camera at the origin.

Only the side that faces the camera is seen whole. So that side decides how the rectangle is
turned, and if it is an arc, the object is taken to be round behind as well.
"""

import math

import cv2
import numpy as np

from core.frame import Doubles, Floats
from core.locating.footprint import Footprint
from core.system.kernels import kernel

SAMPLES = 48  # around the outline
HUG = 4.0  # how much the near side's distance from the rectangle counts, beside length and width
STEADY_M = 0.002  # a turn that fits better by less than this is noise
SQUARE_M = 0.006  # a width may outgrow its length by this much before they change places
ROUND = 0.04  # of the radius: how far from its circle an arc is, as a root mean square
BULGE = 1.15  # of the radius: anything further out is a handle or a corner
LEAST_ARC = math.radians(140)


def rectangle_around(ground: Floats, heading: float | None) -> tuple[Footprint, float]:
    """Also the angle of its length, in radians, which is as near to `heading` as fits."""
    hull = cv2.convexHull(ground)[:, 0].astype(np.float64)
    near = _near_side(hull)
    right, ahead, radius = _circle(near, hull)
    if radius:
        angle, length, width = heading or 0.0, 2 * radius, 2 * radius
    else:
        angle = _best_angle(hull, near, heading or 0.0, 0.0 if heading is None else STEADY_M)
        # A rectangle fits as well after any quarter turn.
        off = math.remainder(angle - (heading or 0.0), math.pi / 2)
        angle = (heading or 0.0) + off
        right, ahead, length, width = _extents(hull, angle)
        if width > length + (0.0 if heading is None else SQUARE_M):
            angle, length, width = angle - math.copysign(math.pi / 2, off), width, length
    return Footprint(right, ahead, length, width, math.degrees(angle) % 180), angle


@kernel
def _near_side(hull: Doubles) -> Doubles:
    """Evenly spaced points on the edges that face the camera, or on all if it is above them."""
    perimeter, is_above = 1e-9, True
    for k in range(len(hull)):
        x, y, dx, dy = _edge(hull, k)
        perimeter, is_above = perimeter + math.hypot(dx, dy), is_above and dy * x >= dx * y
    points, found, along = np.empty((SAMPLES + 1, 2)), 0, 0.0
    for k in range(len(hull)):
        x, y, dx, dy = _edge(hull, k)
        length = math.hypot(dx, dy)
        while along < length:
            points[found, 0], points[found, 1] = x + dx * along / length, y + dy * along / length
            found += is_above or dy * x < dx * y
            along += perimeter / SAMPLES
        along -= length
    return points[:found]


@kernel
def _edge(hull: Doubles, k: int) -> tuple[float, float, float, float]:
    """Where the one that ends at corner k starts, and the step along it."""
    x, y = hull[k - 1, 0], hull[k - 1, 1]
    return x, y, hull[k, 0] - x, hull[k, 1] - y


def _circle(near: Doubles, hull: Doubles) -> tuple[float, float, float]:
    """The centre and radius. The radius is 0 for what is not round."""
    if len(near) < SAMPLES // 4:
        return 0.0, 0.0, 0.0
    right, ahead, radius, misfit, off_centre = _fit_circle(near)
    # The mean of an arc's points lies the nearer to its centre, the longer it is.
    is_long = off_centre < radius * math.sin(LEAST_ARC / 2) / (LEAST_ARC / 2)
    is_arc = is_long and misfit < ROUND * radius
    if is_arc and np.hypot(*(hull - (right, ahead)).T).max() < BULGE * radius:
        return right, ahead, radius
    return 0.0, 0.0, 0.0


@kernel
def _fit_circle(points: Doubles) -> tuple[float, float, float, float, float]:
    """By Kåsa's least squares: centre, radius, misfit, and how far the points' mean is off it."""
    count, mean_x, mean_y = len(points), 0.0, 0.0
    for k in range(count):
        mean_x, mean_y = mean_x + points[k, 0] / count, mean_y + points[k, 1] / count
    xx = xy = yy = xs = ys = 0.0
    for k in range(count):
        x, y = points[k, 0] - mean_x, points[k, 1] - mean_y
        half_square = (x * x + y * y) / 2
        xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
        xs, ys = xs + x * half_square, ys + y * half_square
    determinant = max(xx * yy - xy * xy, 1e-30)
    dx, dy = (xs * yy - ys * xy) / determinant, (ys * xx - xs * xy) / determinant
    radius, squares = math.sqrt(dx * dx + dy * dy + (xx + yy) / count), 0.0
    for k in range(count):
        squares += (
            math.hypot(points[k, 0] - mean_x - dx, points[k, 1] - mean_y - dy) - radius
        ) ** 2
    return mean_x + dx, mean_y + dy, radius, math.sqrt(squares / count), math.hypot(dx, dy)


@kernel
def _best_angle(hull: Doubles, near: Doubles, last: float, loyalty_m: float) -> float:
    best, least = last, _misfit(hull, near, last) - loyalty_m
    for k in range(len(hull)):
        _, _, dx, dy = _edge(hull, k)
        angle = math.atan2(dy, dx)
        misfit = _misfit(hull, near, angle)
        if misfit < least:
            best, least = angle, misfit
    return best


@kernel
def _misfit(hull: Doubles, near: Doubles, angle: float) -> float:
    """Area alone cannot tell how a box stands whose top is unseen, as two sides make a triangle."""
    right, ahead, length, width = _extents(hull, angle)
    cos, sin, gaps = math.cos(angle), math.sin(angle), 0.0
    for k in range(len(near)):
        x, y = near[k, 0] - right, near[k, 1] - ahead
        gaps += min(length / 2 - abs(x * cos + y * sin), width / 2 - abs(y * cos - x * sin))
    return length + width + HUG * gaps / max(len(near), 1)


@kernel
def _extents(hull: Doubles, angle: float) -> tuple[float, float, float, float]:
    """The centre, and the sides along and across, of the rectangle at this angle."""
    cos, sin = math.cos(angle), math.sin(angle)
    back, front, right, left = np.inf, -np.inf, np.inf, -np.inf
    for k in range(len(hull)):
        along, across = hull[k, 0] * cos + hull[k, 1] * sin, hull[k, 1] * cos - hull[k, 0] * sin
        back, front = min(back, along), max(front, along)
        right, left = min(right, across), max(left, across)
    along, across = (back + front) / 2, (right + left) / 2
    return along * cos - across * sin, along * sin + across * cos, front - back, left - right
