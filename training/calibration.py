"""Learning from held-out samples how far to believe each stream, and where "unknown" begins."""

from collections.abc import Sequence

import numpy as np

from core.frame import Floats
from training.holdout import Indices

MOST_SCORES = 100_000  # samples times classes: plenty for two numbers
PRIOR_STRENGTH = 0.002
NEWTON_STEPS = 8

USUAL_THRESHOLD = 0.38
LONE_THRESHOLD = 0.47  # higher, as no other class is there to draw a look-alike away
STRANGERS_REJECTED = 0.9


def fit_gains(
    recalls: Sequence[Floats], labels: Indices, weights: Floats, usual: Sequence[float]
) -> Floats:
    """A factor for each stream's recall, so that the softmax of their sum is calibrated.

    Held-out views of one session are easier than real use, and often all right. The fit is
    therefore drawn towards `usual`, and departs from it as far as real errors show.
    """
    rows = np.flatnonzero(weights)
    rows = rows[:: 1 + len(rows) * recalls[0].shape[1] // MOST_SCORES]
    gains = prior = np.array(usual)
    if not len(rows):
        return prior.astype(np.float32)
    scores = np.stack([recall[rows] for recall in recalls], axis=2)
    share, right = weights[rows] / weights[rows].sum(), scores[np.arange(len(rows)), labels[rows]]
    for _ in range(NEWTON_STEPS):
        logits = scores @ gains
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))[..., None]
        chances /= chances.sum(axis=1, keepdims=True)
        expected = (chances * scores).sum(axis=1)
        spread = (scores - expected[:, None]) * np.sqrt(chances * share[:, None, None])
        spread = spread.reshape(-1, len(gains))
        slope = share @ (expected - right) + PRIOR_STRENGTH * (gains - prior)
        curvature = spread.T @ spread + PRIOR_STRENGTH * np.eye(len(gains))
        gains = np.maximum(gains - np.linalg.solve(curvature, slope).clip(-3, 3), 0.1)
    return gains.astype(np.float32)


def fit_threshold(strangers: Floats, weights: Floats) -> float:
    """Halfway between the usual threshold and the one that rejects the project's own strangers.

    Those are its classes, each scored as if it had not been taught: few, and so not believed
    alone. With a single class there are none.
    """
    if not weights.any():
        return LONE_THRESHOLD
    own = np.quantile(strangers, STRANGERS_REJECTED, weights=weights, method="inverted_cdf")
    return float(np.clip((own + USUAL_THRESHOLD) / 2, USUAL_THRESHOLD, 0.5))
