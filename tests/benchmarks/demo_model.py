"""A model taught on the demo camera in memory, for tests and benchmarks that need no data."""

from pathlib import Path

from core.cameras.demo import TAUGHT_KINDS, Simulation
from core.frame import Region
from core.models.inputs import prepare
from core.models.model import Model
from core.models.sample_set import SampleSet
from core.samples import FrameFiles, Sample
from training.heads.fitting import fit_heads
from training.heads.guidance import Guidance


def demo_views(seeds, times, kinds=TAUGHT_KINDS):
    """(table's seed, frame, true object) for every object in view."""
    for seed in seeds:
        simulation = Simulation(seed, kinds=kinds)
        for time_s in times:
            frame, things = simulation.render(time_s)
            yield from ((seed, frame, thing) for thing in things)


def described(label, group, number, color=True):
    """A sample whose files are never opened."""
    files = FrameFiles(Path("color.png") if color else None, Path("depth.png"), None)
    return Sample(f"{label}/{group}/{number}", label, str(group), files)


def demo_model(engine, seeds=(1, 2, 3), times=(0, 3, 6, 9, 12)):
    views, architecture = list(demo_views(seeds, times)), engine.streams.architecture
    features = engine.features(
        [prepare(frame, thing.region, architecture) for _, frame, thing in views]
    )
    samples = [described(thing.kind, seed, n) for n, (seed, _, thing) in enumerate(views)]
    # Each seed has other objects, and the tests show it those of yet another.
    kinds = Guidance(dict.fromkeys(TAUGHT_KINDS, "kind"))
    heads = fit_heads(features, samples, architecture, kinds)
    return Model(None, engine.streams, heads, SampleSet())


def frame_to_scores(engine, heads, frame, boxes):
    """The whole uncached pass: masks, crops, encodings, cues, both streams and the heads."""
    return engine.score_regions(frame, list(map(Region, boxes)), heads)[0]
