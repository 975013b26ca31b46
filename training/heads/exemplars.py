"""Choosing the samples that a stream keeps as exemplars, and how it measures likeness to them."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from core.frame import Floats
from core.models import shape
from core.models.architecture import StreamName
from core.models.heads import embed, unit_length
from training.datasets.holdout import Indices

EXEMPLARS = 512
EXEMPLARS_PER_CLASS = 4  # where that makes more
POOR_TRUST = 0.5
GOLDEN_RATIO = 0.618034
NUISANCE_DIRECTIONS = 32
LEAST_VARIANCE = 1e-3  # views that differ by less differ only by rounding


class Metric(NamedTuple):
    features: float  # how quickly similarity falls with the squared distance between features
    shape: float  # and between metric shapes
    whitening: float  # how strongly the ways in which one class's views differ are played down


def preferred(labels: Indices, groups: Indices, trust: Floats) -> Indices:
    """Classes take turns, and so do a class's sessions, each covering its views evenly.

    Views that the stream saw poorly come last in their class. Of blind ones, it takes one only if
    there is nothing else.
    """
    spread, is_poor = _ranks(groups) * GOLDEN_RATIO % 1, trust <= POOR_TRUST
    turns = _ranks(labels, _ranks(groups, spread, is_poor), is_poor)
    return np.lexsort([turns, trust == 0])[: max(np.count_nonzero(trust), 1)]


def most(classes: int) -> int:
    return max(EXEMPLARS, EXEMPLARS_PER_CLASS * classes)


def _ranks(sets: Indices, *keys: np.ndarray) -> Indices:
    """Each row's place among those of its set, by the last key first."""
    order = np.lexsort([*keys, sets])
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(sets[order], sets[order])
    return ranks


def kernel_tensors(
    name: StreamName, features: Floats, cues: Floats, labels: Indices, wanted: Metric
) -> dict[str, Floats]:
    """The tensors that `similarity` needs."""
    weights = np.repeat([wanted.features, wanted.shape], [features.shape[1], shape.COUNT])
    metric = {
        f"{name}.metric": np.sqrt(weights).astype(np.float32),
        f"{name}.nuisance": _nuisance_directions(unit_length(features), labels, wanted.whitening),
    }
    points = embed(np, metric | {f"{name}.centre": 0}, name, features, cues)
    # Centring keeps the squares small, so that half precision can subtract them.
    centre = points.mean(axis=0)
    points -= centre
    return metric | {
        f"{name}.centre": centre,
        f"{name}.exemplars": points,
        f"{name}.exemplar_squares": (points * points).sum(axis=1),
    }


def _nuisance_directions(features: Floats, labels: Indices, whitening: float) -> Floats:
    """The directions in which features vary most within a class: viewpoint, light and backdrop.

    Their lengths are such that taking them out of the features partly whitens that variation.
    """
    if not whitening:
        return np.zeros((1, features.shape[1]), np.float32)
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = np.eye(len(sizes), dtype=np.float32)[classes]
    residuals = features - (members.T @ features)[classes] / sizes[classes, None].astype(np.float32)
    residuals /= np.sqrt(sizes[classes, None])
    # No larger than the exemplars are many, however wide the stream.
    products = residuals @ residuals.T
    strongest = max(len(residuals) - NUISANCE_DIRECTIONS, 0), len(residuals) - 1
    variances, mixtures = linalg.eigh(products, subset_by_index=strongest, check_finite=False)
    shares = variances.clip(0) / (products.trace() + LEAST_VARIANCE)
    removed = 1 - (1 + whitening * shares) ** -0.5
    return (unit_length(mixtures.T @ residuals) * np.sqrt(removed)[:, None]).astype(np.float32)
