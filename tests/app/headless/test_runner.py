import time

import pytest

from app.headless.model_keeper import ModelKeeper
from app.headless.runner import Runner
from core.cameras.demo import Simulation
from core.pipeline.json_lines import fields_of
from core.project.recorder import Recorder
from training.teach import Learner


@pytest.fixture
def running(small_project):
    runner, said = Runner(small_project, "cpu"), []
    models = ModelKeeper(small_project, runner.pipeline, "cpu", said.append)
    models.load()
    return runner, models, said


def labels(line):
    return [each["label"] for each in line["objects"]]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_stall_reports_no_objects_and_nothing_stale_follows(running):
    runner, *_ = running
    mug, ball = (Simulation(kinds=(kind,)).frame(0) for kind in ("mug", "ball"))
    lines = [fields_of(runner.step(frame)) for frame in (mug, None, ball)]
    summary = [(line["status"], labels(line)) for line in lines]
    assert summary == [("ok", ["mug"]), ("stalled", []), ("ok", ["ball"])]
    assert lines[1]["time"] == pytest.approx(time.time(), abs=60)


def test_what_is_taught_or_renamed_meanwhile_is_taken_up(running, small_project):
    runner, models, said = running
    frame, (duck,) = Simulation(kinds=("duck",)).render(0)

    def named():
        line = fields_of(runner.step(frame))
        return line["model"], labels(line)

    with models.following():
        assert named() == (1, [None])
        recorder = Recorder(small_project, "duck")
        recorder.add(frame, [("duck", duck.region)], wait=True)
        recorder.stop()
        Learner(small_project, "cpu").refit()
        eventually(lambda: named() == (2, ["duck"]))

        (taught,) = (each for each in small_project.classes() if each.name == "duck")
        small_project.rename_class(taught.id, "toy")
        eventually(lambda: named() == (2, ["toy"]))

        (small_project.folder / "models/active.txt").write_text("99")
        eventually(lambda: "no model 99" in said[-1])
        assert named() == (2, ["toy"])
