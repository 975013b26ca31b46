"""What label files say, before any picture has been looked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from core import images
from core.enlarging import Size
from core.frame import Box, Mask
from core.project.names import clean_name
from core.system.errors import UserError
from training.datasets.dataset import Label
from training.datasets.label_files.coco_format import Capture, RunLengths
from training.datasets.outlines import Polygons, filled

MAX_SHAPES = 2000  # of one picture; each may need a mask as large as that

_SAME_OBJECT_IOU = 0.8  # of a box and an outline whose classes differ

Extent = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True, slots=True)
class Shape:
    name: str
    extent: Extent | None  # None for that of the outline
    outline: Polygons | RunLengths | None = None
    model_labelled: bool = False


@dataclass
class LabelledPicture:
    names: Sequence[str]  # by which it may be found, the likeliest first
    source: Path  # the label file
    shapes: list[Shape] = field(default_factory=list)
    canvas: Size | None = None  # what the shapes' numbers run up to, if the file says
    in_fractions: bool = False
    capture: Capture = field(default_factory=Capture)
    root: Path | None = None  # the folder that the names start from, if they are paths
    hint: str = ""  # the name of the pictures' folder, perhaps
    has_twins: bool = False  # Label Studio makes two shapes of an object's box and its outline
    has_names: bool = True  # for its classes, and not only numbers
    is_whole: bool = True  # none of its shapes was unreadable
    slack_px: int = 0  # how far the format's rounding may move a side

    def labels(self, size: Size, skipped: list[str]) -> list[Label]:
        """For the picture at this size."""
        if len(self.shapes) > MAX_SHAPES:
            raise UserError(f"{self.source} gives {self.names[0]} over {MAX_SHAPES:,} labels.")
        parts = self._parts(size, skipped)
        return [part.label() for part in (_joined(list(parts)) if self.has_twins else parts)]

    def _parts(self, size: Size, skipped: list[str]) -> Iterator["_Part"]:
        width, height = (1, 1) if self.in_fractions else self.canvas or size
        zoom, bounds = (size[0] / width, size[1] / height), Box(0, 0, *size)
        for shape in self.shapes:
            try:
                yield _Part.of(shape, zoom, bounds)
            except UserError as error:
                self.leave_out(skipped, f"{self.source}, in {self.names[0]}: {error}")

    def leave_out(self, skipped: list[str], reason: str) -> None:
        skipped.append(reason)
        self.is_whole = False


@dataclass
class LabelFiles:
    layout: str
    pictures: list[LabelledPicture] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Part:
    name: str
    box: Box
    mask: Mask | None
    model_labelled: bool
    other_name: str | None = None

    @classmethod
    def of(cls, shape: Shape, zoom: tuple[float, float], bounds: Box) -> Self:
        name, outline, whole = clean_name(shape.name), shape.outline, None
        if isinstance(outline, RunLengths):
            whole = outline.mask().view(np.uint8)
            if whole.shape != (bounds.height, bounds.width):
                whole = cv2.resize(whole, bounds[2:], interpolation=cv2.INTER_NEAREST_EXACT)
        if shape.extent:
            box = _rounded(shape.extent, zoom)
        elif isinstance(outline, RunLengths):
            left, top, width, height = cv2.boundingRect(whole)
            box = Box(left, top, left + width, top + height)
        elif outline:
            points = np.concatenate(outline).reshape(-1, 2)
            box = _rounded([*points.min(0).tolist(), *points.max(0).tolist()], zoom)
        else:
            raise UserError(f"The {name!r} label has no box and no outline.")
        if not (box := box.intersection(bounds)).area:
            raise UserError(f"The {name!r} box is empty or lies outside its picture.")
        mask = None if whole is None else whole[box.slices] > 0
        if outline and not isinstance(outline, RunLengths):
            mask = filled(outline, box, zoom)
        has_mask = mask is not None and mask.any()
        return cls(name, box, mask if has_mask else None, shape.model_labelled)

    def label(self) -> Label:
        mask = None if self.mask is None else images.encode_mask(self.mask)
        return Label(self.name, self.box, mask, self.model_labelled, self.other_name)

    def with_outline(self, other: "_Part") -> Self:
        assert other.mask is not None
        mask = np.zeros((self.box.height, self.box.width), bool) if self.mask is None else self.mask
        shared = self.box.intersection(other.box)
        inside = shared.moved(-other.box.left, -other.box.top).slices
        mask[shared.moved(-self.box.left, -self.box.top).slices] |= other.mask[inside]
        other_name = other.name if other.name != self.name else self.other_name
        return replace(self, mask=mask, other_name=other_name)


def _rounded(extent: Sequence[float], zoom: tuple[float, float]) -> Box:
    return Box(*(round(side * factor) for side, factor in zip(extent, zoom * 2, strict=True)))


def _joined(parts: list[_Part]) -> list[_Part]:
    """Each outline becomes the mask of the box that it fits best, if any."""
    boxes, alone = [part for part in parts if part.mask is None], []
    for outline in (part for part in parts if part.mask is not None):
        fits = {
            place: (iou >= _SAME_OBJECT_IOU, each.name == outline.name, iou)
            for place, each in enumerate(boxes)
            if (iou := each.box.iou(outline.box)) >= _SAME_OBJECT_IOU
            or (each.name == outline.name and outline.box.lies_on(each.box))
        }
        if fits:
            best = max(fits, key=fits.__getitem__)
            boxes[best] = boxes[best].with_outline(outline)
        else:
            alone.append(outline)
    return boxes + alone
