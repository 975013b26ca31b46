import pytest

from tests.core.models.pinning import released_project


@pytest.fixture
def released(tmp_path):
    """A project of the first release: three sessions of a mug, a bowl and a can, and model 1."""
    return released_project(tmp_path / "released")
