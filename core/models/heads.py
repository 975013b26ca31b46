"""From the streams' features to class probabilities, and to how familiar an object is.

Each stream keeps exemplars of the taught objects, and uses an object's similarity to them, a
Gaussian kernel, twice. Kernel ridge *regression* tells the taught classes apart. Under a narrower
kernel, its likeness to each class's *prototype* tells a stranger without a junk class.
Closed-form classifiers weigh the regression; those trained by back-propagation read the features.

`forward` runs on NumPy arrays and on torch tensors, so the CPU, the CUDA graph and the ONNX export
share one definition.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from core.frame import Floats
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.blind_spots import Array, Group, weigh_groups
from core.models.cues import SHAPE, TRUST, WHOLE

# These give familiarity its scale, and are part of a model's definition.
ODDS_AT_THRESHOLD, FAMILIARITY_SCALE = 1.5, 0.035  # of the logistic chance of being no stranger
STRICTNESS_RANGE = 0.4  # of familiarity, from one end of the slider to the other
CONFUSION = "held_out.confusion"  # a tensor of counts, by true class and by the name given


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

    def confidence(self) -> Floats:
        """The chance that the best class is right, allowing for its being a stranger."""
        return self.fused.max(axis=1) * (1 + np.tanh(_log_odds(self.familiarity) / 2)) / 2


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
        for name in STREAM_NAMES:
            tensors[f"{name}.prototypes"] = tensors[f"{name}.prototypes"][:, kept]
        for head in "fusion", *STREAM_NAMES:
            last = _layer_names(tensors, head)[-1]
            tensors |= {key: tensors[key][kept] for key in (f"{last}.weight", f"{last}.bias")}
        if CONFUSION in tensors:
            tensors[CONFUSION] = tensors[CONFUSION][np.ix_(kept, kept)]
        if "vetoes" in tensors:
            tensors["vetoes"] = tensors["vetoes"][:, kept]
        return replace(self, classes=tuple(self.classes[place] for place in kept), tensors=tensors)

    @cached_property
    def has_blind_spots(self) -> bool:
        """Whether some class was never seen by one of its streams."""
        return not all(_seen(np, self.tensors, name).all() for name in self.streams)

    def forward(
        self, xp: Any, tensors: Mapping[str, Array], color: Array, depth: Array, cues: Array
    ) -> tuple[Array, ...]:
        """The fields of `Scores`. `xp` is the module, numpy or torch, that the arrays are from."""
        near_color = similarity(xp, tensors, "color", color, cues)
        near_depth = similarity(xp, tensors, "depth", depth, cues)
        if not self.backpropagated:
            color = near_color @ tensors["color.regression"]
            depth = near_depth @ tensors["depth.regression"]
        logits = [
            _classify(tensors, "fusion", xp.concat([color, depth], axis=1)),
            _classify(tensors, "color", color),
            _classify(tensors, "depth", depth),
        ]
        likeness = best_likeness(
            xp,
            tensors["color_share"],
            _likeness(xp, tensors, "color", near_color),
            _likeness(xp, tensors, "depth", near_depth),
        )
        margins = [each - tensors["thresholds"][index] for index, each in enumerate(likeness)]
        trust = xp.clip(cues[:, TRUST], tensors["trust.least"], tensors["trust.most"])
        sees_color, sees_depth = trust[:, :1], trust[:, 1:]
        # Both streams decide together as far as both see; a blind one leaves it to the other.
        shares = [
            sees_color * sees_depth,
            sees_color * (1 - sees_depth),
            sees_depth * (1 - sees_color),
        ]
        # Part of an object has another size and shape than all of it, so depth counts for less.
        cut = (1 - cues[:, WHOLE]) * tensors["trust.cut"]
        logits[0] = logits[0] + cut * (logits[1] - logits[0])
        margins[0] = margins[0] + cut * (margins[1] - margins[0])
        fused = sum(share * each for share, each in zip(shares, logits, strict=True))
        familiarity: Array = sum(share * each for share, each in zip(shares, margins, strict=True))
        familiarity = familiarity - (1 - sum(shares))  # nothing is familiar to the blind
        if self.has_blind_spots:
            both = _seen(xp, tensors, "color") * _seen(xp, tensors, "depth")
            single = [
                _single_stream_group(xp, tensors, "color", both, near_color, logits[1], sees_color),
                _single_stream_group(xp, tensors, "depth", both, near_depth, logits[2], sees_depth),
            ]
            fused, familiarity = weigh_groups(xp, _group(xp, both, fused, familiarity), single)
        probabilities = (_softmax(xp, each) for each in (fused, *logits[1:]))
        fused, *alone = probabilities
        if "vetoes" in tensors:
            share = tensors["color_share"]
            near = share * near_color ** tensors["color.prototype_power"] + (1 - share) * near_depth
            is_nearer = xp.sign((near - likeness[0]).clip(min=0))
            vetoed = (is_nearer @ tensors["vetoes"] * fused).sum(axis=1, keepdims=True)
            familiarity = familiarity - vetoed
        return (fused, *alone, trust, familiarity[:, 0])


def _log_odds(familiarity: Array) -> Array:
    return ODDS_AT_THRESHOLD + familiarity / FAMILIARITY_SCALE


def _seen(xp: Any, tensors: Mapping[str, Array], name: StreamName) -> Array:
    """1 for each class of which the stream has an exemplar, else 0."""
    return xp.sign(xp.amax(xp.abs(tensors[f"{name}.prototypes"]), axis=0))


def _single_stream_group(
    xp: Any,
    tensors: Mapping[str, Array],
    name: StreamName,
    shared: Array,
    near: Array,
    logits: Array,
    trust: Array,
) -> Group:
    members = _seen(xp, tensors, name) - shared
    best = xp.amax(_likeness(xp, tensors, name, near, members), axis=1, keepdims=True)
    margin = best - tensors["thresholds"][1 + STREAM_NAMES.index(name)]
    return _group(xp, members, logits, trust * margin - (1 - trust))


def _group(xp: Any, members: Array, logits: Array, familiarity: Array) -> Group:
    return Group(members, logits, familiarity, -xp.log(1 + xp.exp(-_log_odds(familiarity))))


def _likeness(
    xp: Any, tensors: Mapping[str, Array], name: StreamName, near: Array, among: Array = 1
) -> Array:
    """To each class and, so that a view unlike its class is still known, to the nearest view."""
    narrow = near ** tensors[f"{name}.prototype_power"]
    shares = tensors[f"{name}.prototypes"] * among
    views = narrow * xp.sign(xp.amax(xp.abs(shares), axis=1))  # of those classes alone
    nearest = xp.amax(views, axis=1, keepdims=True) - tensors["nearest_view_penalty"]
    return xp.concat([narrow @ shares, nearest], axis=1)


def best_likeness(xp: Any, color_share: Array, color: Array, depth: Array) -> list[Array]:
    """To the best class, for the streams together and for each alone."""
    both = color_share * color + (1 - color_share) * depth
    return [xp.amax(each, axis=1, keepdims=True) for each in (both, color, depth)]


def embed(
    xp: Any, tensors: Mapping[str, Array], name: StreamName, features: Array, cues: Array
) -> Array:
    """A point per object, in a space where squared distance is dissimilarity."""
    nuisance = tensors[f"{name}.nuisance"]
    parts = [unit_length(features - features @ nuisance.T @ nuisance), cues[:, SHAPE]]
    return xp.concat(parts, axis=1) * tensors[f"{name}.metric"] - tensors[f"{name}.centre"]


def unit_length(rows: Array) -> Array:
    return rows / ((rows * rows).sum(axis=1, keepdims=True) ** 0.5 + 1e-6)


def similarity(
    xp: Any, tensors: Mapping[str, Array], name: StreamName, features: Array, cues: Array
) -> Array:
    """Of each object to each of the stream's exemplars, from 0 to 1."""
    points, exemplars = embed(xp, tensors, name, features, cues), tensors[f"{name}.exemplars"]
    own = (points * points).sum(axis=1, keepdims=True)
    products = (exemplars @ points.T).T  # for a few points, BLAS is quicker this way round
    return xp.exp(2 * products - own - tensors[f"{name}.exemplar_squares"])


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
