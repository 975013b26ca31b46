"""From the streams' features to class probabilities, and to how familiar an object is.

Each stream remembers exemplars of the taught objects. Its *recall* for a class is a weighted sum
of similarities to them: near 1 for what it was taught, and near 0 far from everything taught.
Closed-form classifiers scale the recall; classifiers trained by back-propagation read the features.

`forward` runs on NumPy arrays and on torch tensors, so the CPU, the CUDA graph and the ONNX export
share one definition.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from core.frame import Floats
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.cues import SHAPE, TRUST

Array = Any  # of NumPy or of torch
STRICTNESS_RANGE = 0.5  # of familiarity, from one end of the slider to the other


class Layer(NamedTuple):
    weight: Floats  # outputs x inputs, as in torch
    bias: Floats


@dataclass(frozen=True, eq=False)
class Rows:
    """Arrays with one row per object."""

    def __len__(self) -> int:
        return len(self.arrays()[0])

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(array[rows] for array in self.arrays()))

    def arrays(self) -> list[Floats]:
        return [getattr(self, each.name) for each in fields(self)]

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(part.arrays() for part in parts), strict=True)))


@dataclass(frozen=True, eq=False)
class Features(Rows):
    color: Floats
    depth: Floats
    cues: Floats


@dataclass(frozen=True, eq=False)
class Scores(Rows):
    fused: Floats  # probabilities, over the taught classes alone
    color: Floats
    depth: Floats
    trust: Floats  # in colour and in depth, from 0 to 1
    familiarity: Floats  # 0 is the project's own threshold for "unknown"

    def known(self, strictness: float = 0.5) -> NDArray[np.bool_]:
        return self.familiarity >= (strictness - 0.5) * STRICTNESS_RANGE


@dataclass(frozen=True, eq=False)
class Heads:
    classes: tuple[str, ...]
    streams: tuple[StreamName, ...]  # those that had data to learn from
    adopted: bool  # the classifiers were trained by back-propagation
    tensors: Mapping[str, Floats]

    def scores(self, features: Features) -> Scores:
        return Scores(*self.forward(np, self.tensors, *features.arrays()))

    def forward(
        self, xp: Any, tensors: Mapping[str, Array], color: Array, depth: Array, cues: Array
    ) -> tuple[Array, ...]:
        """The fields of `Scores`. `xp` is the module, numpy or torch, that the arrays are from."""
        recalls = [
            similarity(xp, tensors, name, features, cues) @ tensors[f"{name}.recall"]
            for name, features in zip(STREAM_NAMES, (color, depth), strict=True)
        ]
        read = [color, depth] if self.adopted else recalls
        logits = [
            _through(tensors, "fusion", xp.concat(read, axis=1)),
            _through(tensors, "color", read[0]),
            _through(tensors, "depth", read[1]),
        ]
        mix = tensors["familiarity.mix"]
        best = [
            xp.amax(recall, axis=1, keepdims=True) - tensors["familiarity.thresholds"][index]
            for index, recall in enumerate([mix[0] * recalls[0] + mix[1] * recalls[1], *recalls])
        ]
        trust = xp.clip(cues[:, TRUST], tensors["trust.least"], tensors["trust.most"])
        sees_color, sees_depth = trust[:, :1], trust[:, 1:]
        # Both streams decide together as far as both see; a blind one leaves it to the other.
        shares = [
            sees_color * sees_depth,
            sees_color * (1 - sees_depth),
            sees_depth * (1 - sees_color),
        ]
        fused = sum(share * each for share, each in zip(shares, logits, strict=True))
        familiarity = sum(share * each for share, each in zip(shares, best, strict=True))
        familiarity = familiarity - (1 - sum(shares))  # nothing is familiar to the blind
        probabilities = (_softmax(xp, each) for each in (fused, *logits[1:]))
        return (*probabilities, trust, familiarity[:, 0])


def embed(
    xp: Any, tensors: Mapping[str, Array], name: StreamName, features: Array, cues: Array
) -> Array:
    """A point per object, in a space where squared distance is dissimilarity."""
    length = (features * features).sum(axis=1, keepdims=True) ** 0.5
    parts = [features / (length + 1e-6), cues[:, SHAPE]]
    return xp.concat(parts, axis=1) * tensors[f"{name}.metric"] - tensors[f"{name}.centre"]


def similarity(
    xp: Any, tensors: Mapping[str, Array], name: StreamName, features: Array, cues: Array
) -> Array:
    """Of each object to each of the stream's exemplars, from 0 to 1."""
    points, exemplars = embed(xp, tensors, name, features, cues), tensors[f"{name}.exemplars"]
    own = (points * points).sum(axis=1, keepdims=True)
    return xp.exp(2 * points @ exemplars.T - own - tensors[f"{name}.exemplar_squares"])


def layer_tensors(head: str, layers: list[Layer]) -> dict[str, Floats]:
    return {
        f"{head}.{index}.{part}": np.ascontiguousarray(array, np.float32)
        for index, layer in enumerate(layers)
        for part, array in layer._asdict().items()
    }


def _through(tensors: Mapping[str, Array], head: str, values: Array) -> Array:
    index = 0
    while f"{head}.{index}.weight" in tensors:
        values = values.clip(min=0) if index else values
        values = values @ tensors[f"{head}.{index}.weight"].T + tensors[f"{head}.{index}.bias"]
        index += 1
    return values


def _softmax(xp: Any, logits: Array) -> Array:
    odds = xp.exp(logits - xp.amax(logits, axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
