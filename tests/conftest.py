import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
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
