"""Fitting the heads to frozen features, in stages: colour, depth, fusion, and "unknown"."""

from collections.abc import Sequence

import numpy as np

from core.errors import UserError
from core.frame import Floats
from core.models.architecture import STREAM_NAMES, Architecture, StreamName
from core.models.cues import TRUST
from core.models.heads import Features, Heads, Layer, layer_tensors
from core.samples import Sample
from training.holdout import folds
from training.recall import Kernel, Lessons, fit_recall

FOLDS = 3


def fit_heads(features: Features, samples: Sequence[Sample], architecture: Architecture) -> Heads:
    if not samples:
        raise UserError("There is nothing to learn from. Teach, record or import an object first.")
    classes, labels = np.unique([sample.label for sample in samples], return_inverse=True)
    has_color = np.array([sample.files.color is not None for sample in samples])
    streams = STREAM_NAMES if has_color.any() else STREAM_NAMES[1:]
    seen = features.cues[:, TRUST] if architecture.stream_trust else np.ones((len(samples), 2))
    seen = seen * np.c_[has_color, np.ones(len(samples))]
    tensors: dict[str, Floats] = {}
    fold = folds(samples, FOLDS)
    for index, name in enumerate(STREAM_NAMES):
        weights = seen[:, index] / np.maximum(np.bincount(labels, seen[:, index]), 1)[labels]
        lessons = Lessons(
            getattr(features, name),
            features.cues,
            labels,
            fold,
            weights.astype(np.float32),
            len(classes),
        )
        kernel = (
            Kernel(0.5, 0, 0.005)
            if name == "color"
            else Kernel(2, 0.25 * architecture.metric_size, 0.01)
        )
        tensors |= fit_recall(name, lessons, kernel).tensors
    eye, zero = np.eye(len(classes)), np.zeros(len(classes))
    for head, weight in (
        ("color", 10 * eye),
        ("depth", 8 * eye),
        ("fusion", np.hstack([10 * eye, 5 * eye])),
    ):
        tensors |= layer_tensors(head, [Layer(weight, zero)])
    most = np.float32([name in streams for name in STREAM_NAMES])
    tensors |= {"trust.most": most, "trust.least": most * (not architecture.stream_trust)}
    tensors |= {
        "familiarity.mix": np.float32([0.6, 0.4]),
        "familiarity.thresholds": np.float32([0.45] * 3),
    }
    return Heads(
        tuple(map(str, classes)),
        streams,
        False,
        {k: np.ascontiguousarray(v, np.float32) for k, v in tensors.items()},
    )


def adopt_heads(
    *,
    color: list[Layer] | None,
    depth: list[Layer] | None,
    fusion: list[Layer] | None,
    features: Features,
    samples: Sequence[Sample],
    architecture: Architecture,
) -> Heads:
    """Classifiers trained by back-propagation, with a fitted sense of what is unknown."""
    fitted = fit_heads(features, samples, architecture)
    widths = {"color": features.color.shape[1], "depth": features.depth.shape[1]}
    widths["fusion"] = sum(widths.values())
    tensors = dict(fitted.tensors)
    for head, layers in ("color", color), ("depth", depth), ("fusion", fusion):
        silent = Layer(
            *(
                np.zeros(shape, np.float32)
                for shape in [(len(fitted.classes), widths[head]), len(fitted.classes)]
            )
        )
        tensors |= layer_tensors(head, layers or [silent])
    trained: dict[StreamName, object] = {"color": color or fusion, "depth": depth or fusion}
    streams = tuple(name for name in fitted.streams if trained[name])
    used = np.array([name in streams for name in STREAM_NAMES], np.float32)
    tensors |= {key: tensors[key] * used for key in ("trust.least", "trust.most")}
    return Heads(fitted.classes, streams, True, tensors)
