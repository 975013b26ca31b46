"""Fitting one stream's recall: kernel ridge regression on a bounded set of exemplars.

The regression is solved in closed form, so it is cheap to solve again with some samples left out.
That shows how the stream does on views it has not seen and on classes it has not been taught.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from core.frame import Floats
from core.models.architecture import StreamName
from core.models.cues import SHAPE
from core.models.heads import embed, similarity
from training.holdout import Indices

EXEMPLARS = 640
EXEMPLARS_PER_CLASS = 4  # where that makes more
CLASS_FOLDS = 6


@dataclass(frozen=True)
class Kernel:
    """How quickly similarity falls with a difference in features, and in metric shape."""

    features: float
    shape: float
    ridge: float  # against classes that weigh 1 each


@dataclass(frozen=True)
class Lessons:
    """What a stream learns from. A sample of weight 0 is scored but teaches nothing."""

    features: Floats
    cues: Floats
    labels: Indices
    folds: Indices
    weights: Floats
    classes: int


@dataclass(frozen=True)
class Recall:
    tensors: dict[str, Floats]
    unseen: Floats  # each sample's recall when its fold is left out
    untaught: Floats  # and when its class is


def fit_recall(name: StreamName, lessons: Lessons, kernel: Kernel) -> Recall:
    tensors = _exemplars(name, lessons, kernel)
    among = similarity(np, tensors, name, *_rows(lessons, tensors.pop("rows")))
    # Nyström's method: in these coordinates, plain ridge regression is kernel ridge regression.
    root = linalg.cholesky(among + 1e-3 * np.eye(len(among), dtype=np.float32))
    whiten = linalg.solve_triangular(root, np.eye(len(root), dtype=np.float32))
    coordinates = similarity(np, tensors, name, lessons.features, lessons.cues) @ whiten
    regression = _Regression(coordinates, lessons, kernel.ridge)
    tensors[f"{name}.recall"] = whiten @ regression.solve()
    unseen = regression.leaving_out(lessons.folds)
    untaught = regression.leaving_out(lessons.labels % CLASS_FOLDS)
    return Recall(tensors, unseen, untaught)


def _rows(lessons: Lessons, rows: Indices) -> tuple[Floats, Floats]:
    return lessons.features[rows], lessons.cues[rows]


def _exemplars(name: StreamName, lessons: Lessons, kernel: Kernel) -> dict[str, Floats]:
    rows = _spread_over_classes(lessons)
    features, cues = _rows(lessons, rows)
    metric = np.repeat(
        [kernel.features, kernel.shape], [features.shape[1], cues[:, SHAPE].shape[1]]
    )
    tensors = {f"{name}.metric": np.sqrt(metric, dtype=np.float32), f"{name}.centre": np.float32(0)}
    points = embed(np, tensors, name, features, cues)
    centre = points.mean(axis=0)
    points -= centre
    return tensors | {
        f"{name}.centre": centre,
        f"{name}.exemplars": points,
        f"{name}.exemplar_squares": (points * points).sum(axis=1),
        "rows": rows,
    }


def _spread_over_classes(lessons: Lessons) -> Indices:
    """Classes take turns, each offering its views in an order that covers them evenly."""
    turns = np.zeros(len(lessons.labels))
    for label in range(lessons.classes):
        rows = np.flatnonzero(lessons.labels == label)
        golden = np.arange(len(rows)) * 0.618034 % 1
        turns[rows[np.lexsort([golden, lessons.weights[rows] == 0])]] = np.arange(len(rows))
    count = max(EXEMPLARS, EXEMPLARS_PER_CLASS * lessons.classes)
    return np.lexsort([turns, lessons.weights == 0])[:count]


class _Regression:
    def __init__(self, coordinates: Floats, lessons: Lessons, ridge: float) -> None:
        self.coordinates, self.lessons = coordinates, lessons
        self.gram, self.moments = self._sums(np.arange(len(coordinates)))
        self.gram[np.diag_indices_from(self.gram)] += ridge

    def solve(self, gram_less: Floats | int = 0, moments_less: Floats | int = 0) -> Floats:
        factor = linalg.cho_factor(self.gram - gram_less, check_finite=False)
        return linalg.cho_solve(factor, self.moments - moments_less, check_finite=False)

    def leaving_out(self, folds: Indices) -> Floats:
        recall = np.zeros((len(folds), self.lessons.classes), np.float32)
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            recall[rows] = self.coordinates[rows] @ self.solve(*self._sums(rows))
        return recall

    def _sums(self, rows: Indices) -> tuple[Floats, Floats]:
        scale = np.sqrt(self.lessons.weights[rows, None])
        weighted = self.coordinates[rows] * scale
        targets = np.equal.outer(self.lessons.labels[rows], np.arange(self.lessons.classes)) * scale
        return weighted.T @ weighted, weighted.T @ targets
