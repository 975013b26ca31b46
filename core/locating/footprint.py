"""An object as a map shows it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Footprint:
    """An object seen from above, in metres to the right of the camera and ahead of it."""

    right_m: float
    ahead_m: float
    length_m: float
    width_m: float
    angle_deg: float  # of its length, anticlockwise from the right
