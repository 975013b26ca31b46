"""A hand, palm up, whose fingers close round whatever stands on it at the origin."""

import numpy as np

from core.cameras.demo.meshes import Body, Part, Points, ellipsoid, points_of, tube, unit
from core.cameras.demo.paints import plain

_SKIN = plain((222, 164, 132))
_SLEEVE = plain((58, 76, 112))
_ARM = unit(np.array([0.86, -0.5, -0.1]))  # from the wrist to the elbow
_FINGER_RADIUS = 0.0088
# Each digit's bearing from the palm in degrees, the height of its tip, and its thickness.
_DIGITS = (
    (-74, 0.06, 1.2),
    (-120, 0.066, 1.0),
    (-158, 0.068, 1.0),
    (166, 0.06, 0.95),
    (130, 0.04, 0.85),
)


def hand(held: Body) -> Body:
    """With nothing to hold, the hand is half open."""
    palm = ellipsoid((0.014, -0.008, -0.016), (0.058, 0.046, 0.017))
    reach = np.array([0.02, 0.05, 0.075, 0.11, 0.17])[:, None] * _ARM - (0, 0, 0.016)
    wrist = tube(reach, [0.012, 0.019, 0.02, 0.023, 0.028], across=(0, 0, 1), sides=16)
    reach = np.array([0.158, 0.16, 0.18, 0.185, 0.3, 0.48])[:, None] * _ARM - (0, 0, 0.016)
    sleeve = tube(reach, [0.026, 0.033, 0.034, 0.037, 0.042, 0.046], across=(0, 0, 1), sides=16)
    digits = [
        _digit(np.radians(bearing), height, thickness, _girth(held, height))
        for bearing, height, thickness in _DIGITS
    ]
    return (*(Part(grid, _SKIN, 0.12) for grid in (palm, wrist, *digits)), Part(sleeve, _SLEEVE, 0))


def _girth(held: Body, height: float) -> float:
    """How far the object's main part reaches from its axis, up to this height."""
    if not held:
        return 0.052
    points = points_of(held[:1])
    return float(np.hypot(*points[points[:, 2] <= height, :2].T).max())


def _digit(bearing: float, height: float, thickness: float, girth: float) -> Points:
    radius = thickness * _FINGER_RADIUS
    root, knuckle, tip = np.array(
        [(0.02, -0.016), (girth + 0.026, -0.03), (girth + radius, height)]
    )
    steps = np.r_[np.linspace(0, 0.9, 9), 0.94, 0.97, 0.99, 1][:, None]
    out, up = ((1 - steps) ** 2 * root + 2 * steps * (1 - steps) * knuckle + steps**2 * tip).T
    radii = radius * np.r_[np.linspace(1.3, 0.95, 9), 0.86, 0.66, 0.38, 0.01]
    cos, sin = np.cos(bearing), np.sin(bearing)
    return tube(np.column_stack([out * cos, out * sin, up]), radii, across=(-sin, cos, 0))
