"""A lesson labels one object, and its frames show the others too."""

import json

import pytest

from core.cameras.demo import Simulation
from core.project.project import Project
from core.project.recorder import Recorder
from core.project.versions.store import ModelStore
from tests.depth_only import depth_only
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset
from training.exports import export_coco, export_yolo

TAUGHT = ("mug", "box")
TIMES_S = (0, 0.5, 1)


@pytest.fixture(scope="module")
def lessons(tmp_path_factory, engine):
    """With a ball in view that is never taught, and a last frame with nothing left to label."""
    project, simulation = (
        depth_only(Project(tmp_path_factory.mktemp("lessons"))),
        Simulation(kinds=(*TAUGHT, "ball")),
    )
    truth = []
    for kinds, times in ((["mug"], TIMES_S), (["box"], [t + 0.2 for t in TIMES_S]), (TAUGHT, [2])):
        recorder = Recorder(project, "lesson")
        for frame, things in map(simulation.render, times):
            recorder.add(frame, [(t.kind, t.region) for t in things if t.kind in kinds], wait=True)
            truth.append({thing.kind: thing.box for thing in things})
        recorder.stop()
    return project, truth


@pytest.mark.parametrize("export", [export_coco, export_yolo])
def test_the_other_taught_objects_get_marked_labels(lessons, tmp_path, export):
    project, truth = lessons
    before = project.revision()
    exported = export(project, tmp_path / "out")
    assert "Completed 6 frames with 6 boxes" in exported.summary()
    import_dataset(other := Project(tmp_path / "other"), read_dataset(exported.folder))
    frames = [frame for session in other.sessions() for frame in other.frames(session.id)]
    for frame, boxes in zip(frames, truth, strict=True):
        assert {box.sample.label for box in frame.boxes} == set(TAUGHT)
        assert all(box.box.iou(boxes[box.sample.label]) > 0.7 for box in frame.boxes)
    assert [each.model_labelled for each in other.samples()] == [False, True] * 6 + [False] * 2

    assert not import_dataset(project, read_dataset(exported.folder, project=project)).revisions
    assert (project.revision(), ModelStore(project).ids()) == (before, [])
    again = export_coco(other, tmp_path / "again").folder / "annotations.json"
    assert sum("attributes" in each for each in json.loads(again.read_bytes())["annotations"]) == 6


def test_such_frames_can_be_left_out_instead(lessons, tmp_path):
    exported = export_coco(lessons[0], tmp_path / "out", partial="skip")
    assert (exported.frames, exported.samples) == (1, 2)
    assert "Left out 6 frames" in exported.summary()
