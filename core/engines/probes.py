"""Pictures that need no data, on which engines are calibrated and check themselves."""

import numpy as np

from core.cameras.demo import Simulation
from core.frame import Floats, Region
from core.models.architecture import Architecture
from core.models.inputs import Inputs, prepare

VIEWS_APART_S = 5.0


def probe_inputs(architecture: Architecture, seeds: range) -> list[Inputs]:
    """The objects of the demo's tables, one table per seed."""
    views = (Simulation(seed).render(seed * VIEWS_APART_S) for seed in seeds)
    return [
        prepare(frame, Region(thing.box, thing.mask), architecture)
        for frame, things in views
        for thing in things
    ]


def agreement(features: Floats, reference: Floats) -> float:
    """The mean cosine between features and what they should be. It is NaN if any feature is."""
    lengths = np.linalg.norm(features, axis=1) * np.linalg.norm(reference, axis=1)
    return float(np.mean((features * reference).sum(axis=1) / np.maximum(lengths, 1e-12)))
