"""Every depth encoding under every crop rule, with the frozen default depth stream.

Metric size is off, so that only the pictures differ. Allow five minutes.
"""

from itertools import product
from statistics import mean
from typing import get_args

import numpy as np

from core.depth.encodings import ENCODINGS
from core.engines.choice import open_engine
from core.models.architecture import CropRule
from core.models.stream_files import pretrained_streams
from tests.benchmarks.across_scenes import SCENES
from tests.benchmarks.table import Row
from training.crossval.splits import read_splits
from training.datasets.holdout import Split
from training.datasets.reading import read_dataset
from training.features.extraction import sample_features
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest
from training.runs.trainer import Tuned


def measure(data, scratch):
    table, kitchen = (read_dataset(data / "washington-scenes" / each).samples for each in SCENES)
    scenes = TrainingRequest(recipe=load_recipe("quick"), depth_only=True).choose(table + kitchen)
    in_table = np.arange(len(scenes)) < len(table)
    objects = read_dataset(data / "washington-depth-300").samples
    trials = read_splits(data / "washington-depth-300/testinstance_ids.txt").values()
    tested = [np.array([each.group in trial for each in objects]) for trial in trials]
    for encoding, crop in product(ENCODINGS, get_args(CropRule)):
        settings = [f"depth.encoding={encoding}", f"depth.crop={crop}", "metric_size=false"]
        recipe = load_recipe("quick", [f"architecture.{each}" for each in settings])
        engine = open_engine(pretrained_streams(recipe.architecture), exact=True)
        across = accuracy(engine, scenes, [in_table, ~in_table])
        detail = f"across scenes; {accuracy(engine, objects, tested):.1f} on the ten splits"
        yield Row(f"Depth alone: {encoding}, {crop}", across, "%", detail=detail)


def accuracy(engine, samples, tests):
    features = sample_features(samples, engine)
    splits = [Split(np.flatnonzero(~tested), np.flatnonzero(tested), "") for tested in tests]
    scored = [Tuned(engine.streams).validate(features, samples, split) for split in splits]
    return 100 * mean(each.accuracy["depth"] for each in scored)
