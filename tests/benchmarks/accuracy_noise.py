"""Noise augmentation on against off. It fine-tunes twelve times: allow half an hour."""

import numpy as np

from tests.benchmarks.across_scenes import directions, trained_and_tested
from tests.benchmarks.table import Row
from training.recipes.files import load_recipe

SEEDS = range(3)


def measure(data, scratch):
    both = [(*each, most_holes(each[1])) for each in directions(data, scratch)]
    on, off = (
        100 * np.mean([depth_scores(noise, seed, *each) for seed in SEEDS for each in both], axis=0)
        for noise in (0.5, 0.0)
    )
    for which, target, noisy, clean in zip(
        ("third with most holes", "all crops"), (3, 0), on, off, strict=True
    ):
        detail = f"{noisy:.1f} against {clean:.1f}, {len(SEEDS)} seeds, both directions"
        yield Row(
            f"Noise on against off, depth, {which}", noisy - clean, "points", target, detail=detail
        )


def most_holes(samples):
    holes = [(each.files.load().depth_mm[each.box.slices] == 0).mean() for each in samples]
    return np.argsort(holes, kind="stable")[-len(samples) // 3 :]


def depth_scores(noise, seed, project, samples, holed):
    recipe = load_recipe("finetune", [f"augmentation.noise={noise}", f"seed={seed}"])
    verdicts = trained_and_tested(recipe, project, samples).verdicts
    hits = np.array([each.depth == each.truth for each in verdicts])
    return hits[holed].mean(), hits.mean()
