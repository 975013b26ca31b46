"""What the pipeline reports about each frame. Importing this loads no kernel and no network."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from core.frame import Doubles, Frame, Region, Vector
from core.locating.footprint import Footprint

if TYPE_CHECKING:
    from core.locating.rotations import Quaternion
    from core.models.inputs import Inputs
    from core.models.model import Model
    from core.tracking.target import TrackKind

Coordinates = Literal["camera", "world"]
WhyEmpty = Literal["no_depth", "out_of_range", "out_of_region", "nothing"]


@dataclass(frozen=True, eq=False)
class Track:
    """One object in one frame."""

    id: int
    region: Region
    kind: "TrackKind" = "found"
    lost: bool = False  # followed but not seen: the region is only where it last was
    age_s: float = 0.0  # since it was first seen
    changes: int = 0  # counts up when it is worth recognising again
    breaks: int = 0  # counts up when it may have become another object
    overlooked: bool = False  # drawn, and finding would not report what it holds
    position_m: Vector | None = None
    size_m: Vector | None = None  # length, width, height
    footprint: Footprint | None = None
    orientation: "Quaternion | None" = None  # turns x, y and z into the axes of the size
    depth_coverage: float = 0.0  # the share of its pixels whose depth went into these


@dataclass(frozen=True)
class Surface:
    """The main surface that things stand on, in the camera's coordinates."""

    up: Vector
    camera_height_m: float


@dataclass(frozen=True, eq=False)
class SceneView:
    tracks: tuple[Track, ...] = ()
    surface: Surface | None = None
    to_world: Doubles | None = None  # 4x4, from the camera's coordinates to the tracks'
    why_empty: WhyEmpty | None = None  # if finding is on, and there are no tracks

    @property
    def coordinates(self) -> Coordinates:
        return "camera" if self.to_world is None else "world"

    @property
    def plane(self) -> tuple[float, ...] | None:
        """The surface, as the a, b, c and d that make ax + by + cz + d the height over it."""
        if self.surface is None:
            return None
        up, height_m = self.surface.up, self.surface.camera_height_m
        if self.to_world is None:
            return (*up, height_m)
        normal = self.to_world[:3, :3] @ up
        return (*normal.tolist(), height_m - float(normal @ self.to_world[:3, 3]))


@dataclass(frozen=True, eq=False)
class Naming:
    label: str | None  # None for an unknown object
    confidence: float | None
    fused: dict[str, float]  # the best classes, best first
    chances: dict[str, float]  # of each being right, allowing for a stranger: `confidence` is one
    color: dict[str, float]  # the same classes, as each stream alone scores them
    depth: dict[str, float]
    trust: tuple[float, float]  # in colour and in depth
    inputs: "Inputs"  # what the networks saw


@dataclass(frozen=True, eq=False)
class Result:
    frame: Frame
    view: SceneView
    namings: Mapping[int, Naming] = field(default_factory=dict)  # by id, of the tracks not lost
    model: "Model | None" = None  # which gave the names
    is_stall: bool = False  # the camera is silent, and the frame is the last that it gave

    def stalled(self) -> "Result":
        empty = SceneView(to_world=self.view.to_world)
        return replace(self, view=empty, namings={}, is_stall=True)

    def labelled(self, labels: Mapping[int, str]) -> list[tuple[str, Region]]:
        """Only a box that is following its object may be saved under that object's label."""
        on_object = (each for each in self.view.tracks if each.kind == "followed" and not each.lost)
        return [(labels[track.id], track.region) for track in on_object if track.id in labels]

    def recognised(self, but: Container[int] = ()) -> list[tuple[str, Region]]:
        """The objects that the model has named, except the tracks with these ids."""
        names = {key: each.label for key, each in self.namings.items() if key not in but}
        return [(name, each.region) for each in self.view.tracks if (name := names.get(each.id))]
