"""What a recipe can say: the streams, where their weights come from, and the stages."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, Strict, model_validator

from core.models.architecture import STREAM_NAMES, Architecture, StreamName
from core.system.validated import Validated

PRETRAINED, RANDOM = "pretrained", "random"
MAX_STAGES = 20

# Strict, or `true` would be read as 1.
Count = Annotated[int, Strict(), Field(ge=1, le=10_000_000)]
Rate = Annotated[float, Strict(), Field(gt=0, le=10)]
Fraction = Annotated[float, Strict(), Field(ge=0, le=1)]
StageName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")]


class Drop(Validated):
    """From iteration `at` on, a step schedule uses this learning rate."""

    at: Count
    learning_rate: Rate


class Stage(Validated):
    """One run of back-propagation. The descriptions are the wizard's tooltips."""

    trains: Literal["color", "depth", "fusion"] = Field(
        description="One stream with its classifier, or the fusion network."
    )
    layers: Literal["all", "fully_connected", "none"] | Count = Field(
        description="Which layers of the streams learn; a number means that many last blocks."
    )
    iterations: Count = Field(description="The most updates that the stage makes.")
    epochs: Count | None = Field(None, description="The most passes over the training samples.")
    iterations_per_core: Count | None = Field(
        None, description="Without a GPU, the most updates for each processor core."
    )
    batch_size: Annotated[int, Strict()] = Field(
        ge=1, le=4096, description="The samples behind each update."
    )
    accumulate: Count = Field(1, description="Split each batch in this many parts, to save memory.")
    optimizer: Literal["sgd", "adamw"] = Field("sgd", description="How weights are updated.")
    learning_rate: Rate = Field(description="The size of the first updates.")
    momentum: Fraction = Field(0.9, lt=1, description="How much of each update carries on.")
    weight_decay: Fraction = Field(0.0, description="How hard weights are pulled towards zero.")
    schedule: Literal["step", "polynomial", "cosine"] = Field(
        "step", description="How the learning rate falls."
    )
    drops: tuple[Drop, ...] = Field((), description="The steps of a step schedule.")
    power: Rate = Field(1.0, description="The exponent of a polynomial schedule.")
    warm_up: Fraction = Field(0.0, lt=1, description="The share of the stage spent speeding up.")
    anchor: Annotated[float, Strict()] = Field(
        0.0, ge=0, le=1000, description="How closely a stream keeps to its pretrained features."
    )
    patience: Count | None = Field(
        None, description="Stop after this many validations without a gain, keeping the best."
    )

    @property
    def streams(self) -> tuple[StreamName, ...]:
        """The streams that the stage runs."""
        return STREAM_NAMES if self.trains == "fusion" else (self.trains,)

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.batch_size % self.accumulate:
            raise ValueError("accumulate must divide batch_size")
        if any(first.at >= second.at for first, second in pairwise(self.drops)):
            raise ValueError("drops must be in the order of their iterations")
        return self


class Weights(Validated):
    """For each stream: "pretrained", "random", or the path of a file."""

    color: str = Field(default=PRETRAINED, min_length=1)
    depth: str = Field(default=PRETRAINED, min_length=1)

    @property
    def sources(self) -> dict[StreamName, Any]:
        """As `pretrained_streams` takes them."""
        named = zip(STREAM_NAMES, (self.color, self.depth), strict=True)
        return {name: each if each in (PRETRAINED, RANDOM) else Path(each) for name, each in named}

    @property
    def files(self) -> list[str]:
        return sorted({self.color, self.depth} - {PRETRAINED, RANDOM})


class Augmentation(Validated):
    random_crop: bool = True  # cut the input from anywhere in its canvas, not from the centre
    flip: bool = True
    views: Fraction = 0.0  # the chance that a sample is turned, reshaped, moved away or cut off
    # Views of each sample that closed-form heads learn from, beside the sample itself.
    head_views: Annotated[int, Strict(), Field(ge=0, le=100)] = 0
    noise: Fraction = 0.0  # the chance that a depth sample gets a pattern of missing readings


class Recipe(Validated):
    name: str = Field(min_length=1, max_length=100)
    summary: str = ""
    seed: Annotated[int, Strict(), Field(ge=0, lt=2**32)] = 0
    # Closed-form heads are those of teaching, fitted after the stages. Trained heads are the
    # classifiers and the fusion network as the stages left them.
    heads: Literal["closed_form", "trained"] = "closed_form"
    fusion_units: Annotated[int, Strict(), Field(ge=0, le=16384)] = 0  # 0: no fusion layer
    mean_image: bool = False  # subtract the mean training image, not ImageNet's mean colour
    balance_classes: bool = True
    architecture: Architecture
    weights: Weights = Weights()
    augmentation: Augmentation = Augmentation()
    stages: dict[StageName, Stage] = Field(default={}, max_length=MAX_STAGES)

    @model_validator(mode="after")
    def _settings_take_effect(self) -> Self:
        trained = [stage.trains for stage in self.stages.values()]
        if self.heads == "trained" and set(trained) != {"color", "depth", "fusion"}:
            raise ValueError('heads = "trained" needs stages that train color, depth and fusion')
        if self.heads == "trained" and trained[-1] != "fusion":
            raise ValueError("the last of the stages must train fusion")
        if self.augmentation.noise and not {"depth", "fusion"} & set(trained):
            raise ValueError("augmentation.noise needs a stage that trains depth")
        if (self.mean_image or self.augmentation.head_views) and not trained:
            raise ValueError("mean_image and augmentation.head_views need stages")
        if self.architecture.color.measured or self.architecture.depth.measured:
            raise ValueError("a stream's `measured` comes from its weights, and cannot be set")
        return self
