"""Learning from held-out samples how far to believe each stream, and where "unknown" begins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.frame import Floats
from training.datasets.holdout import Indices

MOST_SCORES = 100_000  # samples times classes: plenty for two numbers
PRIOR_STRENGTH = 0.002
ERRORS_TO_HALVE_IT = 30
NEWTON_STEPS = 8

USUAL_THRESHOLD = 0.53
ONE_CLASS_THRESHOLD = 0.5  # a stranger has only one class to be mistaken for
THRESHOLD_LIMITS = 0.45, 0.62
# How far the threshold usually lies from the project's medians, and their weights beside its 1.
FROM_STRANGERS, STRANGERS_WEIGHT = 0.125, 0.7
FROM_REVISITS, REVISITS_WEIGHT = -0.3, 0.4


class Weighted(NamedTuple):
    scores: Floats
    weights: Floats


def fit_gains(
    outputs: Sequence[Floats], labels: Indices, weights: Floats, usual: Sequence[float]
) -> Floats:
    """A factor for each stream's outputs, so that their sum is calibrated: temperature scaling.

    Held-out views of one session are easier than real use, and often all right. The fit is
    therefore drawn towards `usual`, and departs from it as far as real errors show.
    """
    rows = np.flatnonzero(weights)
    rows = rows[:: 1 + len(rows) * outputs[0].shape[1] // MOST_SCORES]
    gains = prior = np.array(usual)
    if not len(rows):
        return prior.astype(np.float32)
    scores = np.stack([each[rows] for each in outputs], axis=2)
    share, right = weights[rows] / weights[rows].sum(), scores[np.arange(len(rows)), labels[rows]]
    errors = np.count_nonzero((scores @ prior).argmax(axis=1) != labels[rows])
    pull = PRIOR_STRENGTH / (1 + errors / ERRORS_TO_HALVE_IT)
    for _ in range(NEWTON_STEPS):
        logits = scores @ gains
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))[..., None]
        chances /= chances.sum(axis=1, keepdims=True)
        expected = (chances * scores).sum(axis=1)
        spread = (scores - expected[:, None]) * np.sqrt(chances * share[:, None, None])
        spread = spread.reshape(-1, len(gains))
        slope = share @ (expected - right) + pull * (gains - prior)
        curvature = spread.T @ spread + pull * np.eye(len(gains))
        gains = np.maximum(gains - np.linalg.solve(curvature, slope).clip(-3, 3), 0.1)
    return gains.astype(np.float32)


def fit_threshold(strangers: Weighted, revisits: Weighted) -> float:
    """Where "unknown" begins: above the project's strangers, and below its revisited objects.

    Strangers are its classes, each scored as if it had not been taught. Revisits are samples
    scored without their session. A project has few of either, so they only pull at the threshold
    that usually parts the two. It takes medians, so that one pair of look-alikes does not make
    every class harder to recognise.
    """
    votes = [(USUAL_THRESHOLD if strangers.weights.any() else ONE_CLASS_THRESHOLD, 1.0)]
    for (scores, weights), gap, weight in (
        (strangers, FROM_STRANGERS, STRANGERS_WEIGHT),
        (revisits, FROM_REVISITS, REVISITS_WEIGHT),
    ):
        if weights.any():
            own = np.quantile(scores, 0.5, weights=weights, method="inverted_cdf")
            votes.append((float(own) + gap, weight))
    thresholds, shares = zip(*votes, strict=True)
    return float(np.clip(np.average(thresholds, weights=shares), *THRESHOLD_LIMITS))
