"""From stored pixels to scores: what a saved model means must not drift.

If one of these fails, undo the change, or raise its part's number in `core.models.definition`.
"""

import numpy as np
import pytest

from core.depth.encodings import ENCODINGS
from core.engines.choice import open_engine
from core.models.backbones import BACKBONES
from core.models.definition import REVISIONS
from tests.core.models import pinning


@pytest.fixture(scope="module")
def pin():
    found = pinning.todays_pin()
    assert found, "the definition has changed: run `python -m tests.core.models.pinning`"
    return found


@pytest.fixture(scope="module")
def expected(pin):
    return dict(np.load(pin / "expected.npz"))


@pytest.fixture(scope="module")
def model(pin, tmp_path_factory):
    return pinning.pinned_model(pin, tmp_path_factory.mktemp("pinned") / "project")


def assert_close(measured, expected, tolerance):
    """`tolerance` is a share of the largest value, where that is over 1."""
    for name, ours in measured.items():
        scale = max(np.abs(expected[name]).max(), 1)
        np.testing.assert_allclose(ours, expected[name], 0, tolerance * scale, err_msg=name)


def test_masks_pictures_and_cues_are_as_pinned(expected):
    measured = pinning.measured_inputs()
    assert_close({"cues": measured.pop("cues")}, expected, 5e-4)
    for name, ours in measured.items():
        # Another processor rounds up to one pixel in twenty the other way.
        differences = np.abs(ours.astype(int) - expected[name])
        assert np.mean(differences > 1) < 0.001, name
        assert differences.mean() < (0.001 if ours.dtype == bool else 0.1), name


def test_the_papers_networks_are_as_pinned(expected):
    assert_close(pinning.measured_networks(), expected, 1e-3)


def test_the_scores_are_as_pinned(model, expected):
    engine = open_engine(model.streams, "cpu", exact=True)
    assert_close(pinning.measured_scores(engine, model.heads), expected, 4e-3)


def test_the_quick_engine_comes_close(model, expected):
    measured = pinning.measured_scores(open_engine(model.streams, "cpu"), model.heads)
    assert_close({name: measured[name] for name in ("fused", "familiarity")}, expected, 0.1)


def test_every_encoding_and_network_has_a_revision():
    parts = {f"encoding.{name}" for name in ENCODINGS} | {f"network.{name}" for name in BACKBONES}
    assert parts <= set(REVISIONS)
