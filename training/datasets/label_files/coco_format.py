"""COCO's annotation file with the fields that depth needs, for export and import alike."""

import re
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from core.cameras.folders.sidecars import DepthScale, Lens
from core.frame import Box, Mask
from core.images import MAX_PIXELS
from core.run_lengths import run_lengths
from core.system.errors import UserError, explain
from core.system.files import read_text

ANNOTATIONS_FILE = "annotations.json"
POLYGONS_FILE = "annotations/instances_default.json"  # the same labels, as labelling tools want
POLYGONS_DIGEST = "polygons_sha256"  # in the info of the first, to tell if the second was changed
MAX_JSON_BYTES = 256 << 20

Pixels = Annotated[float, Field(ge=-1e6, le=1e6)]
Count = Annotated[int, Field(ge=0, le=MAX_PIXELS)]
Id = Annotated[int | str, Field(union_mode="left_to_right")]
Content = TypeVar("Content", bound=BaseModel)


class Entry(BaseModel):
    """Other tools add keys of their own, which are ignored."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class Category(Entry):
    id: Id
    name: str


class Capture(Entry):
    """What only our exports say of a picture."""

    depth_file_name: str | None = None
    depth_scale: DepthScale | None = None
    intrinsics: Lens | None = None
    time: float = 0.0
    session: str = ""


class Image(Capture):
    id: Id
    file_name: str  # the same as depth_file_name where there is no colour
    width: Count | None = None
    height: Count | None = None


class RunLengths(Entry):
    """A mask of the whole image, column by column, starting with a run of background."""

    size: tuple[Count, Count]  # height, width
    counts: list[Count]

    @field_validator("counts", mode="before")
    @classmethod
    def _uncompressed(cls, counts: Any) -> Any:
        """pycocotools would give stray memory as the mask where the counts are too few.

        A character holds five bits, lowest first. From the fourth on, a number is a difference.
        """
        if not isinstance(counts, str):
            return counts
        numbers: list[int] = []
        for word in re.findall("[P-o]{0,6}[0-O]", counts):
            number = sum((ord(c) - ord("0") & 31) << 5 * place for place, c in enumerate(word))
            number -= (word[-1] >= "@") << 5 * len(word)  # the highest bit is the sign
            numbers.append(number + numbers[-2] if len(numbers) > 2 else number)
        return numbers

    @model_validator(mode="after")
    def _covers_the_image(self) -> Self:
        if not 0 < sum(self.counts) == self.size[0] * self.size[1] <= MAX_PIXELS:
            raise ValueError("the counts do not add up to the size")
        return self

    @classmethod
    def of(cls, mask: Mask, box: Box, bounds: Box) -> Self:
        return cls(size=(bounds.height, bounds.width), counts=run_lengths(mask, box, bounds))

    def mask(self) -> Mask:
        is_object = np.arange(len(self.counts)) % 2 == 1
        return np.repeat(is_object, self.counts).reshape(self.size, order="F")


class Attributes(Entry):
    """Datumaro and CVAT carry these along."""

    model_labelled: bool = False


class Annotation(Entry):
    id: Id | None = None
    image_id: Id
    category_id: Id
    bbox: tuple[Pixels, Pixels, Pixels, Pixels] | tuple[()] | None = None  # left, top, size
    area: float | None = None
    iscrowd: int | None = 0
    segmentation: RunLengths | list[list[Pixels]] | list[Pixels] | None = []
    attributes: Attributes | list[Any] | None = None


class CocoFile(Entry):
    info: Any = None
    categories: list[Category]
    images: list[Image]
    annotations: list[Annotation]

    def says(self, key: str) -> Any:
        return self.info.get(key) if isinstance(self.info, dict) else None


def read_json(path: Path, kind: type[Content], name: str) -> Content:
    """`name` completes "is not …"."""
    try:
        return kind.model_validate_json(read_text(path, MAX_JSON_BYTES))
    except ValidationError as error:
        raise UserError(f"{path} is not {name}: {explain(error)}.") from error
