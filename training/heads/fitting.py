"""Fitting the heads to frozen features, in stages: colour, depth, fusion, and "unknown"."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.frame import Floats
from core.models.architecture import STREAM_NAMES, Architecture, StreamName
from core.models.cues import TRUST
from core.models.heads import (
    CONFUSION,
    Features,
    Heads,
    Layer,
    best_likeness,
    embed,
    layer_tensors,
    similarity,
)
from core.samples import Sample
from core.system.errors import UserError
from core.system.threads import stop_competing_for_cores
from training.datasets.holdout import Indices, folds
from training.heads import exemplars
from training.heads.calibration import Weighted, fit_gains, fit_threshold
from training.heads.exemplars import Metric
from training.heads.guidance import UNGUIDED, CounterExamples, Guidance
from training.heads.prototypes import Prototypes
from training.heads.regression import Regression

VIEW_FOLDS = 3
COLOR_SHARE = 0.7  # in judging whether an object is familiar
NEAREST_VIEW_PENALTY = 0.1  # a stranger easily comes near to one view among many
TRUNCATED_SHIFT = 0.5  # of depth's weight, moved to colour where the picture cuts an object
USUAL_GAINS = {"fusion": (11.0, 3.0), "color": (13.0,), "depth": (10.0,)}


class Kernel(NamedTuple):
    metric: Metric
    ridge: float  # of the regression, against classes that weigh 1 each
    prototype_power: float  # the power of similarity that the prototypes use


# Colour features are nearly linear in the class. Depth features lie closer together, and curve.
KERNELS = {
    "color": Kernel(Metric(features=0.125, shape=0, whitening=30), ridge=0.001, prototype_power=8),
    "depth": Kernel(Metric(features=1.2, shape=0.25, whitening=0), ridge=0.01, prototype_power=1),
}
USUAL_VARIANCE = {"color": 0.577, "depth": 0.176}  # of the default streams, which KERNELS suit


@dataclass(frozen=True)
class _Stream:
    tensors: dict[str, Floats]
    weights: Floats  # of the samples: 0 where the stream is blind, and 1 in all for each class
    out_of_fold: Floats  # each sample's regression outputs, had its fold been left out
    revisited: Floats  # its likeness to the prototypes, likewise
    untaught: Floats  # that likeness, had its class been left out


def fit_heads(
    features: Features,
    samples: Sequence[Sample],
    architecture: Architecture,
    guidance: Guidance = UNGUIDED,
) -> Heads:
    if not samples:
        raise UserError("There is nothing to learn from. Teach, record or import an object first.")
    classes, labels = np.unique([sample.label for sample in samples], return_inverse=True)
    view_folds = folds(samples, VIEW_FOLDS)
    color, depth = _fit_streams(features, samples, labels, view_folds, architecture)
    tensors = color.tensors | depth.tensors
    tensors["color_share"] = np.array([COLOR_SHARE], np.float32)
    tensors["nearest_view_penalty"] = np.array([NEAREST_VIEW_PENALTY], np.float32)

    # A class that is wholly inside one fold says nothing about unseen views.
    testable = _varies_in_class(labels, view_folds)
    revisited = _varies_in_class(labels, np.array([sample.group for sample in samples]))
    readers = {"fusion": (color, depth), "color": (color,), "depth": (depth,)}
    strangers = best_likeness(np, COLOR_SHARE, color.untaught, depth.untaught)
    revisits = best_likeness(np, COLOR_SHARE, color.revisited, depth.revisited)
    thresholds = []
    for index, (head, streams) in enumerate(readers.items()):
        weights = np.min([stream.weights for stream in streams], axis=0)
        outputs = [stream.out_of_fold for stream in streams]
        gains = fit_gains(outputs, labels, weights * testable, USUAL_GAINS[head])
        layer = Layer(np.kron(gains, np.eye(len(classes))), np.zeros(len(classes), np.float32))
        tensors |= layer_tensors(head, [layer])
        if head == "fusion":
            named = (np.stack(outputs, axis=2) @ gains).argmax(axis=1)
            tensors[CONFUSION] = np.zeros((len(classes),) * 2, np.float32)
            np.add.at(tensors[CONFUSION], (labels, named), testable)
        seen = np.all([np.bincount(labels, stream.weights) > 0 for stream in streams], axis=0)
        as_strangers = Weighted(strangers[index][:, 0], weights * (seen.sum() > 1))
        as_revisits = Weighted(revisits[index][:, 0], weights * revisited)
        thresholds.append(fit_threshold(as_strangers, as_revisits))
    tensors["thresholds"] = np.array(thresholds, np.float32)
    if (counter := guidance.counter_examples) and counter.denied:
        tensors |= _with_counter_examples(tensors, counter, classes.tolist())

    has_color = any(sample.files.color for sample in samples)
    names = STREAM_NAMES if has_color else STREAM_NAMES[1:]
    tensors |= _trust_limits(names, architecture)
    return Heads(tuple(classes.tolist()), names, backpropagated=False, tensors=tensors)


def backpropagated_heads(
    layers: Mapping[str, list[Layer]],
    features: Features,
    samples: Sequence[Sample],
    architecture: Architecture,
    guidance: Guidance = UNGUIDED,
) -> Heads:
    """Classifiers trained by back-propagation, with a fitted sense of what is unknown."""
    fitted = fit_heads(features, samples, architecture, guidance)
    count, tensors = len(fitted.classes), dict(fitted.tensors)
    color, depth = architecture.color.width, architecture.depth.width
    for head, width in ("color", color), ("depth", depth), ("fusion", color + depth):
        untrained = Layer(np.zeros((count, width), np.float32), np.zeros(count, np.float32))
        tensors |= layer_tensors(head, layers.get(head) or [untrained])
    names = tuple(name for name in fitted.streams if layers.get("fusion") or layers.get(name))
    tensors |= _trust_limits(names, architecture)
    return Heads(fitted.classes, names, backpropagated=True, tensors=tensors)


def label_doubts(
    features: Features, samples: Sequence[Sample], architecture: Architecture
) -> Floats:
    """For each sample, the chance that its label is wrong, judged by other views than its own."""
    labels = np.unique([sample.label for sample in samples], return_inverse=True)[1]
    view_folds = folds(samples, VIEW_FOLDS)
    streams = _fit_streams(features, samples, labels, view_folds, architecture)
    pairs = zip(USUAL_GAINS["fusion"], streams, strict=True)
    odds = np.exp(sum(gain * stream.out_of_fold for gain, stream in pairs))
    doubts = 1 - odds[np.arange(len(labels)), labels] / odds.sum(axis=1)
    return doubts * _varies_in_class(labels, view_folds)


def _fit_streams(
    features: Features,
    samples: Sequence[Sample],
    labels: Indices,
    view_folds: Indices,
    architecture: Architecture,
) -> list[_Stream]:
    trust = _without_poorly_seen_classes(_trust(features, samples, architecture), labels)
    sessions = np.unique([sample.group for sample in samples], return_inverse=True)[1]
    groups = sessions * (labels.max() + 1) + labels

    def fit(name: StreamName, sees: Floats) -> _Stream:
        rows = exemplars.choose(labels, groups, sees)
        return _fit_stream(name, features, labels, rows, view_folds, sees, architecture)

    stop_competing_for_cores()
    with ThreadPoolExecutor(len(STREAM_NAMES), "heads") as pool:
        return list(pool.map(fit, STREAM_NAMES, trust.T))


def _fit_stream(
    name: StreamName,
    features: Features,
    labels: Indices,
    rows: Indices,
    view_folds: Indices,
    trust: Floats,
    architecture: Architecture,
) -> _Stream:
    """`rows` are the samples that it keeps as exemplars."""
    weights = (trust / np.maximum(np.bincount(labels, trust), 1)[labels]).astype(np.float32)
    own, kernel = getattr(features, name), KERNELS[name]
    metric = kernel.metric if architecture.metric_size else kernel.metric._replace(shape=0)
    if measured := architecture.stream(name).measured:
        # The threshold for "unknown" holds only if objects lie about as far apart as usual.
        metric = metric._replace(
            features=metric.features * USUAL_VARIANCE[name] / measured.variance
        )
    tensors = exemplars.kernel_tensors(name, own[rows], features.cues[rows], labels[rows], metric)
    near = similarity(np, tensors, name, own, features.cues)
    regression = Regression(near, rows, labels, weights, kernel.ridge)
    prototypes = Prototypes(near**kernel.prototype_power, rows, labels, weights)
    tensors[f"{name}.prototype_power"] = np.array([kernel.prototype_power], np.float32)
    tensors[f"{name}.regression"] = np.ascontiguousarray(regression.coefficients())
    tensors[f"{name}.prototypes"] = prototypes.coefficients
    return _Stream(
        tensors,
        weights,
        out_of_fold=regression.leaving_out(view_folds),
        revisited=prototypes.leaving_out(view_folds),
        untaught=prototypes.as_strangers(),
    )


def _with_counter_examples(
    tensors: Mapping[str, Floats], counter: CounterExamples, classes: Sequence[str]
) -> dict[str, Floats]:
    """They are further exemplars, which belong to no class."""
    count = max(len(tensors[f"{name}.exemplars"]) for name in STREAM_NAMES)
    added = {"vetoes": np.pad(counter.vetoes(classes), ((count, 0), (0, 0)))}
    for name in STREAM_NAMES:
        points = embed(np, tensors, name, getattr(counter.features, name), counter.features.cues)
        missing = count - len(tensors[f"{name}.exemplars"])
        points = np.vstack([np.pad(tensors[f"{name}.exemplars"], ((0, missing), (0, 0))), points])
        added |= {f"{name}.exemplars": points, f"{name}.exemplar_squares": (points**2).sum(axis=1)}
        for key in f"{name}.regression", f"{name}.prototypes":
            added[key] = np.pad(tensors[key], ((0, len(points) - len(tensors[key])), (0, 0)))
    return added


def _trust(features: Features, samples: Sequence[Sample], architecture: Architecture) -> Floats:
    """How well colour and depth see each sample. A stream learns nothing where it is blind."""
    trust = features.cues[:, TRUST] if architecture.stream_trust else np.float32(1)
    has_color = np.array([sample.files.color is not None for sample in samples])
    return np.where(has_color[:, None], trust, np.array([0, 1], np.float32))


def _without_poorly_seen_classes(trust: Floats, labels: Indices) -> Floats:
    """A stream leaves a class to the other, if only the other ever saw it well."""
    best = np.zeros((labels.max() + 1, len(STREAM_NAMES)))
    np.maximum.at(best, labels, trust)
    saw_well = best > exemplars.POOR_TRUST
    return trust * (saw_well | ~saw_well[:, ::-1])[labels]


def _varies_in_class(labels: Indices, values: np.ndarray) -> np.ndarray:
    """For each sample, whether the samples of its class have more than one of these values."""
    first_of_class = np.unique(labels, return_index=True)[1]
    return np.bincount(labels, values != values[first_of_class[labels]])[labels] > 0


def _trust_limits(names: Sequence[StreamName], architecture: Architecture) -> dict[str, Floats]:
    """A stream that learnt nothing is never trusted, and one that stands alone always is."""
    most = np.array([name in names for name in STREAM_NAMES], np.float32)
    may_yield = architecture.stream_trust and len(names) > 1
    return {
        "trust.most": most,
        "trust.least": most * (not may_yield),
        "trust.cut": np.array([TRUNCATED_SHIFT * may_yield], np.float32),
    }
