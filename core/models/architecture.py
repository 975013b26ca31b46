"""What a model's streams are and how they are fed. Recipes choose it; models carry it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from core.depth.encodings import ENCODINGS
from core.models.backbones import TIMM_PREFIX, backbone_named
from core.system.validated import Validated

StreamName = Literal["color", "depth"]
STREAM_NAMES: tuple[StreamName, StreamName] = ("color", "depth")
CropRule = Literal["replicate", "warp", "pad"]
LEAST_VARIANCE = 0.01


class Measured(Validated):
    """A timm backbone's features, noted with its weights so that using them needs no torch."""

    width: int = Field(ge=1, le=1 << 16)
    variance: float = Field(ge=LEAST_VARIANCE, le=1)  # in all, at unit length, over the probes


class StreamSpec(Validated):
    backbone: str  # a key of BACKBONES, or timm/NAME
    encoding: str = "rgb"  # for the depth stream, a key of ENCODINGS
    crop: CropRule = "pad"
    size: int = Field(ge=28, le=1024)  # the side of the network's input
    canvas: int | None = Field(default=None, le=1024)  # a larger square that `size` is cut from
    mask: bool = False  # hide what is not the object
    focus: bool = False  # see the whole crop, but pool features over the object alone
    margin: float = Field(default=0, ge=0, le=1)  # the least room around the object, by its size
    measured: Measured | None = Field(default=None, exclude_if=lambda each: each is None)

    @property
    def is_timm(self) -> bool:
        return self.backbone.startswith(TIMM_PREFIX)

    @property
    def width(self) -> int:
        """Of the stream's features."""
        if width := backbone_named(self.backbone).width or (self.measured and self.measured.width):
            return width
        raise ValueError(f"the features of {self.backbone} have not been measured")

    @property
    def needs_mask(self) -> bool:
        return self.mask or self.focus or self.margin > 0

    @property
    def canvas_size(self) -> int:
        return self.canvas or self.size

    @property
    def input_shape(self) -> tuple[int, int, int]:
        return self.size, self.size, 4 if self.focus else 3

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        backbone = backbone_named(self.backbone)
        if self.size < backbone.least_size or self.size % backbone.size_step:
            raise ValueError(
                f"size must be at least {backbone.least_size} and a multiple of "
                f"{backbone.size_step} for {self.backbone}"
            )
        if self.canvas_size < self.size:
            raise ValueError("canvas must be at least size")
        return self


class Architecture(Validated):
    color: StreamSpec
    depth: StreamSpec
    metric_size: bool = False  # the heads also see the object's size in metres
    stream_trust: bool = False  # fusion leaves out a stream that is blind

    @property
    def needs_mask(self) -> bool:
        return self.metric_size or self.color.needs_mask or self.depth.needs_mask

    def stream(self, name: StreamName) -> StreamSpec:
        return self.color if name == "color" else self.depth

    @model_validator(mode="after")
    def _encodings_exist(self) -> Self:
        if self.color.encoding != "rgb":
            raise ValueError("color.encoding must be rgb")
        if self.depth.encoding not in ENCODINGS:
            raise ValueError(f"depth.encoding must be one of {', '.join(ENCODINGS)}")
        return self
