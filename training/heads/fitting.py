"""Fitting the heads to frozen features, in stages: colour, depth, fusion, and "unknown"."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from core.frame import Floats
from core.models.architecture import STREAM_NAMES, Architecture, StreamName
from core.models.cues import TRUST
from core.models.heads import CONFUSION, Features, Heads, Layer, embed, layer_tensors, similarity
from core.samples import Sample, Scope
from core.system.errors import UserError
from core.system.threads import stop_competing_for_cores
from training.datasets.holdout import Indices, folds
from training.heads import exemplars, meaning
from training.heads.calibration import fit_gains
from training.heads.exemplars import Metric
from training.heads.guidance import UNGUIDED, CounterExamples, Guidance
from training.heads.recognising import READERS, Lessons, Likenesses, counter_tensors
from training.heads.regression import Regression

VIEW_FOLDS = 3
TRUNCATED_SHIFT = 0.5  # of depth's weight, moved to colour where the picture cuts an object
# Each head's usual gains: of the regression in each of its streams, and then of the likeness. The
# first row is for classes of distinct kinds, and the second for look-alikes.
USUAL_GAINS = {
    "fusion": ((11, 3, 0.5), (2.5, 0.7, 1.3)),
    "color": ((13, 0.3), (3, 1.4)),
    "depth": ((10, 0.1), (7, 1.0)),
}
LIKENESS_LEEWAY = 0.1  # its values are about ten times those of a regression


class Kernel(NamedTuple):
    metric: Metric
    ridge: float  # of the regression, against classes that weigh 1 each


# Colour features are nearly linear in the class. Depth features lie closer together, and curve.
KERNELS = {
    "color": Kernel(Metric(features=0.125, shape=0, whitening=30), ridge=0.005),
    "depth": Kernel(Metric(features=1.2, shape=0.25, whitening=0), ridge=0.01),
}
USUAL_VARIANCE = {"color": 0.577, "depth": 0.176}  # of the default streams, which KERNELS suit


@dataclass(frozen=True)
class _Stream:
    tensors: dict[str, Floats]
    embedded: Floats  # the samples
    preferred: Indices
    weights: Floats  # of the samples: 0 where the stream is blind, and 1 in all for each class
    out_of_fold: Floats  # each sample's regression outputs, had its fold been left out


class _Fit:
    """Both streams and the likenesses, with what they make of each sample without its fold."""

    def __init__(
        self,
        features: Features,
        samples: Sequence[Sample],
        architecture: Architecture,
        scopes: Mapping[str, Scope],
    ) -> None:
        classes, labels = np.unique([sample.label for sample in samples], return_inverse=True)
        self.classes, self.labels = tuple(classes.tolist()), labels
        sessions = np.unique([sample.group for sample in samples], return_inverse=True)[1]
        groups = np.unique(sessions * len(classes) + labels, return_inverse=True)[1]
        view_folds = folds(samples, VIEW_FOLDS)
        # A class that is wholly inside one fold says nothing about unseen views.
        self.testable = _varies_in_class(labels, view_folds)
        self.revisited = _varies_in_class(labels, sessions)
        self.streams = _fit_streams(features, samples, labels, groups, view_folds, architecture)
        lessons = Lessons(
            embedded={name: each.embedded for name, each in self.streams.items()},
            cues=features.cues,
            labels=labels,
            groups=groups,
            folds=view_folds,
            preferred={name: each.preferred for name, each in self.streams.items()},
            weights={name: each.weights for name, each in self.streams.items()},
        )
        # Only measures of size and colour tell one object from the rest of its kind.
        meant = [
            scopes.get(name, "auto") if architecture.metric_size else "kind" for name in classes
        ]
        self.likenesses = Likenesses(lessons, meant)
        self._crowding = self.likenesses.crowding()

    def outputs(self, head: str) -> list[Floats]:
        regressions = [self.streams[name].out_of_fold for name in READERS[head]]
        return [*regressions, self.likenesses.held_out[head]]

    def usual_gains(self, head: str) -> Floats:
        """Colour and size count for more as the classes' kinds leave more for them to decide."""
        distinct, alike = np.array(USUAL_GAINS[head], np.float32)
        return distinct + self._crowding * (alike - distinct)

    def gains(self, head: str) -> Floats:
        weights = np.min([self.streams[name].weights for name in READERS[head]], axis=0)
        leeway = np.array([1] * len(READERS[head]) + [LIKENESS_LEEWAY], np.float32)
        usual = self.usual_gains(head)
        return fit_gains(self.outputs(head), self.labels, weights * self.testable, usual, leeway)

    def logits(self, gains: Floats) -> Floats:
        return np.stack(self.outputs("fusion"), axis=2) @ gains


def fit_heads(
    features: Features,
    samples: Sequence[Sample],
    architecture: Architecture,
    guidance: Guidance = UNGUIDED,
) -> Heads:
    if not samples:
        raise UserError("There is nothing to learn from. Teach, record or import an object first.")
    fit = _Fit(features, samples, architecture, guidance.scopes)
    tensors = fit.streams["color"].tensors | fit.streams["depth"].tensors
    tensors |= fit.likenesses.tensors(fit.revisited) | _classifiers(fit)
    if (counter := guidance.counter_examples) and counter.denied:
        tensors |= _counter_examples(tensors, counter, fit.classes, architecture)
    has_color = any(sample.files.color for sample in samples)
    names = STREAM_NAMES if has_color else STREAM_NAMES[1:]
    tensors |= _trust_limits(names, architecture)
    return Heads(fit.classes, names, backpropagated=False, tensors=tensors)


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
    tensors["likeness_gains"] = np.zeros_like(tensors["likeness_gains"])
    names = tuple(name for name in fitted.streams if layers.get("fusion") or layers.get(name))
    tensors |= _trust_limits(names, architecture)
    return Heads(fitted.classes, names, backpropagated=True, tensors=tensors)


def label_doubts(
    features: Features, samples: Sequence[Sample], architecture: Architecture
) -> Floats:
    """For each sample, the chance that its label is wrong, judged by other views than its own."""
    fit = _Fit(features, samples, architecture, {})
    chances = softmax(fit.logits(fit.usual_gains("fusion")), axis=1)
    return (1 - chances[np.arange(len(samples)), fit.labels]) * fit.testable


def _classifiers(fit: _Fit) -> dict[str, Floats]:
    count = len(fit.classes)
    tensors = {
        "likeness_gains": np.zeros(len(READERS), np.float32),
        CONFUSION: np.zeros((count, count), np.float32),
    }
    for row, head in enumerate(READERS):
        gains = fit.gains(head)
        layer = Layer(np.kron(gains[:-1], np.eye(count)), np.zeros(count, np.float32))
        tensors |= layer_tensors(head, [layer])
        tensors["likeness_gains"][row] = gains[-1]
        if head == "fusion":
            np.add.at(
                tensors[CONFUSION], (fit.labels, fit.logits(gains).argmax(axis=1)), fit.testable
            )
    return tensors


def _counter_examples(
    tensors: Mapping[str, Floats],
    counter: CounterExamples,
    classes: Sequence[str],
    architecture: Architecture,
) -> dict[str, Floats]:
    seen = counter.features
    embedded = {
        name: embed(np, tensors, name, getattr(seen, name), seen.cues) for name in STREAM_NAMES
    }
    weights = meaning.OBJECT if architecture.metric_size else meaning.KIND
    return counter_tensors(embedded, seen.cues, weights) | {
        "classes.denied": counter.denials(classes)
    }


def _fit_streams(
    features: Features,
    samples: Sequence[Sample],
    labels: Indices,
    groups: Indices,
    view_folds: Indices,
    architecture: Architecture,
) -> dict[StreamName, _Stream]:
    trust = _without_poorly_seen_classes(_trust(features, samples, architecture), labels)

    def fit(name: StreamName, sees: Floats) -> _Stream:
        preferred = exemplars.preferred(labels, groups, sees)
        return _fit_stream(name, features, labels, preferred, view_folds, sees, architecture)

    stop_competing_for_cores()
    with ThreadPoolExecutor(len(STREAM_NAMES), "heads") as pool:
        return dict(zip(STREAM_NAMES, pool.map(fit, STREAM_NAMES, trust.T), strict=True))


def _fit_stream(
    name: StreamName,
    features: Features,
    labels: Indices,
    preferred: Indices,
    view_folds: Indices,
    trust: Floats,
    architecture: Architecture,
) -> _Stream:
    rows = preferred[: exemplars.most(labels.max() + 1)]
    weights = (trust / np.maximum(np.bincount(labels, trust), 1)[labels]).astype(np.float32)
    own, kernel = getattr(features, name), KERNELS[name]
    metric = kernel.metric if architecture.metric_size else kernel.metric._replace(shape=0)
    if measured := architecture.stream(name).measured:
        # The threshold for "unknown" holds only if objects lie about as far apart as usual.
        metric = metric._replace(
            features=metric.features * USUAL_VARIANCE[name] / measured.variance
        )
    tensors = exemplars.kernel_tensors(name, own[rows], features.cues[rows], labels[rows], metric)
    embedded = embed(np, tensors, name, own, features.cues)
    regression = Regression(
        similarity(np, tensors, name, embedded), rows, labels, weights, kernel.ridge
    )
    tensors[f"{name}.regression"] = np.ascontiguousarray(regression.coefficients())
    return _Stream(tensors, embedded, preferred, weights, regression.leaving_out(view_folds))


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
