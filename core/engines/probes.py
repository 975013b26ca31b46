"""Pictures that need no data, on which engines are calibrated and check themselves."""

import numpy as np

from core.cameras.demo import Simulation
from core.frame import Floats, Region
from core.models.architecture import Architecture
from core.models.inputs import Inputs, prepare

MOMENTS_S = (0.0, 9.0)


def probe_inputs(architecture: Architecture, seeds: range) -> list[Inputs]:
    """The objects of the demo's tables, one table per seed."""
    views = (Simulation(seed).render(time_s) for seed in seeds for time_s in MOMENTS_S)
    return [
        prepare(frame, Region(thing.box, thing.mask), architecture)
        for frame, things in views
        for thing in things
    ]


def agreement(features: Floats, reference: Floats) -> float:
    """The mean cosine between features and what they should be. It is NaN if any feature is."""
    lengths = np.linalg.norm(features, axis=1) * np.linalg.norm(reference, axis=1)
    return float(np.mean((features * reference).sum(axis=1) / np.maximum(lengths, 1e-12)))
