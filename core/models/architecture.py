"""What a model's streams are and how they are fed. Recipes choose it; models carry it."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

StreamName = Literal["color", "depth"]
CropRule = Literal["replicate", "warp", "pad"]


class Record(BaseModel):
    """Immutable data read from a file, where an unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class StreamSpec(Record):
    backbone: str  # a key of BACKBONES
    encoding: str = "rgb"  # for the depth stream, a key of ENCODINGS
    crop: CropRule = "pad"
    size: int = Field(ge=28, le=1024)  # the side of the network's input
    canvas: int | None = Field(default=None, le=1024)  # a larger square that `size` is cut from
    mask: bool = False  # hide what is not the object

    @property
    def canvas_size(self) -> int:
        return self.canvas or self.size

    @model_validator(mode="after")
    def _input_fits_canvas(self) -> Self:
        if self.canvas_size < self.size:
            raise ValueError("canvas must be at least size")
        return self


class Architecture(Record):
    color: StreamSpec
    depth: StreamSpec
    metric_size: bool = False  # the heads also see the object's size in metres
    stream_trust: bool = False  # fusion leaves out a stream that is blind

    def stream(self, name: StreamName) -> StreamSpec:
        return self.color if name == "color" else self.depth
