"""Choosing the samples that a stream remembers, and how it measures likeness to them."""

import numpy as np

from core.frame import Floats
from core.models import shape
from core.models.architecture import StreamName
from core.models.heads import embed
from training.holdout import Indices

EXEMPLARS = 512
EXEMPLARS_PER_CLASS = 4  # where that makes more
GOLDEN_RATIO = 0.618034


def choose(labels: Indices, usable: np.ndarray) -> Indices:
    """Classes take turns, each offering its views in an order that covers them evenly."""
    turns = np.zeros(len(labels))
    for label in range(labels.max() + 1):
        rows = np.flatnonzero(labels == label)
        spread = np.arange(len(rows)) * GOLDEN_RATIO % 1
        turns[rows[np.lexsort([spread, ~usable[rows]])]] = np.arange(len(rows))
    return np.lexsort([turns, ~usable])[: max(EXEMPLARS, EXEMPLARS_PER_CLASS * (labels.max() + 1))]


def remember(
    name: StreamName, features: Floats, cues: Floats, feature_weight: float, shape_weight: float
) -> dict[str, Floats]:
    """The tensors that `similarity` needs. The weights multiply squared distances."""
    weights = np.repeat([feature_weight, shape_weight], [features.shape[1], shape.COUNT])
    metric = {f"{name}.metric": np.sqrt(weights).astype(np.float32)}
    points = embed(np, metric | {f"{name}.centre": 0}, name, features, cues)
    # Centring keeps the squares small, so that half precision can subtract them.
    centre = points.mean(axis=0)
    points -= centre
    return metric | {
        f"{name}.centre": centre,
        f"{name}.exemplars": points,
        f"{name}.exemplar_squares": (points * points).sum(axis=1),
    }
