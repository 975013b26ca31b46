"""COCO's annotation file with the fields that depth needs, for export and import alike."""

from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from core.cameras.folders.sidecars import DepthScale, Lens
from core.frame import Box, Mask
from core.images import MAX_PIXELS

ANNOTATIONS_FILE = "annotations.json"

Pixels = Annotated[float, Field(ge=-1e6, le=1e6)]
Count = Annotated[int, Field(ge=0, le=MAX_PIXELS)]


class _Entry(BaseModel):
    """Other tools add keys of their own, which are ignored."""

    model_config = ConfigDict(allow_inf_nan=False)


class Category(_Entry):
    id: int
    name: str


class Image(_Entry):
    id: int
    file_name: str  # the same as depth_file_name where there is no colour
    width: Count
    height: Count
    depth_file_name: str
    depth_scale: DepthScale
    intrinsics: Lens
    time: float = 0.0
    session: str = ""


class RunLengths(_Entry):
    """A mask of the whole image, column by column, starting with a run of background."""

    size: tuple[Count, Count]  # height, width
    counts: list[Count]

    @model_validator(mode="after")
    def _covers_the_image(self) -> Self:
        if not sum(self.counts) == self.size[0] * self.size[1] <= MAX_PIXELS:
            raise ValueError("the counts do not add up to the size")
        return self

    @classmethod
    def of(cls, mask: Mask, box: Box, bounds: Box) -> Self:
        whole = np.zeros((bounds.height, bounds.width), bool, order="F")
        whole[box.slices] = mask
        edges = np.flatnonzero(np.diff(whole.ravel(order="F"), prepend=False))
        counts = np.diff(edges, prepend=0, append=whole.size)
        return cls(size=(bounds.height, bounds.width), counts=counts.tolist())

    def mask(self) -> Mask:
        return np.repeat(np.arange(len(self.counts)) % 2 == 1, self.counts).reshape(
            self.size, order="F"
        )


class PackedRunLengths(_Entry):
    counts: str


class Annotation(_Entry):
    id: int
    image_id: int
    category_id: int
    bbox: tuple[Pixels, Pixels, Pixels, Pixels]  # left, top, width, height
    area: float = 0
    iscrowd: int = 0
    segmentation: RunLengths | PackedRunLengths | list[list[float]] = []

    def box(self) -> Box:
        left, top, width, height = self.bbox
        return Box(round(left), round(top), round(left + width), round(top + height))


class CocoFile(_Entry):
    info: dict[str, object] = {}
    categories: list[Category]
    images: list[Image]
    annotations: list[Annotation]
