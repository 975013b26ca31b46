"""Frame in to scores out on the CPU, beside the papers' networks and plain ONNX Runtime."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from core.cameras.demo import Simulation, mixed_kinds
from core.frame import Region
from core.models import cues
from core.models.heads import Features
from core.models.inputs import Batch, Crops
from core.models.network import build_stream
from core.models.onnx_export import as_onnx
from core.models.probes import agreement
from tests.benchmarks.demo_model import demo_model, described, frame_to_scores
from tests.benchmarks.scenes import KITCHEN, TABLE, default_engine
from tests.benchmarks.table import Row, median_ms, speedup
from training.datasets.reading import read_dataset
from training.features.extraction import sample_features
from training.heads.fitting import fit_heads
from training.recipes.files import load_recipe


def measure(data, scratch):
    engine = default_engine()
    model = demo_model(engine)
    frame, boxes = five_boxes(data)

    def ours():
        return frame_to_scores(engine, model.heads, frame, boxes)

    for title, baseline, target in [
        ("Aakerberg's networks in eager PyTorch", eager("aakerberg2017"), 25),
        ("Eitel's networks in eager PyTorch", eager("eitel2015"), 4),
        ("our networks in ONNX Runtime fp32", in_onnx_runtime(model, scratch), 2.5),
    ]:
        times = median_ms(ours, partial(baseline, frame, boxes), rounds=40, settle_s=0.15)
        yield speedup(f"Five boxes, against {title}", *times, at_least=target)
    yield from scaling(engine, model.heads)
    for title, instructions in ("AVX2 only", "AVX2"), ("AVX2 with VNNI", "AVX2_VNNI"):
        yield from restricted(title, instructions, data)


def five_boxes(data):
    """The first frame of table_1 that has five labelled boxes."""
    by_frame = {}
    for sample in read_dataset(data / TABLE).samples:
        by_frame.setdefault(sample.files, []).append(sample.box)
    files = next(files for files, boxes in by_frame.items() if len(boxes) == 5)
    return files.load(), by_frame[files]


def batch_of(frame, boxes, architecture):
    crops = Crops(frame, list(map(Region, boxes)), architecture)
    return Batch(crops.color, crops.depth, crops.cues)


def eager(recipe):
    """A paper's two streams and fusion layer, fed by our own quick cropping and encoding."""
    architecture = load_recipe(recipe).architecture
    streams = [
        build_stream(spec, "random").to(memory_format=torch.channels_last)
        for spec in (architecture.color, architecture.depth)
    ]
    fusion = torch.nn.Sequential(
        torch.nn.Linear(8192, 4096), torch.nn.ReLU(), torch.nn.Linear(4096, 6)
    )

    @torch.inference_mode()
    def scores(frame, boxes):
        pictures = batch_of(frame, boxes, architecture)[:2]
        features = [
            net(torch.from_numpy(each)) for net, each in zip(streams, pictures, strict=True)
        ]
        return fusion(torch.cat(features, dim=1)).softmax(dim=1)

    return scores


def in_onnx_runtime(model, scratch):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    (scratch / "model.onnx").write_bytes(as_onnx(model))
    session = onnxruntime.InferenceSession(scratch / "model.onnx")
    architecture = model.streams.architecture
    return lambda frame, boxes: session.run(None, batch_of(frame, boxes, architecture)._asdict())


def scaling(engine, heads):
    def timed(count=5, size=(640, 480), heads=heads):
        frame, things = Simulation(7, kinds=mixed_kinds(count), size=size).render(0)
        boxes = [thing.box for thing in things]
        return median_ms(lambda: frame_to_scores(engine, heads, frame, boxes))[0]

    for count in 1, 5, 30:
        yield Row(f"Demo boxes, uncached: {count}", timed(count), "ms")
    for size in (1280, 720), (1920, 1080):
        yield Row("Five boxes at {}×{}".format(*size), timed(size=size), "ms")
    for classes, samples in (2, 500), (20, 5000), (500, 5000), (20, 50_000):
        fitted, seconds = fitted_to_noise(engine.streams.architecture, classes, samples)
        yield Row(f"Fitting the heads: {classes} classes, {samples:,} samples", seconds, "s")
        if classes != 20:
            yield Row(f"Five boxes with {classes} classes", timed(heads=fitted), "ms")


def fitted_to_noise(architecture, classes, count):
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    widths = architecture.color.width, architecture.depth.width, cues.COUNT
    parts = [np.float32(rng.random((classes, n))[labels] + rng.random((count, n))) for n in widths]
    features = replace(Features(*parts), cues=parts[2] / 2)
    samples = [described(str(label), row % 7, row) for row, label in enumerate(labels)]
    start = time.perf_counter()
    return fit_heads(features, samples, architecture), time.perf_counter() - start


def restricted(title, instructions, data):
    """With oneDNN kept to the instructions of a lesser processor."""
    command = [sys.executable, "-m", __name__, str(data)]
    output = subprocess.check_output(command, env=os.environ | {"ONEDNN_MAX_CPU_ISA": instructions})
    name, cosine, times = json.loads(output)
    what = f"{title}: cosine of real crops' features to fp32"
    yield Row(what, cosine, at_least=0.985, detail=name)
    yield speedup(f"{title}: five boxes, against the same networks in eager PyTorch", *times)


def _report_on_this_processor(data):
    engines = tuned, _ = default_engine(), default_engine(exact=True)
    samples = read_dataset(data / KITCHEN).samples[::4]
    ours, plain = (sample_features(samples, engine) for engine in engines)
    cosine = min(agreement(ours.color, plain.color), agreement(ours.depth, plain.depth))
    heads, (frame, boxes) = demo_model(tuned).heads, five_boxes(data)
    passes = [lambda each=each: frame_to_scores(each, heads, frame, boxes) for each in engines]
    print(json.dumps([tuned.name, cosine, median_ms(*passes, settle_s=0.15)]))


if __name__ == "__main__":
    _report_on_this_processor(Path(sys.argv[1]))
