"""Teaching from the demo's table, and asking what a project's model makes of it."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from core.cameras.demo import Simulation
from core.engines.choice import open_engine
from core.models.network import load_stream
from core.models.stream_files import save_streams
from core.project.recorder import Recorder
from core.project.versions.store import ModelStore
from training.features.extraction import sample_features
from training.heads.fitting import fit_heads


@cache
def table(time_s):
    frame, things = Simulation().render(time_s)
    return frame, {thing.kind: thing.region for thing in things}


def in_the_dark(frame):
    return replace(frame, rgb=frame.rgb // 64)


def without_depth(frame):
    return replace(frame, depth_mm=np.zeros_like(frame.depth_mm))


def teach(project, *kinds, spoil=lambda frame: frame, times=(0, 4, 8, 12)):
    recorder = Recorder(project, " and ".join(kinds))
    for frame, regions in map(table, times):
        recorder.add(spoil(frame), [(kind, regions[kind]) for kind in kinds], wait=True)
    recorder.stop()


def names(engine, model, view=None):
    """The name that each kind of object gets, or None."""
    frame, regions = view or table(2)
    scores, _ = engine.score_regions(frame, list(regions.values()), model.heads)
    best = [model.heads.classes[place] for place in scores.fused.argmax(axis=1)]
    rows = zip(regions, best, scores.known(), strict=True)
    return {kind: name if known else None for kind, name, known in rows}


def class_ids(project):
    return {each.name: each.id for each in project.classes()}


def stored_files(project):
    """The content of each version's files."""
    return {path: path.read_bytes() for path in project.folder.glob("models/[0-9]*/**/*.*")}


def save_tuned(project, folder, monkeypatch, wanted=lambda sample: True):
    """A version with depth weights of its own. Its engine is one that needs no compiling."""
    for module in "teach", "versions.opening":
        monkeypatch.setattr(f"training.{module}.open_engine", partial(open_engine, exact=True))
    store, samples = ModelStore(project), list(filter(wanted, project.samples()))
    start = store.read().streams
    depth = load_stream(start, "depth")
    depth.deviation *= 1.01
    streams = save_streams(start, {"depth": depth}, folder, [each.key for each in samples])
    features = sample_features(samples, open_engine(streams, "cpu", exact=True))
    heads = fit_heads(features, samples, streams.architecture)
    return store.save(streams, heads, recipe="tuned", samples=samples, validation=None)
