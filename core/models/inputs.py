"""From a frame and a box to what the networks see: the same in training, evaluation and use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from core.depth.encodings import ENCODINGS
from core.depth.metric_normals import NO_SURFACE
from core.finding.masks import mask_in_box
from core.frame import Box, Floats, Frame, Mask, Region
from core.models import cues
from core.models.architecture import STREAM_NAMES, Architecture, StreamSpec
from core.models.cropping import Image, centre, squared
from core.models.upright import upright


@dataclass(frozen=True, eq=False)
class Inputs:
    """One object. A stream's picture has a fourth channel where it has a focus."""

    color: Image
    depth: Image
    cues: Floats


class Batch(NamedTuple):
    color: NDArray[np.uint8]
    depth: NDArray[np.uint8]
    cues: Floats


class Crops:
    """A batch from one frame, whose parts are made when first read: a network can run meanwhile.

    Taking each step for all objects before the next also keeps its code in the processor's cache.
    """

    def __init__(self, frame: Frame, regions: Sequence[Region], architecture: Architecture) -> None:
        self._architecture = architecture
        self._views = [upright(frame, _masked(frame, region, architecture)) for region in regions]

    @cached_property
    def color(self) -> NDArray[np.uint8]:
        return self._pictures(self._architecture.color)

    @cached_property
    def depth(self) -> NDArray[np.uint8]:
        return self._pictures(self._architecture.depth)

    @cached_property
    def cues(self) -> Floats:
        return np.stack([cues.measure(*view) for view in self._views])

    def inputs(self) -> list[Inputs]:
        """Copies, so that keeping one does not keep the whole batch."""
        rows = zip(self.color, self.depth, self.cues, strict=True)
        return [Inputs(*(part.copy() for part in row)) for row in rows]

    def _pictures(self, spec: StreamSpec) -> NDArray[np.uint8]:
        return np.stack([_picture(*view, spec) for view in self._views])


def prepare(frame: Frame, region: Region, architecture: Architecture) -> Inputs:
    frame, region = upright(frame, _masked(frame, region, architecture))
    color, depth = (_picture(frame, region, architecture.stream(name)) for name in STREAM_NAMES)
    return Inputs(color, depth, cues.measure(frame, region))


def stack(inputs: Sequence[Inputs]) -> Batch:
    return Batch(*(np.stack([getattr(each, part) for each in inputs]) for part in Batch._fields))


def canvas(frame: Frame, region: Region, spec: StreamSpec) -> Image:
    """The square that the network's input is cut from: at random in training, else centred."""
    if spec.margin:
        region = _with_margin(frame, region, spec.margin)
    box = region.box
    if spec.encoding == "rgb":
        picture = frame.rgb[box.slices]
        if spec.mask:
            picture = np.where(
                _mask(frame, region)[..., None], picture, np.array(NO_SURFACE, np.uint8)
            )
    else:
        # Pixels beyond what the canvas can show would be encoded only to be thrown away.
        step = max(1, max(box.width, box.height) // spec.canvas_size)
        depth = frame.depth_mm[box.slices][::step, ::step]
        if spec.mask:
            depth = depth * _mask(frame, region)[::step, ::step]
        camera = frame.intrinsics.shifted(box.left, box.top).scaled(1 / step, 1 / step)
        picture = ENCODINGS[spec.encoding].encode(np.ascontiguousarray(depth), camera)
    picture = squared(picture, spec.canvas_size, spec.crop)
    if not spec.focus:
        return picture
    focus = squared(_mask(frame, region) * np.uint8(255), spec.canvas_size, spec.crop, fill=(0,))
    return cv2.insertChannel(focus, cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA), 3)


def _picture(frame: Frame, region: Region, spec: StreamSpec) -> Image:
    return centre(canvas(frame, region, spec), spec.size)


def _masked(frame: Frame, region: Region, architecture: Architecture) -> Region:
    """With its mask, if any step needs one, so that it is found only once."""
    if architecture.needs_mask:
        return Region(region.box, _mask(frame, region))
    return region


def _with_margin(frame: Frame, region: Region, margin: float) -> Region:
    """A box that is loose enough already is left as it is."""
    box, mask = region.box, _mask(frame, region).view(np.uint8)
    x, y, width, height = cv2.boundingRect(mask)
    room = round(margin * (width * height) ** 0.5)
    wider = Box(
        box.left + min(x - room, 0),
        box.top + min(y - room, 0),
        box.left + max(x + width + room, box.width),
        box.top + max(y + height + room, box.height),
    ).intersection(frame.bounds)
    added = box.top - wider.top, wider.bottom - box.bottom, box.left - wider.left
    padded = cv2.copyMakeBorder(mask, *added, wider.right - box.right, cv2.BORDER_CONSTANT)
    return Region(wider, padded.view(np.bool_))


def _mask(frame: Frame, region: Region) -> Mask:
    """Where depth shows no object in a bare box, all of the box counts."""
    box = region.box
    mask = mask_in_box(frame, box) if region.mask is None else region.mask
    return np.ones((box.height, box.width), bool) if mask is None else mask
