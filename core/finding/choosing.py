"""Choosing, among masks that overlap, those that explain most of the picture."""

from collections.abc import Iterable, Mapping

import numpy as np

from core.finding.candidates import Candidate

LEAST_SCORE = 0.5
MOST_SHARED = 0.3  # of the smaller of two objects


def choose(candidates: Iterable[Candidate], favors: Mapping[Candidate, float]) -> list[Candidate]:
    """Smallest first, each takes the place of those that it overlaps if it outweighs them all.

    `favors` multiply scores, for what is known of a mask from elsewhere.
    """
    scores = {each: each.score * favors.get(each, 1) for each in candidates}
    good = [each for each, score in scores.items() if score > LEAST_SCORE]
    weights = {each: each.weight * favors.get(each, 1) for each in good}
    chosen: list[Candidate] = []
    for each in sorted(good, key=lambda each: each.pixels):
        rivals = [other for other in chosen if overlap(each, other)]
        if weights[each] > sum(weights[rival] for rival in rivals):
            chosen = [other for other in chosen if other not in rivals] + [each]
    # One may have lost to another that lost in its turn.
    for each in sorted(good, key=scores.__getitem__, reverse=True):
        if not any(overlap(each, other) for other in chosen):
            chosen.append(each)
    return chosen


def overlap(first: Candidate, second: Candidate) -> bool:
    box = first.box.intersection(second.box)
    most = MOST_SHARED * min(first.pixels, second.pixels)
    if first is second or box.area <= most:
        return first is second
    return bool(np.count_nonzero(first.cells.mask_in(box) & second.cells.mask_in(box)) > most)
