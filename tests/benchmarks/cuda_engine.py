"""The CUDA engine beside eager fp32 PyTorch. Needs the weights, but no Qt, network or data."""

import time

import numpy as np

from core.cameras.demo import Simulation, mixed_kinds
from core.engines.choice import open_engine
from core.models.inputs import prepare
from core.models.stream_files import pretrained_streams
from tests.benchmarks.demo_model import demo_model, demo_views, frame_to_scores
from tests.benchmarks.table import Row, median_ms, speedup
from training.recipes.files import load_recipe


def measure(data, scratch):
    architecture = load_recipe("quick").architecture
    streams = pretrained_streams(architecture)
    ours, eager = open_engine(streams, "cuda"), open_engine(streams, "cuda", exact=True)
    heads = demo_model(ours).heads

    frame, things = Simulation(7, kinds=mixed_kinds(5)).render(0)
    boxes = [thing.box for thing in things]
    inputs = [prepare(frame, thing.region, architecture) for thing in things]
    whole, whole_eager, networks, networks_eager = median_ms(
        lambda: frame_to_scores(ours, heads, frame, boxes),
        lambda: frame_to_scores(eager, heads, frame, boxes),
        lambda: ours.scores(inputs, heads),
        lambda: eager.scores(inputs, heads),
        rounds=100,
    )
    yield Row("Five boxes, frame in to scores out", whole, "ms", at_most=3, detail=ours.name)
    yield speedup("The same, against eager fp32", whole, whole_eager, at_least=4)
    yield speedup("The networks and heads alone, against eager fp32", networks, networks_eager)

    times = []
    for count in np.random.default_rng(0).integers(1, 33, 300):
        start = time.perf_counter()
        ours.scores((inputs * 7)[:count], heads)
        times.append((time.perf_counter() - start) * 1000)
    detail = f"median {np.median(times):.1f} ms"
    yield Row("Slowest of 300 batches of 1 to 32 boxes", max(times), "ms", detail=detail)

    views = demo_views(range(10, 20), times=range(0, 20, 2))
    inputs = [prepare(frame, thing.region, architecture) for _, frame, thing in views]
    half, full = ours.scores(inputs, heads), eager.scores(inputs, heads)
    same = np.mean(half.fused.argmax(axis=1) == full.fused.argmax(axis=1))
    detail = f"{len(inputs)} demo crops"
    yield Row("Same top class as fp32", 100 * same, "%", at_least=99.5, detail=detail)
