"""Frames and labelled objects on disk, described cheaply and loaded only when needed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from core import images
from core.enlarging import Size, enlarged
from core.frame import Box, Depth, Frame, Intrinsics, Region
from core.system.errors import UserError

MILLIMETRES = 1000.0
# What a class means: this very object, things of its kind, or whatever its samples suggest.
Scope = Literal["auto", "object", "kind"]


@dataclass(frozen=True, slots=True)
class FrameFiles:
    color: Path | None  # None in depth-only data, which loads as black
    depth: Path
    intrinsics: Intrinsics
    depth_scale: float = MILLIMETRES  # units per metre
    time_s: float = 0.0
    index: int = 0
    rotated_bits: bool = False  # see `images.unrotated`

    def load_depth(self) -> Depth:
        """At the size of the colour, where it is stored smaller."""
        return self._depth(images.read_size(self.color) if self.color else None)

    def load(self) -> Frame:
        rgb = None if self.color is None else images.read_color(self.color)
        depth = self._depth(None if rgb is None else (rgb.shape[1], rgb.shape[0]))
        if rgb is None:
            rgb = np.zeros((*depth.shape, 3), np.uint8)
        return Frame(rgb, depth, self.intrinsics, self.time_s, self.index)

    def _depth(self, size: Size | None) -> Depth:
        numbers = images.read_raw_depth(self.depth)
        if self.rotated_bits:
            numbers = images.unrotated(numbers)
        if size:
            numbers = enlarged(numbers, size, self.depth, self.color)
        return images.to_millimetres(numbers, self.depth_scale)


@dataclass(frozen=True, slots=True)
class Sample:
    """One labelled view of one object, from a project or straight from a dataset."""

    key: str  # unique, and new whenever the pixels, box or mask change; not tied to the label
    label: str
    group: str  # the session or object instance; validation holds out whole groups
    files: FrameFiles
    box: Box | None = None  # None where the whole image is the object
    mask: Path | bytes | None = None  # an image of the box's size, or its encoded bytes
    model_labelled: bool = False  # a model chose the label, and nobody has reviewed it

    def region(self, frame: Frame) -> Region:
        """The object's place in `frame`, which is what `files.load()` returned."""
        box = (self.box or frame.bounds).intersection(frame.bounds)
        if not box.area:
            raise UserError(f"The {self.label!r} box lies outside {self.files.depth}.")
        mask = None if self.mask is None else images.read_mask(self.mask)
        if mask is not None and mask.shape != (box.height, box.width):
            raise UserError(f"The mask of {self.files.depth} does not have the size of its box.")
        return Region(box, mask)
