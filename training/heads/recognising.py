"""Fitting the likeness to each class: its views, what counts, and where "unknown" begins."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from core.frame import Floats
from core.models.architecture import STREAM_NAMES, StreamName
from core.models.cues import WHOLE
from core.models.heads import each_head
from core.models.likeness import ASPECTS, Aspect, likeness, objection, points_of, telling
from core.samples import Scope
from training.datasets.holdout import Indices
from training.heads import meaning
from training.heads.calibration import KIND_LIMITS, OBJECT_LIMITS, Limits, Weighted, fit_threshold
from training.heads.views import Views

READERS: dict[str, tuple[StreamName, ...]] = {  # the streams that each head reads
    "fusion": STREAM_NAMES,
    "color": ("color",),
    "depth": ("depth",),
}
CROWDED = -0.9, 0.0  # a sample's likeness in look to another class: from none to a look-alike's
MANY = 0.3, 0.8  # of the classes have a look-alike: too few to matter, and most
VARIED = 0.3, 0.7  # the spread of a class's looks: from as good as one view to all its sides


class Lessons(NamedTuple):
    """The samples, as both streams took them."""

    embedded: Mapping[StreamName, Floats]
    cues: Floats
    labels: Indices
    groups: Indices  # a number for each class in each session
    folds: Indices
    preferred: Mapping[StreamName, Indices]  # the samples that it saw, each class's best first
    weights: Mapping[StreamName, Floats]  # 0 where it is blind, and 1 in all for each class


class Likenesses:
    """`held_out` is each sample's likeness to each class for each head, without its own fold."""

    def __init__(self, lessons: Lessons, scopes: Sequence[Scope]) -> None:
        self._lessons, whole = lessons, lessons.cues[:, WHOLE]
        self._views = {name: _views(lessons, aspect) for name, aspect in ASPECTS.items()}
        self._alike, self._objections = {}, {}
        with ThreadPoolExecutor(len(STREAM_NAMES), "heads") as pool:
            distances = pool.map(lambda each: each.leaving_out(lessons.folds), self._views.values())
        for (name, aspect), found in zip(ASPECTS.items(), distances, strict=True):
            self._alike[name] = likeness(np, aspect, found)
            self._objections[name] = objection(aspect, found, whole)
        self._holds = {
            name: meaning.holding(self._spreads(name), name, scopes) for name in meaning.SPREADS
        }
        self._weights = meaning.weights(self._holds)
        totals = each_head(*_by_stream(self._alike, self._weights))
        self.held_out = {
            head: telling(np, each) for head, each in zip(READERS, totals, strict=True)
        }
        self._variety = _variety(self._views["look"], len(whole))

    def _spreads(self, name: str) -> Floats:
        """Of each class, among the views that show its object well and whole."""
        lessons, views = self._lessons, self._views[name]
        counted = (lessons.cues[:, WHOLE][:, 0] > 0) & (lessons.weights[ASPECTS[name].stream] > 0)
        usual = views.spreads(counted, meaning.MOST_PAIRS)
        return np.maximum(usual, views.farthest_sessions(counted, lessons.groups))

    def crowding(self) -> float:
        """From 0 for classes of distinct kinds to 1 where most have a look-alike."""
        weights = self._lessons.weights["color"]
        nearest = self._to_others(self._alike["look"], self._seen("color"))
        share = weights @ np.interp(nearest, CROWDED, (0, 1)) / max(weights.sum(), 1)
        return float(np.interp(share, MANY, (0, 1)))

    def tensors(self, revisited: np.ndarray) -> dict[str, Floats]:
        """`revisited` marks the samples whose class was also taught in another session."""
        tensors = {f"classes.seen_in_{name}": self._seen(name) for name in STREAM_NAMES}
        for name, views in self._views.items():
            tensors |= views.tensors(f"classes.{name}")
            tensors[f"classes.{name}.weights"] = self._weights[name]
        of_object = self._thresholds(meaning.OBJECT, OBJECT_LIMITS, revisited)
        of_kind = self._thresholds(meaning.KIND, KIND_LIMITS, revisited)
        breadth = meaning.breadth(self._holds)[:, None]
        return tensors | {"classes.thresholds": of_object + breadth * (of_kind - of_object)}

    def _thresholds(
        self, aspect_weights: Mapping[str, float], limits: Sequence[Limits], revisited: np.ndarray
    ) -> Floats:
        """For each class and head, were every class to weigh the aspects so."""
        labels, sees = self._lessons.labels, self._lessons.weights
        evidence = {name: self._alike[name] - self._objections[name] for name in ASPECTS}
        heads = each_head(*_by_stream(evidence, aspect_weights))
        thresholds = []
        for scores, names, own_limits in zip(heads, READERS.values(), limits, strict=True):
            # The more sides a class has shown, the nearer its own come, and strangers too.
            usual = own_limits.of_one_view + own_limits.for_variety * self._variety
            scores = scores - usual
            weights = np.min([sees[name] for name in names], axis=0)
            seen = np.min([self._seen(name) for name in names], axis=0)
            strangers = Weighted(self._to_others(scores, seen), weights * (seen.sum() > 1))
            revisits = Weighted(scores[np.arange(len(labels)), labels], weights * revisited)
            thresholds.append(usual + fit_threshold(strangers, revisits, own_limits))
        return np.stack(thresholds, axis=1)

    def _to_others(self, scores: Floats, seen: Floats) -> Floats:
        """Each sample's best score, had its own class not been taught."""
        is_other = (self._lessons.labels[:, None] != np.arange(len(seen))) & (seen > 0)
        return scores.max(axis=1, where=is_other, initial=-np.inf)

    def _seen(self, name: StreamName) -> Floats:
        totals = np.bincount(self._lessons.labels, self._lessons.weights[name])
        return (totals > 0).astype(np.float32)


def counter_tensors(
    embedded: Mapping[StreamName, Floats], cues: Floats, weights: Mapping[str, float]
) -> dict[str, Floats]:
    """Each counter-example is like a class of one view."""
    tensors: dict[str, Floats] = {}
    rows = np.arange(len(cues))
    for name, aspect in ASPECTS.items():
        tensors |= Views(points_of(aspect, embedded, cues), rows, rows).tensors(f"counter.{name}")
        tensors[f"counter.{name}.weights"] = np.full(len(rows), weights[name], np.float32)
    return tensors


def _views(lessons: Lessons, aspect: Aspect) -> Views:
    points = points_of(aspect, lessons.embedded, lessons.cues)
    return Views(points, lessons.labels, lessons.preferred[aspect.stream])


def _variety(looks: Views, samples: int) -> Floats:
    """For each class, from 0 for as good as one view to 1 for many of all its sides.

    A class's own spread would tell how hard it is more than how it was taught, so that of the
    project's usual class is taken.
    """
    spreads = looks.spreads(np.ones(samples, bool), 0.5)[looks.counts > 1] / ASPECTS["look"].usual
    varied = np.interp(np.median(spreads), VARIED, (0, 1)) if len(spreads) else 0
    return (varied * (1 - 1 / looks.counts.clip(1))).astype(np.float32)


def _by_stream(scores: Mapping[str, Floats], weights: Mapping[str, Floats | float]) -> list[Floats]:
    return [
        np.sum(
            [weights[name] * scores[name] for name in ASPECTS if ASPECTS[name].stream == stream],
            axis=0,
        )
        for stream in STREAM_NAMES
    ]
