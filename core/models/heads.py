"""From the streams' features to class probabilities, and to how familiar an object is.

Two things speak for a class. Kernel ridge *regression* on each stream's exemplars tells kinds
apart. The object's *likeness* to the class tells one object from another of its kind, and tells a
stranger without a junk class. Closed-form classifiers weigh both; those trained by back-propagation
read the features.

`forward` runs on NumPy arrays and on torch tensors, so the CPU, the CUDA graph and the ONNX export
share one definition.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from core.frame import Floats
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.blind_spots import NEVER, Array, Group, weigh_groups
from core.models.cues import SHAPE, TRUST, WHOLE
from core.models.likeness import (
    ASPECTS,
    distances,
    likeness,
    objection,
    points_of,
    squared_distances,
    telling,
)

# Familiarity is in log-odds. These two are part of a model's definition.
ODDS_AT_THRESHOLD = 0.4  # the log-odds of being no stranger
STRICTNESS_RANGE = 8.0  # of familiarity, from one end of the slider to the other

CUT_ALLOWANCE = 0.7  # part of an object is less like its class than all of it
OUT_OF_THE_QUESTION = 15.0
DECISIVE = 10.0  # makes a comparison steep, but leaves it continuous for every engine to agree on
CONFUSION = "held_out.confusion"  # a tensor of counts, by true class and by the name given
OF_CLASS = "classes."  # starts the key of each tensor that has a row for each class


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

    def margin(self, strictness: float) -> Floats:
        return self.familiarity - (strictness - 0.5) * STRICTNESS_RANGE

    def known(self, strictness: float = 0.5) -> NDArray[np.bool_]:
        return self.margin(strictness) >= 0

    def chances(self) -> Floats:
        """Of each class being right, allowing for the object's being a stranger."""
        return self.fused * (1 + np.tanh((ODDS_AT_THRESHOLD + self.familiarity[:, None]) / 2)) / 2

    def confidence(self) -> Floats:
        return self.chances().max(axis=1)


@dataclass(frozen=True, eq=False)
class Heads:
    classes: tuple[str, ...]
    streams: tuple[StreamName, ...]  # those that had data to learn from
    backpropagated: bool  # the classifiers were trained so, and not fitted in closed form
    tensors: Mapping[str, Floats]

    def scores(self, features: Features) -> Scores:
        return Scores(*self.forward(np, self.tensors, *features.arrays()))

    def without(self, places: Collection[int]) -> Self:
        """Objects of the classes in these places become strangers."""
        kept = [place for place in range(len(self.classes)) if place not in places]
        tensors = dict(self.tensors)
        by_class = [key for key in tensors if key.startswith(OF_CLASS)]
        for head in "fusion", *STREAM_NAMES:
            last = _layer_names(tensors, head)[-1]
            by_class += [f"{last}.weight", f"{last}.bias"]
        tensors |= {key: tensors[key][kept] for key in by_class}
        tensors[CONFUSION] = tensors[CONFUSION][np.ix_(kept, kept)]
        return replace(self, classes=tuple(self.classes[place] for place in kept), tensors=tensors)

    @cached_property
    def has_blind_spots(self) -> bool:
        """Whether some class was never seen by one of its streams."""
        return not all(self.tensors[f"classes.seen_in_{name}"].all() for name in self.streams)

    def forward(
        self, xp: Any, tensors: Mapping[str, Array], color: Array, depth: Array, cues: Array
    ) -> tuple[Array, ...]:
        """The fields of `Scores`. `xp` is the module, numpy or torch, that the arrays are from."""
        features: dict[StreamName, Array] = {"color": color, "depth": depth}
        embedded = {name: embed(xp, tensors, name, features[name], cues) for name in STREAM_NAMES}
        alike, objections = _likenesses(xp, tensors, "classes", embedded, cues)
        if not self.backpropagated:
            color, depth = (
                similarity(xp, tensors, name, embedded[name]) @ tensors[f"{name}.regression"]
                for name in STREAM_NAMES
            )
        logits = [
            _classify(tensors, "fusion", xp.concat([color, depth], axis=1)),
            _classify(tensors, "color", color),
            _classify(tensors, "depth", depth),
        ]
        logits = [
            each + tensors["likeness_gains"][n] * telling(xp, evidence)
            for n, (each, evidence) in enumerate(zip(logits, each_head(*alike), strict=True))
        ]

        trust = xp.clip(cues[:, TRUST], tensors["trust.least"], tensors["trust.most"])
        # Part of an object has another size and shape than all of it, so depth counts for less.
        cut = (1 - cues[:, WHOLE]) * tensors["trust.cut"]
        sight = _Sight(trust[:, :1], trust[:, 1:], cut)
        seen = [tensors[f"classes.seen_in_{name}"] for name in STREAM_NAMES]
        # A stream has no say on a class that it never saw.
        of_classes = _Sight(sight.color * seen[0], sight.depth * seen[1], cut)
        evidence = each_head(alike[0] - objections[0], alike[1] - objections[1])
        margins = [each - tensors["classes.thresholds"][:, n] for n, each in enumerate(evidence)]
        margin = of_classes.blended(margins) + CUT_ALLOWANCE * xp.sign(cut)
        margin = margin - OUT_OF_THE_QUESTION * (1 - of_classes.color) * (1 - of_classes.depth)

        # With both streams blind nothing is named, but a poor picture still ranks the classes.
        fused = sight.blended(logits) + (1 - sight.color) * (1 - sight.depth) * logits[1]
        if self.has_blind_spots:
            both, log_chances = seen[0] * seen[1], -xp.log(1 + xp.exp(-ODDS_AT_THRESHOLD - margin))
            single = [Group(seen[n] - both, logits[1 + n]) for n in range(len(seen))]
            fused = weigh_groups(xp, Group(both, fused), single, log_chances)
        if "classes.denied" in tensors:
            rivals = sight.blended(
                each_head(*_likenesses(xp, tensors, "counter", embedded, cues)[0])
            )
            denied = _denied(
                xp, tensors["classes.denied"], rivals, sight.blended(each_head(*alike))
            )
            fused, margin = (each - OUT_OF_THE_QUESTION * denied for each in (fused, margin))
        behind = xp.amax(fused, axis=1, keepdims=True) - fused
        familiarity = xp.amax(margin - DECISIVE * behind, axis=1)  # to the class that it is given
        return (*(_softmax(xp, each) for each in (fused, *logits[1:])), trust, familiarity)


class _Sight(NamedTuple):
    color: Array  # from 0 (blind) to 1
    depth: Array
    cut: Array  # the share of depth's say that goes to colour

    def blended(self, heads: Sequence[Array]) -> Array:
        """Both streams decide together as far as both see; a blind one leaves it to the other."""
        both, color, depth = heads
        return (
            self.color * self.depth * (both + self.cut * (color - both))
            + self.color * (1 - self.depth) * color
            + self.depth * (1 - self.color) * depth
        )


def each_head(color: Array, depth: Array) -> list[Array]:
    """Evidence for the streams together, and for each alone."""
    return [color + depth, color, depth]


def _likenesses(
    xp: Any,
    tensors: Mapping[str, Array],
    of: str,
    embedded: Mapping[StreamName, Array],
    cues: Array,
) -> tuple[list[Array], list[Array]]:
    """In each stream, to the classes or the counter-examples; and each stream's objections."""
    alike: list[Array] = [0, 0]
    objections: list[Array] = [0, 0]
    for name, aspect in ASPECTS.items():
        found = distances(xp, tensors, f"{of}.{name}", points_of(aspect, embedded, cues))
        stream, weights = STREAM_NAMES.index(aspect.stream), tensors[f"{of}.{name}.weights"]
        alike[stream] = alike[stream] + weights * likeness(xp, aspect, found)
        objections[stream] = objections[stream] + weights * objection(aspect, found, cues[:, WHOLE])
    return alike, objections


def _denied(xp: Any, denials: Array, rivals: Array, alike: Array) -> Array:
    """1 where an object is more like something that is not a class than like that class."""
    best_rival = xp.amax(rivals[:, None, :] + NEVER * (1 - denials), axis=2)
    return (DECISIVE * (best_rival - alike) + 1).clip(min=0, max=1)


def embed(
    xp: Any, tensors: Mapping[str, Array], name: StreamName, features: Array, cues: Array
) -> Array:
    """A point per object, in a space where squared distance is dissimilarity."""
    nuisance = tensors[f"{name}.nuisance"]
    parts = [unit_length(features - features @ nuisance.T @ nuisance), cues[:, SHAPE]]
    return xp.concat(parts, axis=1) * tensors[f"{name}.metric"] - tensors[f"{name}.centre"]


def unit_length(rows: Array) -> Array:
    return rows / ((rows * rows).sum(axis=1, keepdims=True) ** 0.5 + 1e-6)


def similarity(xp: Any, tensors: Mapping[str, Array], name: StreamName, points: Array) -> Array:
    """Of each embedded object to each of the stream's exemplars, from 0 to 1."""
    exemplars, squares = tensors[f"{name}.exemplars"], tensors[f"{name}.exemplar_squares"]
    return xp.exp(-squared_distances(points, exemplars, squares))


def layer_tensors(head: str, layers: list[Layer]) -> dict[str, Floats]:
    return {
        f"{head}.{index}.{part}": np.ascontiguousarray(array, np.float32)
        for index, layer in enumerate(layers)
        for part, array in layer._asdict().items()
    }


def _classify(tensors: Mapping[str, Array], head: str, values: Array) -> Array:
    for index, layer in enumerate(_layer_names(tensors, head)):
        values = values.clip(min=0) if index else values
        values = values @ tensors[f"{layer}.weight"].T + tensors[f"{layer}.bias"]
    return values


def _layer_names(tensors: Mapping[str, Array], head: str) -> list[str]:
    count = sum(key.startswith(f"{head}.") and key.endswith(".weight") for key in tensors)
    return [f"{head}.{index}" for index in range(count)]


def _softmax(xp: Any, logits: Array) -> Array:
    odds = xp.exp(logits - xp.amax(logits, axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
