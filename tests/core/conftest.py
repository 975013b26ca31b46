import pytest

from core.project.project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "Mes objets 茶 #1 %20")
