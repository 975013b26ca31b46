import pytest

from tests.training.small_recipes import write_staged
from tests.training.turntable import write_objects
from training.datasets.reading import read_dataset
from training.recipes.files import load_recipe


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    return read_dataset(write_objects(tmp_path_factory.mktemp("objects"))).samples


@pytest.fixture
def small(tmp_path):
    """The small staged recipe, with any settings."""
    return lambda *settings: load_recipe(write_staged(tmp_path), settings)
