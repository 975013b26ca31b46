"""The views that the window offers, and how a frame becomes each of them."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from core.depth.encodings import ENCODINGS
from core.frame import Depth, Frame, Picture, Region

if TYPE_CHECKING:
    from core.models.architecture import Architecture
    from core.models.inputs import Inputs

COLOR = "color"
VIEW_TITLES = {COLOR: "Colour"} | {key: each.title for key, each in ENCODINGS.items()}
DEFAULT_VIEWS = (COLOR, "gray", "jet", "normals")

_SPANNING_VIEWS = ("gray", "jet")  # their colours run from the nearest reading to the farthest
_MOST_PER_MM = 0.01  # of the readings; any more, and a flat surface would show only its noise
_EVEN_SHARE = 0.25  # what all distances get alike, so that a gap still shows as one


def stride(frame: Frame, shown_width: int) -> int:
    """How many pixels to skip, so that a small view costs little."""
    return max(frame.bounds.width // max(shown_width, 1), 1)


def depth_pictures(frame: Frame, widths: Mapping[str, int]) -> dict[str, Picture]:
    """Encode the depth for each view, no finer than the view can show."""
    pictures = {}
    for key, width in widths.items():
        step = stride(frame, width)
        depth = np.ascontiguousarray(frame.depth_mm[::step, ::step])
        if key in _SPANNING_VIEWS:
            depth = _equalised(depth)
        pictures[key] = ENCODINGS[key].encode(depth, frame.intrinsics.scaled(1 / step, 1 / step))
    return pictures


def first_crops(frame: Frame, region: Region) -> "Inputs":
    """What the networks will see once something has been taught."""
    from core.models.inputs import prepare

    return prepare(frame, region, _first_architecture())


@cache
def _first_architecture() -> "Architecture":
    from training.recipes.files import load_recipe
    from training.teach import DEFAULT_RECIPE

    return load_recipe(DEFAULT_RECIPE).architecture


def _equalised(depth: Depth) -> Depth:
    """In the same order, but spread out where readings are many: a far wall takes few colours."""
    counts = np.bincount(depth.ravel())
    if not (readings := np.flatnonzero(counts[1:])).size:
        return depth
    nearest = readings[0] + 1
    shares = counts[nearest:] / counts[nearest:].sum()
    ranks = np.cumsum(np.minimum(shares, _MOST_PER_MM) + _EVEN_SHARE / len(shares))
    levels = np.zeros(len(counts), np.uint16)
    levels[nearest:] = 1 + ranks / ranks[-1] * (np.iinfo(np.uint16).max - 1)
    return levels.take(depth)
