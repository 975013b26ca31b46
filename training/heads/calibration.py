"""Learning from held-out samples how far to believe each stream, and where "unknown" begins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.frame import Floats
from training.datasets.holdout import Indices

MOST_SCORES = 100_000  # samples times classes: plenty for three numbers
PRIOR_STRENGTH = 0.002
ERRORS_TO_HALVE_IT = 30
NEWTON_STEPS = 8

RAISING = 2  # both kinds of evidence must agree to raise a threshold, so it may go further
MISSED = 0.17  # of revisits, which meet a class that lacks a third of its views


class Limits(NamedTuple):
    """What is usual for a threshold, and how far a project's own evidence may move it."""

    of_one_view: float
    for_variety: float  # is added for a class that was shown from all sides
    leeway: float  # downwards
    over_strangers: float  # their median


# For both streams together, and for each alone.
OBJECT_LIMITS = (
    Limits(-0.7, 2.6, 1.0, 2.8),
    Limits(-0.7, 1.8, 0.5, 2.0),
    Limits(-0.3, 0.3, 0.15, 0.5),
)
KIND_LIMITS = Limits(-1.9, 0.8, 0.6, 2.4), Limits(-1.6, 0.6, 0.6, 2.0), Limits(-0.6, 0.2, 0.2, 0.6)


class Weighted(NamedTuple):
    scores: Floats
    weights: Floats


def fit_gains(
    outputs: Sequence[Floats], labels: Indices, weights: Floats, usual: Floats, leeway: Floats
) -> Floats:
    """A factor for each of the outputs, so that their sum is calibrated: temperature scaling.

    Held-out views of one session are easier than real use, and often all right. The fit is
    therefore drawn towards `usual`, and departs from it as far as real errors show, in steps
    of `leeway`.
    """
    rows = np.flatnonzero(weights)
    rows = rows[:: 1 + len(rows) * outputs[0].shape[1] // MOST_SCORES]
    gains = prior = usual.astype(np.float32)
    if not len(rows):
        return prior
    scores = np.stack([each[rows] for each in outputs], axis=2)
    share, right = weights[rows] / weights[rows].sum(), scores[np.arange(len(rows)), labels[rows]]
    errors = np.count_nonzero((scores @ prior).argmax(axis=1) != labels[rows])
    pull = PRIOR_STRENGTH / (1 + errors / ERRORS_TO_HALVE_IT) / leeway**2
    for _ in range(NEWTON_STEPS):
        logits = scores @ gains
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))[..., None]
        chances /= chances.sum(axis=1, keepdims=True)
        expected = (chances * scores).sum(axis=1)
        spread = (scores - expected[:, None]) * np.sqrt(chances * share[:, None, None])
        spread = spread.reshape(-1, len(gains))
        slope = share @ (expected - right) + pull * (gains - prior)
        curvature = spread.T @ spread + np.diag(pull)
        gains = np.maximum(
            gains - np.linalg.solve(curvature, slope).clip(-3 * leeway, 3 * leeway), 0.1 * leeway
        )
    return gains.astype(np.float32)


def fit_threshold(strangers: Weighted, revisits: Weighted, limits: Limits) -> float:
    """How far to move "unknown": above the project's strangers, unless that loses its revisits.

    Strangers are its classes, each scored as if it had not been taught. Their median is taken, so
    that one pair of look-alikes does not make every class harder to recognise. Revisits are
    samples scored without their session.
    """
    wanted = _quantile(strangers, 0.5, otherwise=-np.inf) + limits.over_strangers
    affordable = _quantile(revisits, MISSED, otherwise=0)
    return float(np.clip(min(wanted, affordable), -limits.leeway, RAISING * limits.leeway))


def _quantile(values: Weighted, share: float, otherwise: float) -> float:
    if not values.weights.any():
        return otherwise
    return float(np.quantile(values.scores, share, weights=values.weights, method="inverted_cdf"))
