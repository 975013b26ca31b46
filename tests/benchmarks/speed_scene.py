"""Finding, tracking and locating alone, with no recognition and no file decoding."""

from core.cameras.demo import Simulation, mixed_kinds
from core.cameras.folders.layouts import list_frames
from core.finding.masks import mask_in_box
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from tests.benchmarks.table import Row, median_ms

FRAMES = 30


def measure(data, scratch):
    for name, folder in (
        ("Scenes v2", "washington-scenes-v2/scene_01"),
        ("table_1", "washington-scenes/table/table_1"),
    ):
        yield tracking(name, [files.load() for files in list_frames(data / folder).frames[:FRAMES]])
    for name, simulation in (
        ("demo, 1 object", Simulation(kinds=mixed_kinds(1))),
        ("demo, 5 objects", Simulation(kinds=mixed_kinds(5))),
        ("demo, 30 objects", Simulation(kinds=mixed_kinds(30))),
        ("demo, 5 objects, 1280×720", Simulation(kinds=mixed_kinds(5), size=(1280, 720))),
        ("demo, 5 objects, 1920×1080", Simulation(kinds=mixed_kinds(5), size=(1920, 1080))),
    ):
        yield tracking(name, [simulation.frame(index / 30) for index in range(FRAMES)])

    frame, truth = Simulation().render(0.0)
    (taken,) = median_ms(lambda: [mask_in_box(frame, thing.box) for thing in truth])
    yield Row("The mask of a drawn box", taken / len(truth), "ms")


def tracking(name, frames):
    def play():
        scene = Pipeline(SceneSettings()).scene
        return {
            (track.id, track.changes) for frame in frames for track in scene.update(frame).tracks
        }

    (taken,) = median_ms(play, rounds=3)
    detail = f"{len(play())} views to recognise in {len(frames)} frames"
    return Row(f"Finding and tracking per frame: {name}", taken / len(frames), "ms", detail=detail)
