import pytest

from core.project.project import Project
from tests.training.jobs.benches import end_all, record


@pytest.fixture
def project(tmp_path):
    """Two sessions of a mug and a ball."""
    project = record(record(Project(tmp_path / "project")), seed=1)
    yield project
    end_all(project)
