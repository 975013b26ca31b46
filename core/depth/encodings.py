"""Every way of turning depth into a picture that a network or a person can read."""

from collections.abc import Callable
from dataclasses import dataclass

from core.depth.hha import hha
from core.depth.metric_normals import metric_normals
from core.depth.normals import normals
from core.depth.palettes import gray, jet
from core.frame import Depth, Intrinsics, Picture


@dataclass(frozen=True)
class Encoding:
    encode: Callable[[Depth, Intrinsics], Picture]  # of a whole frame or a crop
    fills_holes: bool  # if not, a missing reading is black
    title: str


ENCODINGS = {
    "gray": Encoding(gray, fills_holes=False, title="Raw depth"),
    "jet": Encoding(jet, fills_holes=False, title="Jet"),
    "normals": Encoding(normals, fills_holes=True, title="Normals"),
    "hha": Encoding(hha, fills_holes=False, title="HHA"),
    "metric_normals": Encoding(metric_normals, fills_holes=True, title="Metric normals"),
}
