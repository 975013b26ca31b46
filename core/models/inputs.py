"""From a frame and a box to what the networks see: the same in training, evaluation and use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from core.depth.encodings import ENCODINGS
from core.depth.metric_normals import NO_SURFACE
from core.frame import Box, Floats, Frame, Mask, Region
from core.models import cues
from core.models.architecture import Architecture, StreamSpec
from core.models.cropping import Image, centre, squared
from core.scene.masks import mask_in_box

VERSION = 3  # part of every cache key: raise it when a crop, a cue or a network changes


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


def prepare(frame: Frame, region: Region, architecture: Architecture) -> Inputs:
    return prepare_all(frame, [region], architecture)[0]


def prepare_all(
    frame: Frame, regions: Sequence[Region], architecture: Architecture
) -> list[Inputs]:
    """Each step is taken for all objects before the next, while its code is in the CPU's cache."""
    specs = architecture.color, architecture.depth
    if architecture.metric_size or any(spec.needs_mask for spec in specs):
        regions = [Region(region.box, _mask(frame, region)) for region in regions]
    colors, depths = (
        [centre(canvas(frame, region, spec), spec.size) for region in regions] for spec in specs
    )
    return list(map(Inputs, colors, depths, [cues.measure(frame, region) for region in regions]))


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
