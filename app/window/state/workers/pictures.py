"""The views that the window offers, and how a frame becomes each of them."""

from collections.abc import Mapping

import numpy as np

from core.depth.encodings import ENCODINGS
from core.frame import Frame, Picture

COLOR = "color"
VIEW_TITLES = {COLOR: "Colour"} | {key: each.title for key, each in ENCODINGS.items()}
DEFAULT_VIEWS = (COLOR, "gray", "jet", "normals")


def stride(frame: Frame, shown_width: int) -> int:
    """How many pixels to skip, so that a small view costs little."""
    return max(frame.bounds.width // max(shown_width, 1), 1)


def depth_pictures(frame: Frame, widths: Mapping[str, int]) -> dict[str, Picture]:
    """Encode the depth for each view, no finer than the view can show."""
    pictures = {}
    for key, width in widths.items():
        step = stride(frame, width)
        depth = np.ascontiguousarray(frame.depth_mm[::step, ::step])
        pictures[key] = ENCODINGS[key].encode(depth, frame.intrinsics.scaled(1 / step, 1 / step))
    return pictures
