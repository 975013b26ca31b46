"""Pairing what was seen before with what is seen now."""

import math
from collections.abc import Sequence

import numpy as np

from core.frame import Box, Doubles, Mask
from core.regions.appearance import Appearance
from core.regions.colors import likeness
from core.regions.sighting import Sighting
from core.system.kernels import kernel
from core.tracking.target import Target

Pairs = dict[Target, Sighting]

# Each of these changes, which one object seldom makes between two frames, costs 1.
STRAY = 0.8  # of its own size, from where it was expected
GROWTH = 0.6  # the logarithm of a ratio of sizes
APPROACH = 0.25  # the logarithm of a ratio of distances
RECOLOUR = 0.4  # of its palette
ABSENCE = 0.3  # the cost of having been missed in the last frame
DEAREST = 3.0
UNLIKE = 2.2  # an object that stays in view and in place keeps its id whatever it looks like
ALIKE = 1.0  # across a cut, it must look the same
# Columns of a table of objects; from PALETTE on, one for each colour.
LEFT, TOP, RIGHT, BOTTOM, SPAN, DISTANCE, IS_CUT, PALETTE = range(8)


def match(targets: Sequence[Target], sightings: Sequence[Sighting], is_cut: bool) -> Pairs:
    """Cheapest pairs first."""
    if not targets or not sightings:
        return {}
    known = [target.appearance for target in targets if target.appearance]
    costs = _costs(
        _table([target.box for target in targets], known),
        _table([seen.box for seen in sightings], [seen.appearance for seen in sightings]),
        np.array([target.drift for target in targets], float),
        np.array([target.was_absent for target in targets]),
        is_cut,
    )
    rows, columns = np.nonzero(costs < DEAREST)
    pairs: Pairs = {}
    taken = set()
    for k in np.argsort(costs[rows, columns]).tolist():
        target, sighting = targets[rows[k]], sightings[columns[k]]
        if target not in pairs and sighting not in taken:
            pairs[target] = sighting
            taken.add(sighting)
    return pairs


def _table(boxes: Sequence[Box], appearances: Sequence[Appearance]) -> Doubles:
    measures = [
        (*box, seen.span_m, seen.distance_m, seen.is_cut)
        for box, seen in zip(boxes, appearances, strict=True)
    ]
    return np.concatenate([measures, [seen.palette for seen in appearances]], axis=1, dtype=float)


@kernel
def _costs(old: Doubles, new: Doubles, drifts: Doubles, absent: Mask, is_cut: bool) -> Doubles:
    costs = np.full((len(old), len(new)), np.inf)
    for row in range(len(old)):
        for column in range(len(new)):
            unlike = _unlikeness(old[row], new[column])
            if unlike < ALIKE or not is_cut:
                looks = unlike if absent[row] else min(unlike, UNLIKE + 0.1 * unlike)
                place = _stray(old[row], new[column], drifts[row])
                costs[row, column] = place + looks + ABSENCE * absent[row]
    return costs


@kernel
def _unlikeness(old: Doubles, new: Doubles) -> float:
    """Size and distance count only where both have depth."""
    cost = ((1 - likeness(old[PALETTE:], new[PALETTE:])) / RECOLOUR) ** 2
    if old[SPAN] > 0 and new[SPAN] > 0:
        growth = (math.log(old[SPAN] / new[SPAN]) / GROWTH) ** 2
        approach = (math.log(old[DISTANCE] / new[DISTANCE]) / APPROACH) ** 2
        cost += growth * (0.25 if old[IS_CUT] or new[IS_CUT] else 1) + approach
    return cost


@kernel
def _stray(old: Doubles, new: Doubles, drift: Doubles) -> float:
    """From where the background took it, or from where it was: a held object stays there."""
    dx = (new[LEFT] + new[RIGHT] - old[LEFT] - old[RIGHT]) / 2
    dy = (new[TOP] + new[BOTTOM] - old[TOP] - old[BOTTOM]) / 2
    width = max(new[RIGHT] - new[LEFT], old[RIGHT] - old[LEFT])
    height = max(new[BOTTOM] - new[TOP], old[BOTTOM] - old[TOP])
    square = min(dx**2 + dy**2, (dx + drift[0]) ** 2 + (dy + drift[1]) ** 2)
    return square / (STRAY * (width + height) / 2) ** 2
