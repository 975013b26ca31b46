"""Finding, tracking and naming only what changed, beside naming five boxes afresh."""

import time

from core.cameras.demo import TAUGHT_KINDS, Simulation
from core.cameras.folders.layouts import list_frames
from tests.benchmarks.accuracy_hands_free import Watcher
from tests.benchmarks.demo_model import demo_model, frame_to_scores
from tests.benchmarks.scenes import SCENES_V2, both_ways, default_engine
from tests.benchmarks.speed_engine import five_boxes
from tests.benchmarks.table import Row, median_ms, speedup


def measure(data, scratch):
    engine = default_engine()
    (table, kitchen), _ = both_ways(data)
    real, demo = (table + kitchen).model(), demo_model(engine)
    frame, boxes = five_boxes(data)
    simulation = Simulation()
    for title, model, frames, target in [
        ("Scenes v2", real, loaded(data / SCENES_V2), 2.5),
        ("the demo", demo, [simulation.frame(index / 30) for index in range(150)], 2.5),
        ("tum-desk", real, loaded(data / "tum-desk"), None),
    ]:
        whole, afresh = median_ms(
            lambda model=model, frames=frames: watch(model, frames),
            lambda model=model: frame_to_scores(engine, model.heads, frame, boxes),
            rounds=max(150 // len(frames), 2),
        )
        what = f"Hands-free on {title}, against five boxes afresh"
        yield speedup(what, whole / len(frames), afresh, at_least=target)
    yield new_object(demo)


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
