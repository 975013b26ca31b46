"""A model version: its description, its streams and its heads."""

from dataclasses import dataclass, field
from typing import Annotated, Self

from pydantic import AwareDatetime, Field, model_validator

from core.models.architecture import Architecture, StreamName
from core.models.definition import Definition, of_model
from core.models.heads import Heads
from core.models.sample_set import SampleSet
from core.models.streams import Streams
from core.system.validated import Validated

FORMAT = 2
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Validation(Validated):
    accuracy: dict[str, float | None]  # "fused", "color" and "depth", as fractions
    samples: int
    split: str  # what was held out, in words
    tests: float | None = Field(default=None, gt=0)  # independent ones, that the samples are worth


class TaughtClass(Validated):
    id: int | None  # in the project, where it outlasts renaming
    name: str


class Digests(Validated):
    color: Digest
    depth: Digest
    heads: Digest


class ModelCard(Validated):
    """The content of model.json."""

    format: int = FORMAT
    id: int = Field(default=0, exclude=True)  # the name of its folder
    created: AwareDatetime
    recipe: str
    shortened: bool  # its stages were capped or stopped early
    samples: int
    validation: Validation | None
    automatic: bool = False  # refitted after a lesson or an edit, and so may be pruned
    left_out: tuple[int, ...] = ()  # the ids of classes that it was asked not to learn
    architecture: Architecture
    definition: Definition = Field(default_factory=dict)
    classes: tuple[TaughtClass, ...] = Field(min_length=1)
    streams: tuple[StreamName, ...]
    backpropagated: bool
    digests: Digests

    @model_validator(mode="after")
    def _streams_are_measured(self) -> Self:
        for spec in self.architecture.color, self.architecture.depth:
            if spec.is_timm != bool(spec.measured):
                raise ValueError("a timm backbone, and no other, has `measured`")
        return self

    @property
    def score(self) -> float | None:
        """The fused accuracy on held-out samples. A lone class cannot be mistaken, so has none."""
        if self.validation is None or len(self.classes) == 1:
            return None
        return self.validation.accuracy.get("fused")

    @property
    def is_runnable(self) -> bool:
        """Whether today's inputs, networks and heads are those that it was made with."""
        return self.definition == of_model(self.architecture)


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    streams: Streams
    heads: Heads
    trained_on: SampleSet
    labelled: SampleSet = field(default_factory=SampleSet)  # those samples, each with its class

    def has_seen(self, sample_key: str) -> bool:
        return sample_key in self.trained_on or sample_key in self.streams.tuned_on
