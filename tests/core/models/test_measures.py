"""What must not change an object's measures: the light, its turn, and how the camera is mounted."""

from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.frame import Intrinsics
from core.models import cues, shape
from core.models.inputs import prepare
from core.models.likeness import ASPECTS
from core.models.upright import turned_frame, turned_region
from tests.training.teaching import table
from training.recipes.files import load_recipe

QUICK = load_recipe("quick").architecture


def palettes(frame):
    return np.array([cues.measure(frame, each)[cues.PALETTE] for each in table(0)[1].values()])


@given(st.floats(0.4, 1), st.floats(-0.18, 0.18))
def test_exposure_and_white_balance_barely_move_the_colours(exposure, warmth):
    frame = table(0)[0]
    gains = exposure * np.array([1 + warmth, 1, 1 - warmth]) / (1 + abs(warmth))
    relit = palettes(replace(frame, rgb=(frame.rgb * gains).round().astype(np.uint8)))
    assert ((relit - palettes(frame)) ** 2).sum(axis=1).max() < ASPECTS["palette"].usual / 10


def test_different_objects_have_different_colours():
    apart = [((a - b) ** 2).sum() for a, b in combinations(palettes(table(0)[0]), 2)]
    assert np.median(apart) > ASPECTS["palette"].clearly_other


@given(st.floats(0, 180), st.floats(0.5, 1.2))
def test_size_is_the_same_at_any_turn_and_distance(degrees, distance_m):
    camera, mask = Intrinsics(500, 500, 150, 150), np.zeros((300, 300), np.uint8)
    sides = np.array([0.2, 0.05])
    cv2.ellipse(mask, ((150, 150), tuple(sides * 500 / distance_m), degrees), 1, -1)
    expected = (np.pi * sides.prod() / 4) ** 0.5, *(sides[::-1] / 4)
    assert np.exp(shape.size(mask > 0, distance_m, camera)) == pytest.approx(expected, rel=0.07)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_camera_shows_the_networks_the_same(turns):
    frame, regions = table(0)
    mug = turned_region(regions["mug"], frame.bounds, turns)
    seen, upright = (
        prepare(turned_frame(frame, turns), mug, QUICK),
        prepare(frame, regions["mug"], QUICK),
    )
    for part in "color", "depth", "cues":
        np.testing.assert_array_equal(getattr(seen, part), getattr(upright, part))
