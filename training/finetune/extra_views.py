"""Augmented samples for closed-form heads, which would otherwise see only the clean ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.engines.engine import LARGEST_BATCH, Engine
from core.frame import Frame
from core.models.cues import PALETTE, TRUST
from core.models.heads import Features
from core.models.inputs import Inputs, prepare
from core.models.upright import upright
from core.samples import Sample
from core.system.progress import Progress
from training.finetune.sampling import Rows
from training.finetune.views import another_view
from training.noise.bank import NoiseBank
from training.recipes.recipe import Recipe

MOST_VIEWS = 3000  # many samples have variety of their own


def extra_views(
    recipe: Recipe,
    samples: Sequence[Sample],
    features: Features,
    bank: NoiseBank | None,
    engine: Engine,
    progress: Progress,
) -> tuple[Rows, Features]:
    """The row of the sample behind each view, and the views' features.

    Only depth varies: cut-off colour views measured no better, at five times the cost.
    """
    count = min(recipe.augmentation.head_views * len(samples), MOST_VIEWS)
    rows = np.arange(count) * len(samples) // count
    rng, parts = np.random.default_rng(recipe.seed), []
    for start in range(0, count, LARGEST_BATCH):
        progress("Extracting features of augmented views", start, count)
        chunk = [samples[row] for row in rows[start : start + LARGEST_BATCH]]
        frames = {files: files.load() for files in {sample.files for sample in chunk}}
        views = [_view(recipe, frames[each.files], each, bank, rng) for each in chunk]
        parts.append(engine.features(views, ["depth"]))
    varied = Features.join(parts)
    for of_color in TRUST.start, PALETTE:
        varied.cues[:, of_color] = features.cues[rows, of_color]
    return rows, replace(varied, color=features.color[rows])


def _view(
    recipe: Recipe, frame: Frame, sample: Sample, bank: NoiseBank | None, rng: np.random.Generator
) -> Inputs:
    frame, region = another_view("depth", *upright(frame, sample.region(frame)), rng)
    if rng.random() < recipe.augmentation.noise and bank is not None:
        frame = replace(frame, depth_mm=frame.depth_mm * bank.sample(rng, frame.depth_mm.shape))
    return prepare(frame, region, recipe.architecture)
