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
from tests.benchmarks.accuracy_objects import from_boxes, thirds_untaught
from tests.benchmarks.scenes import SCENES_V2, both_ways, default_engine, lessons_of
from tests.benchmarks.table import Row
from training.datasets.reading import read_dataset
from training.evaluation.hands_free import HandsFree, evaluate_hands_free, match, reported_in

IN_SCENES_V2 = Counter({"bowl": 2, "cap": 1, "coffee_mug": 1, "soda_can": 1})


def measure(data, scratch):
    yield from stills("hots", data / "hots", at_least=85)
    yield from stills("stills", data / "stills", at_least=80)
    yield from among_strangers(data / "hots")
    pairs = both_ways(data)
    yield from across_scenes(pairs)
    table, kitchen = pairs[0]
    yield from scenes_v2((table + kitchen).model("kind"), data / SCENES_V2)
    yield from in_the_hand(Project(scratch / "hand"))


class Watcher:
    def __init__(self, model):
        self.pipeline = Pipeline(SceneSettings(), Recognizer(model, default_engine()))

    def names(self, frame):
        """The tracks that were given a name, each with its name."""
        result = self.pipeline.step(frame)
        tracks, namings = result.view.tracks, result.namings
        return [(track, namings[track.id].label) for track in tracks if namings[track.id].label]


def hands_free(model, samples):
    return evaluate_hands_free(model, default_engine(), samples)


def share_row(what, share, **target):
    return Row(what, 100 * (share.fraction or 0), "%", detail=str(share), **target)


def stills(name, folder, at_least):
    """Taught from boxes alone, as a user has no masks."""
    scores = hands_free(from_boxes(folder / "teach").model(), read_dataset(folder / "test").samples)
    what = f"Hands-free, {name}"
    yield share_row(f"{what}: found and rightly named", scores.rightly_named, at_least=at_least)
    yield share_row(f"{what}: wrong names", scores.wrong_names, at_most=5)
    yield share_row(f"{what}: recall", scores.recall)
    yield share_row(f"{what}: precision", scores.precision)
    yield share_row(f"{what}: duplicates", scores.duplicates)


def among_strangers(folder):
    tested, thirds = (
        read_dataset(folder / "test").samples,
        thirds_untaught(from_boxes(folder / "teach")),
    )
    scores = sum((hands_free(taught.model(), tested) for taught in thirds), HandsFree())
    what = "Hands-free, hots, each third untaught"
    yield Row(f"{what}: calibration error of `confidence`", scores.calibration_error, at_most=0.05)
    yield share_row(f"{what}: strangers unknown", scores.strangers_unknown)


def across_scenes(pairs):
    both = [hands_free(taught.model("kind"), tested.samples) for taught, tested in pairs]
    for what, shares, target in (
        ("found and rightly named", [each.rightly_named for each in both], {"at_least": 80}),
        ("wrong names", [each.wrong_names for each in both], {"at_most": 5}),
    ):
        fractions = [share.fraction or 0 for share in shares]
        detail = "table → kitchen {:.1%}, kitchen → table {:.1%}".format(*fractions)
        mean = 100 * np.mean(fractions)
        yield Row(f"Hands-free across scenes, as kinds: {what}", mean, "%", detail=detail, **target)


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
        reported = reported_in(watcher.pipeline.step(frame))
        partners = match([(each.kind, each.box) for each in things], reported)
        right += sum(things[row].kind == reported[place].name for row, place in partners.items())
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
