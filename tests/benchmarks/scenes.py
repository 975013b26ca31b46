"""The two labelled Washington scenes, and models taught on them."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from core.engines.choice import open_engine
from core.models.model import Model
from core.models.sample_set import SampleSet
from core.models.stream_files import pretrained_streams
from training.datasets.reading import read_dataset
from training.features.extraction import sample_features
from training.heads.fitting import fit_heads
from training.heads.guidance import Guidance
from training.recipes.files import load_recipe

TABLE = "washington-scenes/table/table_1"
KITCHEN = "washington-scenes/kitchen_small/kitchen_small_1"
SCENES_V2 = "washington-scenes-v2/scene_01"


@cache
def default_engine(exact=False):
    return open_engine(pretrained_streams(load_recipe("quick").architecture), "cpu", exact=exact)


@dataclass(frozen=True)
class Lessons:
    samples: list
    features: object

    @property
    def labels(self):
        return np.array([sample.label for sample in self.samples])

    def __getitem__(self, rows):
        return Lessons([self.samples[row] for row in rows], self.features[rows])

    def __add__(self, other):
        joined = self.features.join([self.features, other.features])
        return Lessons(self.samples + other.samples, joined)

    def heads(self, scope="auto"):
        guidance = Guidance({sample.label: scope for sample in self.samples})
        return fit_heads(
            self.features, self.samples, default_engine().streams.architecture, guidance
        )

    def model(self, scope="auto"):
        return Model(None, default_engine().streams, self.heads(scope), SampleSet())

    def frames(self):
        """Each frame with its samples."""
        for files, samples in groupby(self.samples, key=lambda sample: sample.files):
            yield files.load(), list(samples)


def lessons_of(samples):
    return Lessons(samples, sample_features(samples, default_engine()))


@cache
def labelled_scene(path):
    return lessons_of(read_dataset(path).samples)


def both_ways(data):
    """(taught, tested) pairs."""
    table, kitchen = labelled_scene(data / TABLE), labelled_scene(data / KITCHEN)
    return (table, kitchen), (kitchen, table)
