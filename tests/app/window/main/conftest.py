from types import SimpleNamespace

import pytest

from core.cameras.demo import Simulation
from core.project.project import Project
from core.project.recorder import Recorder
from tests.depth_only import depth_only

FRAMES = 12


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """A few frames of the demo's table as a folder, with the true boxes of the first."""
    project, simulation = Project(tmp_path_factory.mktemp("recording")), Simulation()
    recorder = Recorder(project, "table")
    for index in range(FRAMES):
        recorder.add(simulation.frame(index / 10), [], wait=True)
    recorder.stop()
    boxes = {seen.kind: seen.box for seen in simulation.render(0)[1]}
    return SimpleNamespace(folder=project.sessions()[0].folder, boxes=boxes, length=FRAMES)


@pytest.fixture
def user(open_window, recording, tmp_path):
    """At an empty project that finds by depth alone, paused on the recording's first frame."""
    user = open_window(recording.folder, depth_only(Project(tmp_path / "project")).folder)
    user.pause_at(0)
    user.settle()
    return user


@pytest.fixture
def newcomer(open_window, recording, tmp_path):
    """The same with every default, in a project that is not on disk yet."""
    user = open_window(recording.folder, tmp_path / "project")
    user.pause_at(0)
    user.await_close_look()
    return user
