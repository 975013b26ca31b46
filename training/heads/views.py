"""The views that each class keeps in one aspect, and how far samples lie from those of others."""

import numpy as np

from core.frame import Floats
from core.models.likeness import Distances, squared_distances
from training.datasets.holdout import Indices

VIEWS, VIEWS_PER_CLASS = 640, 5  # in all; for each class, where that makes more
COMPARED = 12
FEWEST_IN_SESSION = 3  # one odd view is more likely a slip than another object
FAR = 1e3  # a squared distance


class Views:
    def __init__(self, points: Floats, labels: Indices, preferred: Indices) -> None:
        """`preferred` numbers the samples that may be kept, each class's best first."""
        classes = labels.max() + 1
        by_class = preferred[np.argsort(labels[preferred], kind="stable")]
        self.counts = counts = np.bincount(labels[preferred], minlength=classes)
        places = np.arange(np.clip(counts.max(), 1, max(VIEWS // classes, VIEWS_PER_CLASS)))
        # A class with fewer views repeats its first, so that all fit in one array.
        self._real = places < counts[:, None]
        chosen = (np.cumsum(counts) - counts)[:, None] + places * self._real
        self._rows = np.append(by_class, 0)[chosen]
        self._points, self._labels, self._views = points, labels, points[self._rows]

    def tensors(self, key: str) -> dict[str, Floats]:
        """Those that `core.models.likeness.distances` reads."""
        views = np.concatenate([self._views, self._centres(self._real)[:, None]], axis=1)
        return {f"{key}.views": views, f"{key}.squares": (views * views).sum(axis=2)}

    def leaving_out(self, folds: Indices) -> Distances:
        """Of each sample, to classes that hold nothing of the sample's fold."""
        nearest, centre = np.empty((2, len(folds), len(self._views)), np.float32)
        flat = self._views.reshape(-1, self._views.shape[2])
        for fold in np.unique(folds):
            points, kept = self._points[folds == fold], self._real & (folds[self._rows] != fold)
            # A class that is wholly inside the fold is still there for the others to be unlike.
            kept |= self._real & ~kept.any(axis=1, keepdims=True)
            apart = _apart(points, flat).reshape(len(points), *kept.shape)
            nearest[folds == fold] = np.where(kept, apart, FAR).min(axis=2)
            centre[folds == fold] = _apart(points, self._centres(kept))
        return Distances(nearest, centre)

    def spreads(self, counted: np.ndarray, share: float) -> Floats:
        """For each class, the squared distance within which this share of its pairs of views lie.

        Its first few views are those of every session in turn, however long each was.
        """
        kept, views = (self._real & counted[self._rows])[:, :COMPARED], self._views[:, :COMPARED]
        is_pair = np.triu(kept[:, :, None] & kept[:, None], k=1).reshape(len(kept), -1)
        apart = ((views[:, :, None] - views[:, None]) ** 2).sum(axis=3).reshape(len(kept), -1)
        ranked = np.sort(np.where(is_pair, apart, np.inf), axis=1)
        chosen = ranked[np.arange(len(kept)), (share * is_pair.sum(axis=1)).astype(int)]
        return np.nan_to_num(chosen, posinf=0)

    def farthest_sessions(self, counted: np.ndarray, groups: Indices) -> Floats:
        """For each class, the squared distance from its centre to that of its oddest session."""
        farthest, centres = np.zeros(len(self._views), np.float32), self._centres(self._real)
        for group in np.flatnonzero(np.bincount(groups, counted) >= FEWEST_IN_SESSION):
            rows = np.flatnonzero((groups == group) & counted)
            label = self._labels[rows[0]]
            apart = ((self._points[rows].mean(axis=0) - centres[label]) ** 2).sum()
            farthest[label] = max(farthest[label], apart)
        return farthest

    def _centres(self, kept: np.ndarray) -> Floats:
        shares = (kept / np.maximum(kept.sum(axis=1, keepdims=True), 1)).astype(np.float32)
        return (shares[:, None] @ self._views)[:, 0]


def _apart(points: Floats, others: Floats) -> Floats:
    return squared_distances(points, others, (others * others).sum(axis=1))
