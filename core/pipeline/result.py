"""What the scene reports about each frame."""

from dataclasses import dataclass
from typing import Literal

from core.frame import Region

Vector = tuple[float, float, float]
TrackKind = Literal["found", "pinned", "followed"]
Coordinates = Literal["camera", "world"]


@dataclass(frozen=True)
class Footprint:
    """An object seen from above, in metres to the right of the camera and ahead of it."""

    right_m: float
    ahead_m: float
    length_m: float
    width_m: float
    angle_deg: float  # of its length, anticlockwise from the right


@dataclass(frozen=True, eq=False)
class Track:
    """One object in one frame."""

    id: int
    region: Region
    kind: TrackKind = "found"
    lost: bool = False  # followed but not seen: the region is only where it last was
    age_s: float = 0.0  # since it was first seen
    look: int = 0  # counts up when it is worth recognising again
    swaps: int = 0  # counts up when it may have become another object
    position_m: Vector | None = None
    size_m: Vector | None = None  # length, width, height
    footprint: Footprint | None = None


@dataclass(frozen=True)
class Surface:
    """The main surface that things stand on, in the camera's coordinates."""

    up: Vector
    camera_height_m: float


@dataclass(frozen=True, eq=False)
class SceneView:
    tracks: tuple[Track, ...] = ()
    surface: Surface | None = None
    coordinates: Coordinates = "camera"
