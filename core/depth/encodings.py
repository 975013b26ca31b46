"""Every way of turning depth into a picture. Looking one up does not import Numba."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from core.frame import Depth, Intrinsics, Picture


@dataclass(frozen=True)
class Encoding:
    title: str
    function: str  # module:name, in core.depth
    fills_holes: bool = False  # if not, a missing reading is black

    def encode(self, depth: Depth, intrinsics: Intrinsics) -> Picture:
        """A whole frame, or a crop."""
        return self._imported(depth, intrinsics)

    @cached_property
    def _imported(self) -> Callable[[Depth, Intrinsics], Picture]:
        return pkgutil.resolve_name(f"core.depth.{self.function}")


ENCODINGS = {
    "gray": Encoding("Raw depth", "palettes:gray"),
    "jet": Encoding("Jet", "palettes:jet"),
    "normals": Encoding("Normals", "normals:normals", fills_holes=True),
    "hha": Encoding("HHA", "hha:hha"),
    "metric_normals": Encoding("Metric normals", "metric_normals:metric_normals", fills_holes=True),
}
