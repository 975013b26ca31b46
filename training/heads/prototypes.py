"""Each class as one point among the exemplars, so that a stranger is what lies far from them all.

An object's likeness to a class is the cosine, in the kernel's space, to a weighted mean of the
class's exemplars. Other classes have no part in that mean, so a look-alike does not count
against it.
"""

import numpy as np
from scipy import linalg

from core.frame import Floats
from training.datasets.holdout import Indices

EVENNESS = 10  # how far rare views are weighed up, against those that the camera dwelt on


class Prototypes:
    def __init__(self, near: Floats, exemplars: Indices, labels: Indices, weights: Floats) -> None:
        """`near` is each sample's similarity to the samples numbered in `exemplars`."""
        self._near, self._exemplars, self._labels, self._weights = near, exemplars, labels, weights
        # What to multiply similarities by, to get the likeness to each class.
        self.coefficients = self._solved(weights[exemplars])

    def leaving_out(self, folds: Indices) -> Floats:
        """Each sample's likeness to prototypes that hold nothing of the sample's fold."""
        likeness = np.zeros((len(folds), self._labels.max() + 1), np.float32)
        for fold in np.unique(folds):
            weights = (self._weights * (folds != fold))[self._exemplars]
            likeness[folds == fold] = self._near[folds == fold] @ self._solved(weights)
        return likeness

    def as_strangers(self) -> Floats:
        """Each sample's likeness to the classes other than its own."""
        likeness = self._near @ self.coefficients
        likeness[np.arange(len(likeness)), self._labels] = 0
        return likeness

    def _solved(self, weights: Floats) -> Floats:
        labels = self._labels[self._exemplars]
        coefficients = np.zeros((len(labels), self._labels.max() + 1), np.float32)
        for label in np.unique(labels[weights > 0]):
            own = np.flatnonzero((labels == label) & (weights > 0))
            among = self._near[np.ix_(self._exemplars[own], own)]
            ridge = np.diag(weights[own].sum() / weights[own] / EVENNESS)
            shares = linalg.cho_solve(linalg.cho_factor(among + ridge), np.ones(len(own)))
            coefficients[own, label] = shares / np.sqrt(shares @ among @ shares)
        return coefficients
