"""Noise augmentation as Eitel et al. test it: trained on clean turntable crops, tested on scenes.

It fine-tunes the depth stream twenty times: allow five minutes.
"""

from contextlib import closing

import numpy as np

from core.engines.choice import open_engine
from core.models.inputs import prepare
from core.project.project import Project
from tests.benchmarks.across_scenes import SCENES
from tests.benchmarks.table import Row
from training.crossval.trials import split_for_stages
from training.datasets.reading import read_dataset
from training.monitoring.reporter import Reporter
from training.noise.augmentation import PROBABILITY, build_bank
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest, without_color
from training.runs.trainer import Trainer

SEEDS = range(5)
AS_IN_THE_PAPER = [
    "architecture.depth.encoding=jet",
    "architecture.depth.mask=false",
    "architecture.metric_size=false",
    "augmentation.views=0",
    "augmentation.head_views=0",
]


def measure(data, scratch):
    project = Project(scratch / "project")
    build_bank(project, [data / "tum-depth"])
    scenes = [read_dataset(data / "washington-scenes" / each).samples for each in SCENES]
    tested = [without_color(each) for samples in scenes for each in samples]
    truths = np.array([each.label for each in tested])
    objects = read_dataset(data / "washington-depth-300").samples
    taught = [each for each in objects if each.label in truths]
    for title, settings in ("`finetune`", []), ("jet with no added cues", AS_IN_THE_PAPER):
        architecture = load_recipe("finetune", settings).architecture
        frames = ((each, each.files.load()) for each in tested)
        inputs = [prepare(frame, each.region(frame), architecture) for each, frame in frames]

        def accuracy(*more, settings=settings, inputs=inputs):
            recipe = load_recipe("finetune", [*settings, *more])
            return 100 * np.mean(names(project, recipe, taught, inputs, scratch) == truths)

        on, off = (
            np.array([accuracy(f"augmentation.noise={noise}", f"seed={seed}") for seed in SEEDS])
            for noise in (PROBABILITY, 0.0)
        )
        error = (on - off).std(ddof=1) / len(SEEDS) ** 0.5
        detail = f"± {error:.1f}; {on.mean():.1f} against {off.mean():.1f}%, {len(SEEDS)} seeds"
        yield Row(f"Noise on against off, {title}", (on - off).mean(), "points", detail=detail)


def names(project, recipe, samples, inputs, scratch):
    request, rows = TrainingRequest(recipe=recipe, depth_only=True), np.arange(len(samples))
    folder = scratch / f"run-{len(list(scratch.iterdir()))}"
    folder.mkdir()
    with closing(Trainer(project, request, samples, "cpu", folder, Reporter())) as trainer:
        tuned = trainer.tune(split_for_stages(trainer, rows), folder)
        tuned, features = trainer.extract_features(tuned, will_keep=False)
    heads = tuned.heads(features, samples, rows)
    scores = open_engine(tuned.streams, "cpu", exact=True).scores(inputs, heads)
    return np.array(heads.classes)[scores.depth.argmax(axis=1)]
