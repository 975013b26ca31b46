import pytest

from core.project.project import Project
from tests.training.jobs.benches import end_all, record


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Two sessions of a mug and a ball."""
    # On a busy machine a nice job would starve. The queue's own tests check its priority.
    monkeypatch.setattr("core.system.processes.NICENESS", 0)
    project = record(record(Project(tmp_path / "project")), seed=1)
    yield project
    end_all(project)
