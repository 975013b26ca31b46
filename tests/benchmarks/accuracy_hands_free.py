"""Finding, tracking and naming together, with default settings."""

from collections import Counter, defaultdict

import numpy as np

from core.cameras.demo import TAUGHT_KINDS, Simulation
from core.cameras.folders.layouts import list_frames
from core.pipeline.collectors import LessonCollector
from core.pipeline.pipeline import Pipeline
from core.pipeline.recognizer import Recognizer
from core.project.project import Project
from core.project.scene_settings import SceneSettings
from tests.benchmarks.scenes import SCENES_V2, both_ways, default_engine, lessons_of
from tests.benchmarks.table import Row

IN_SCENES_V2 = Counter({"bowl": 2, "cap": 1, "coffee_mug": 1, "soda_can": 1})


def measure(data, scratch):
    pairs = both_ways(data)
    yield from across_scenes(pairs)
    table, kitchen = pairs[0]
    yield from scenes_v2((table + kitchen).model(), data / SCENES_V2)
    yield from in_the_hand(Project(scratch / "hand"))


class Watcher:
    def __init__(self, model):
        self.pipeline = Pipeline(SceneSettings(), Recognizer(model, default_engine()))

    def names(self, frame):
        """The tracks that were given a name, each with its name."""
        result = self.pipeline.step(frame)
        tracks, namings = result.view.tracks, result.namings
        return [(track, namings[track.id].label) for track in tracks if namings[track.id].label]


def rightly_named(named, truths):
    """How many of the (label, box) truths have a track of their own that bears their name."""
    unclaimed = list(truths)
    for track, name in named:
        for label, box in unclaimed:
            if label == name and track.region.box.iou(box) >= 0.5:
                unclaimed.remove((label, box))
                break
    return len(truths) - len(unclaimed)


def across_scenes(pairs):
    found, wrong = [], []
    for taught, tested in pairs:
        watcher, right, given = Watcher(taught.model()), 0, 0
        for frame, samples in tested.frames():
            named = watcher.names(frame)
            right += rightly_named(named, [(each.label, each.box) for each in samples])
            given += len(named)
        found.append(right / len(tested.samples))
        wrong.append(1 - right / max(given, 1))
    ways = "table → kitchen {:.1%}, kitchen → table {:.1%}"
    what = "Hands-free across scenes"
    detail = ways.format(*found)
    yield Row(f"{what}: found and rightly named", 100 * np.mean(found), "%", 80, detail=detail)
    detail = ways.format(*wrong)
    yield Row(f"{what}: wrong names", 100 * np.mean(wrong), "%", at_most=5, detail=detail)


def scenes_v2(model, folder):
    """The scene has no labels, so the five ids that are most often named stand for its objects."""
    watcher, frames = Watcher(model), list_frames(folder).frames
    counts = Counter(
        (track.id, name) for files in frames for track, name in watcher.names(files.load())
    )
    by_name = defaultdict(list)
    for (_, name), count in counts.most_common():
        by_name[name].append(count)
    shares = [
        count / len(frames)
        for name, instances in IN_SCENES_V2.items()
        for count in (by_name[name] + [0] * instances)[:instances]
    ]
    what = "Scenes v2: frames in which the worst of five objects has its id and name"
    yield Row(
        what,
        100 * min(shares),
        "%",
        at_least=90,
        detail=", ".join(f"{each:.0%}" for each in shares),
    )
    others = counts.total() - round(sum(shares) * len(frames))
    yield Row("Scenes v2: other names given", others, at_most=0)


def in_the_hand(project, seed=3):
    for kind in TAUGHT_KINDS:
        teach_held(project, Simulation(seed, kinds=(), held=kind))
    model = lessons_of(project.samples()).model()

    watcher, table, right, shown = Watcher(model), Simulation(seed, kinds=TAUGHT_KINDS), 0, 0
    for step in range(120):
        frame, things = table.render(step / 10)
        right += rightly_named(watcher.names(frame), [(each.kind, each.box) for each in things])
        shown += len(things)
    what = "Demo objects taught in the hand, named on the table"
    yield Row(what, 100 * right / shown, "%", at_least=95, detail=f"of {shown}")

    watcher, hand = Watcher(model), Simulation(seed, kinds=(), empty_hand=True)
    named = sum(bool(watcher.names(hand.frame(step / 10))) for step in range(60))
    yield Row("Frames in which an empty hand is named", named, at_most=0, detail="of 60")


def teach_held(project, simulation, seconds=8):
    """Draw the true box once, then teach from whatever the box follows."""
    pipeline, (frame, (thing,)) = Pipeline(SceneSettings()), simulation.render(0)
    lesson = LessonCollector(project, simulation.held, pipeline.scene.follow(frame, thing.box))
    for step in range(seconds * 10):
        lesson.add(pipeline.step(simulation.frame(step / 10)), wait=True)
    lesson.finish()
