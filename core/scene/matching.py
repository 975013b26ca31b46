"""Pairing what was seen before with what is seen now."""

from collections.abc import Sequence

import numpy as np

from core.scene.appearance import Appearance
from core.scene.planes import Doubles
from core.scene.sighting import Sighting
from core.scene.target import Target

Pairs = dict[Target, Sighting]

# Each of these changes, which one object seldom makes between two frames, costs 1.
STRAY = 0.8  # of its own size, from where it was expected
GROWTH = 0.6  # the logarithm of a ratio of sizes
APPROACH = 0.25  # the logarithm of a ratio of distances
RECOLOUR = 0.4  # of its palette
ABSENCE = 0.3  # the cost of having been missed in the last frame
DEAREST = 3.0
# A found object that stays in place keeps its id whatever it looks like. A followed one may not.
UNLIKE_FOUND = 2.2
UNLIKE_FOLLOWED = 1.8


def match(
    targets: Sequence[Target], sightings: Sequence[Sighting], shift: tuple[float, float]
) -> Pairs:
    """Cheapest pairs first. `shift` is how far the picture slid, which a held object did not."""
    if not targets or not sightings:
        return {}
    unlike = _unlikeness(
        [target.appearance for target in targets if target.appearance],
        [sighting.appearance for sighting in sightings],
    )
    followed = np.array([[target.kind == "followed"] for target in targets])
    absent = np.array([[target.missed > 1] for target in targets])
    costs = (
        _strays(targets, sightings, shift)
        + unlike.clip(max=UNLIKE_FOUND + 0.1 * unlike)
        + ABSENCE * absent
    )
    rows, columns = np.nonzero((costs < DEAREST) & ~(followed & (unlike > UNLIKE_FOLLOWED)))
    pairs: Pairs = {}
    taken = set()
    for k in np.argsort(costs[rows, columns]).tolist():
        target, sighting = targets[rows[k]], sightings[columns[k]]
        if target not in pairs and sighting not in taken:
            pairs[target] = sighting
            taken.add(sighting)
    return pairs


def _unlikeness(old: Sequence[Appearance], new: Sequence[Appearance]) -> Doubles:
    """A cost for each pair. Size and distance count only where both have depth."""
    before, after = (
        np.array([(seen.span_m, seen.distance_m) for seen in group]) for group in (old, new)
    )
    ratios = (before[:, None] + 1e-9) / (after + 1e-9)
    known = (before[:, None, 0] > 0) & (after[:, 0] > 0)
    growth, approach = np.moveaxis((np.log(ratios) / (GROWTH, APPROACH)) ** 2, 2, 0)
    cut = np.logical_or.outer([seen.is_cut for seen in old], [seen.is_cut for seen in new])
    reshaped = (growth * np.where(cut, 0.25, 1) + approach) * known
    colors_before, colors_after = (
        np.array([seen.palette for seen in group]) for group in (old, new)
    )
    recoloured = 1 - np.minimum(colors_before[:, None], colors_after).sum(2)
    return reshaped + (recoloured / RECOLOUR) ** 2


def _strays(
    targets: Sequence[Target], sightings: Sequence[Sighting], shift: tuple[float, float]
) -> Doubles:
    old = np.array([target.box for target in targets], float)[:, None]
    new = np.array([sighting.box for sighting in sightings], float)
    offsets = (new[:, :2] + new[:, 2:] - old[..., :2] - old[..., 2:]) / 2
    squares = np.minimum((offsets**2).sum(2), ((offsets + shift) ** 2).sum(2))
    sides = np.maximum(new[:, 2:] - new[:, :2], old[..., 2:] - old[..., :2]).mean(2)
    return squares / (STRAY * sides) ** 2
