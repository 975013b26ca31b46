"""Synthetic pictures on which backbones are measured, and engines calibrated and checked.

resources/probes holds four tables of seven objects, rendered once by the demo camera. Other
pictures would give other int8 results.
"""

from pathlib import Path

import numpy as np

import resources
from core import images
from core.frame import Floats, Frame, Intrinsics, Region
from core.models.architecture import Architecture
from core.models.inputs import Inputs, prepare

FOLDER = Path(resources.__file__).parent / "probes"
CAMERA = Intrinsics(570, 570, 319.5, 239.5)


def probe_table(table: int) -> tuple[Frame, list[Region]]:
    depth = images.read_depth(FOLDER / f"{table}-depth.png", 1000)
    frame = Frame(images.read_color(FOLDER / f"{table}-color.png"), depth, CAMERA)
    objects = images.read_raw_depth(FOLDER / f"{table}-objects.png")  # numbered from 1
    regions = (Region(frame.bounds, objects == k).tight() for k in range(1, objects.max() + 1))
    return frame, list(filter(None, regions))


def probe_inputs(architecture: Architecture, tables: range) -> list[Inputs]:
    probes = map(probe_table, tables)
    return [prepare(frame, each, architecture) for frame, regions in probes for each in regions]


def agreement(features: Floats, reference: Floats) -> float:
    """The mean cosine between features and what they should be. It is NaN if any feature is."""
    lengths = np.linalg.norm(features, axis=1) * np.linalg.norm(reference, axis=1)
    return float(np.mean((features * reference).sum(axis=1) / np.maximum(lengths, 1e-12)))
