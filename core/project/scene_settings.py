"""What the user can set about finding and locating objects."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from core.frame import Box
from core.locating.transform import Matrix, checked_transform
from core.system.validated import Validated

FARTHEST_M = 10.0

Fraction = Annotated[float, Field(ge=0, le=1)]


class RegionOfInterest(Validated):
    """A part of the picture in fractions of its size, so that it outlasts a new resolution."""

    left: Fraction = 0.0
    top: Fraction = 0.0
    right: Fraction = 1.0
    bottom: Fraction = 1.0

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.left >= self.right or self.top >= self.bottom:
            raise ValueError("left must be less than right, and top less than bottom")
        return self

    def box(self, bounds: Box) -> Box:
        """The region in the pixels of a picture with these bounds."""
        return Box(
            round(self.left * bounds.width),
            round(self.top * bounds.height),
            round(self.right * bounds.width),
            round(self.bottom * bounds.height),
        )


class SceneSettings(Validated):
    """The range and the region limit what is found; boxes that the user draws are exempt."""

    find: bool = True
    look_closely: bool = True  # with the segmenter; otherwise depth alone finds and outlines
    near_m: float = Field(default=0.1, ge=0, le=FARTHEST_M)
    far_m: float = Field(default=2.5, gt=0, le=FARTHEST_M)
    region: RegionOfInterest = RegionOfInterest()
    transform: Annotated[Matrix, AfterValidator(checked_transform)] | None = None  # camera to world

    @model_validator(mode="after")
    def _range_is_not_empty(self) -> Self:
        if self.near_m >= self.far_m:
            raise ValueError("the near limit must be less than the far limit")
        return self
