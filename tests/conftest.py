import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:
    # The threads of PyTorch and OpenBLAS would spin on the core that the other worker needs.
    os.environ["OMP_NUM_THREADS"] = "1"
# ROS 2 stays on loopback, with no multicast, in a domain of this run's own.
os.environ.update(
    ROS_LOCALHOST_ONLY="1", ROS_DOMAIN_ID=str(1 + os.getpid() % 100), CYCLONEDDS_URI=""
)
settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep tests out of the user's own projects and preferences."""
    monkeypatch.setenv("FUSIONSIGHT_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("FUSIONSIGHT_DATA"):
        pytest.skip("needs the real data: set FUSIONSIGHT_DATA")
    return Path(os.environ["FUSIONSIGHT_DATA"]).resolve()


@pytest.fixture(scope="session")
def table_scene(data):
    return data / "washington-scenes/table/table_1"


@pytest.fixture(scope="session")
def kitchen_scene(data):
    return data / "washington-scenes/kitchen_small/kitchen_small_1"


@pytest.fixture
def thinned(tmp_path):
    """Copies a scene with fewer frames, since each takes a look by the segmenter to learn from."""

    def thinned(scene, step):
        (copy := tmp_path / "thinned" / scene.name).mkdir(parents=True)
        shutil.copy(scene.with_suffix(".mat"), copy.parent)
        for depth in sorted(scene.glob("*_depth.png"))[::step]:
            for path in (depth, *scene.glob(depth.name.replace("_depth.png", ".*"))):
                shutil.copy(path, copy)
        return copy

    return thinned


@pytest.fixture(scope="session")
def engine():
    """The default streams on the CPU engine."""
    from tests.benchmarks.scenes import default_engine

    return default_engine()


@pytest.fixture(scope="session")
def demo_taught_model(engine):
    from tests.benchmarks.demo_model import demo_model

    return demo_model(engine)


@pytest.fixture(scope="session")
def _small_project(tmp_path_factory, engine):
    from core.cameras.demo import Simulation
    from core.project.project import Project
    from core.project.recorder import Recorder
    from tests.depth_only import depth_only
    from training.teach import Learner

    project = depth_only(Project(tmp_path_factory.mktemp("small") / "project"))
    recorder = Recorder(project, "table")
    for time_s in range(0, 16, 2):
        frame, things = Simulation().render(time_s)
        labelled = [(thing.kind, thing.region) for thing in things if thing.kind != "duck"]
        recorder.add(frame, labelled, wait=True)
    recorder.stop()
    Learner(project, "cpu").refit()
    return project


@pytest.fixture
def small_project(_small_project, tmp_path):
    """A copy of a project with one session of the demo's table, and one model. Depth only."""
    return type(_small_project)(shutil.copytree(_small_project.folder, tmp_path / "a copy"))
