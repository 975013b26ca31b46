"""Kernel ridge regression onto classes, over a bounded set of exemplars (Nyström's method).

It is solved in closed form, so it is cheap to solve again with some samples left out. That shows
how a stream does on views that it has not seen.
"""

import numpy as np
from scipy import linalg

from core.frame import Floats
from training.datasets.holdout import Indices

JITTER = 1e-3  # keeps near-identical exemplars from making the kernel singular


class Regression:
    def __init__(
        self, near: Floats, exemplars: Indices, labels: Indices, weights: Floats, ridge: float
    ) -> None:
        """`near` is each sample's similarity to the samples numbered in `exemplars`."""
        self._labels, self._weights, self._classes = labels, weights, labels.max() + 1
        identity = np.eye(len(exemplars), dtype=np.float32)
        root = linalg.cholesky(near[exemplars] + JITTER * identity, check_finite=False)
        self._whiten = linalg.lapack.strtri(root)[0]
        # In these coordinates, plain ridge regression is kernel ridge regression.
        self._coordinates = near @ self._whiten
        gram, self._moments = self._sums(np.arange(len(near)))
        self._gram = gram + np.float32(ridge) * identity

    def coefficients(self) -> Floats:
        """What to multiply similarities by, to get 1 for an object's class and 0 for the others."""
        return self._whiten @ _solve(self._gram, self._moments)

    def leaving_out(self, folds: Indices) -> Floats:
        """Each sample's outputs from a regression that saw nothing of the sample's fold."""
        outputs = np.zeros((len(folds), self._classes), np.float32)
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            gram, moments = self._sums(rows)
            solution = _solve(self._gram - gram, self._moments - moments)
            outputs[rows] = self._coordinates[rows] @ solution
        return outputs

    def _sums(self, rows: Indices) -> tuple[Floats, Floats]:
        scale = np.sqrt(self._weights[rows, None])
        weighted = self._coordinates[rows] * scale
        targets = np.equal.outer(self._labels[rows], np.arange(self._classes)) * scale
        return weighted.T @ weighted, weighted.T @ targets


def _solve(gram: Floats, moments: Floats) -> Floats:
    return linalg.cho_solve(
        linalg.cho_factor(gram.T, check_finite=False), moments, check_finite=False
    )
