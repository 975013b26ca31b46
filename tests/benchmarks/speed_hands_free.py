"""Finding, tracking and naming only what changed, beside naming five boxes afresh."""

import subprocess
import time

import numpy as np

from core.cameras.demo import TAUGHT_KINDS, Simulation
from core.cameras.layouts import list_frames
from core.models.store import ModelStore
from core.project.project import Project
from tests.benchmarks.accuracy_hands_free import Watcher
from tests.benchmarks.demo_model import demo_model, frame_to_scores
from tests.benchmarks.scenes import KITCHEN, SCENES_V2, TABLE, both_ways, default_engine
from tests.benchmarks.speed_engine import five_boxes
from tests.benchmarks.table import Row, median_ms, speedup
from tests.commands import command_line


def measure(data, scratch):
    engine = default_engine()
    (table, kitchen), _ = both_ways(data)
    real, demo = (table + kitchen).model(), demo_model(engine)
    frame, boxes = five_boxes(data)
    simulation = Simulation()
    for title, model, frames, target in [
        ("Scenes v2", real, loaded(data / SCENES_V2), 2.5),
        ("the demo", demo, [simulation.frame(index / 30) for index in range(150)], 2.5),
        ("table_1", real, loaded(data / TABLE), None),
    ]:
        whole, afresh = median_ms(
            lambda model=model, frames=frames: watch(model, frames),
            lambda model=model: frame_to_scores(engine, model.heads, frame, boxes),
            rounds=450 // len(frames),
        )
        what = f"Hands-free on {title}, against five boxes afresh"
        yield speedup(what, whole / len(frames), afresh, at_least=target)
    yield new_object(demo)
    yield from commands(data, real, scratch)


def loaded(folder):
    return [files.load() for files in list_frames(folder).frames]


def watch(model, frames):
    watcher = Watcher(model)
    for frame in frames:
        watcher.names(frame)


def new_object(model):
    """From the capture of the first frame that shows it, at 30 frames a second."""
    delays = []
    for kind in TAUGHT_KINDS:
        watcher = Watcher(model)
        empty, furnished = (Simulation(kinds=kinds, moving=False) for kinds in [(), (kind,)])
        for index in range(5):
            watcher.names(empty.frame(index / 30))
        for waited in range(30):
            frame = furnished.frame((5 + waited) / 30)
            start = time.perf_counter()
            if kind in [name for _, name in watcher.names(frame)]:
                break
        delays.append((waited / 30 + time.perf_counter() - start) * 1000)
    return Row("A new object is named within", max(delays), "ms", at_most=100, detail="worst of 6")


def commands(data, model, scratch):
    store = ModelStore(Project(scratch / "project"))
    saved = store.save(model.streams, model.heads, recipe="quick", samples=[], validation=None)
    store.activate(saved.card.id)
    recognize = "recognize", "--camera", data / KITCHEN, "--project", store.project.folder
    yield Row("`--help`", first_line_s("--help"), "s", at_most=0.4)
    yield Row(
        "`recognize`: first result from a cached model", first_line_s(*recognize), "s", at_most=3
    )


def first_line_s(*arguments):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command_line(*arguments), **pipes) as child:
            assert child.stdout.readline()
            times.append(time.perf_counter() - start)
    return np.median(times)
