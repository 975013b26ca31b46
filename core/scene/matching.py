"""Pairing what was seen before with what is seen now."""

from collections.abc import Sequence

import numpy as np

from core.scene.planes import Doubles
from core.scene.sighting import Sighting
from core.scene.target import Target

# Each cost is 1 for a change that one object seldom makes between two frames.
STRAY = 0.7  # of its own size, from where it was expected
GROWTH = 0.5  # the logarithm of a ratio of sizes
APPROACH = 0.25  # the logarithm of a ratio of distances
RECOLOUR = 0.5  # of its palette
DEAREST = 3.0


def match(
    targets: Sequence[Target], sightings: Sequence[Sighting], shift: tuple[float, float]
) -> dict[Target, Sighting]:
    """Cheapest pairs first. `shift` is how far the picture slid: a held object does not."""
    if not targets or not sightings:
        return {}
    costs = _costs(targets, sightings, shift)
    pairs: dict[Target, Sighting] = {}
    taken = set()
    rows, columns = np.nonzero(costs < DEAREST)
    for k in np.argsort(costs[rows, columns]).tolist():
        target, sighting = targets[rows[k]], sightings[columns[k]]
        if target not in pairs and sighting not in taken:
            pairs[target] = sighting
            taken.add(sighting)
    return pairs


def _costs(
    targets: Sequence[Target], sightings: Sequence[Sighting], shift: tuple[float, float]
) -> Doubles:
    lasts = [target.last for target in targets if target.last]
    old = np.array([target.box for target in targets], float)[:, None]
    new = np.array([sighting.box for sighting in sightings], float)[None]
    offsets = (new[..., :2] + new[..., 2:] - old[..., :2] - old[..., 2:]) / 2
    stray = np.minimum(np.linalg.norm(offsets, axis=2), np.linalg.norm(offsets + shift, axis=2))
    sides = np.maximum(new[..., 2:] - new[..., :2], old[..., 2:] - old[..., :2]).mean(2)
    before, after = (
        np.log(np.array([(seen.span_m, seen.distance_m) for seen in group]) + 1e-3)
        for group in (lasts, sightings)
    )
    changes = np.abs(before[:, None] - after[None]) / (GROWTH, APPROACH)
    old_colors = np.array([seen.palette for seen in lasts])[:, None]
    recolour = 1 - np.minimum(old_colors, np.array([seen.palette for seen in sightings])).sum(2)
    absent = np.array([target.missed > 0 for target in targets])[:, None]
    return (
        (stray / sides / STRAY) ** 2
        + (changes**2).sum(2).clip(max=2.5) * 0.6
        + np.minimum(recolour / RECOLOUR, 1.2) ** 2
        + 0.3 * absent
    )
