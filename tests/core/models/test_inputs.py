from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.cameras.demo import Simulation
from core.depth.metric_normals import NO_SURFACE
from core.frame import Box, Region
from core.models import cues, shape
from core.models.chords import BULGES, LENGTHS, chord_histogram
from core.models.cropping import squared
from core.models.inputs import prepare
from tests.benchmarks.blinding import BLINDINGS
from training.recipes.files import load_recipe, recipe_names

QUICK = load_recipe("quick").architecture


@cache
def table(size=(640, 480)):
    return Simulation(size=size).render(0)


def two_stripes():
    picture = np.zeros((20, 80, 3), np.uint8)
    picture[:10], picture[10:] = (255, 0, 0), (0, 0, 255)
    return picture


def test_replication_keeps_the_proportions_and_repeats_the_long_borders():
    square = squared(two_stripes(), 40, "replicate")
    assert (square[:20] == (255, 0, 0)).all()
    assert (square[20:] == (0, 0, 255)).all()


def test_padding_keeps_the_proportions_and_is_flat():
    square = squared(two_stripes(), 40, "pad")
    assert (square[15:20] == (255, 0, 0)).all()
    assert (np.delete(square, np.s_[15:25], axis=0) == NO_SURFACE).all()


def test_warping_stretches_the_short_side():
    ramp = np.repeat(np.arange(0, 200, 10, dtype=np.uint8)[:, None], 80, axis=1)
    column = squared(ramp, 40, "warp")[:, 0].astype(int)
    assert np.abs(column - np.linspace(0, 190, 40)).max() <= 4


@pytest.mark.parametrize("recipe", recipe_names())
@given(
    left=st.integers(0, 639),
    top=st.integers(0, 479),
    width=st.integers(1, 640),
    height=st.integers(1, 480),
)
def test_any_box_in_the_frame_gives_inputs_of_the_right_shape(recipe, left, top, width, height):
    frame, architecture = table()[0], load_recipe(recipe).architecture
    box = Box(left, top, left + width, top + height).intersection(frame.bounds)
    inputs = prepare(frame, Region(box), architecture)
    assert inputs.color.shape == architecture.color.input_shape
    assert inputs.depth.shape == architecture.depth.input_shape
    assert np.isfinite(inputs.cues).all()


def test_the_mask_hides_the_background_from_depth_and_only_marks_it_for_colour():
    frame, things = table()
    ball = next(thing for thing in things if thing.kind == "ball")
    inputs = prepare(frame, Region(ball.box), QUICK)
    assert tuple(inputs.depth[6, 6]) == NO_SURFACE != tuple(inputs.depth[48, 48])
    assert (inputs.color[8, 8, 3], inputs.color[63, 63, 3]) == (0, 255)
    assert tuple(inputs.color[8, 8, :3]) != NO_SURFACE


def test_both_streams_are_trusted_in_good_light():
    frame, things = table()
    assert all((cues.measure(frame, thing.region)[cues.TRUST] > 0.9).all() for thing in things)


@pytest.mark.parametrize("blinding", BLINDINGS)
def test_blinded_colour_is_distrusted(blinding):
    frame, things = table()
    frame = replace(frame, rgb=BLINDINGS[blinding](frame.rgb, np.random.default_rng(0)))
    color, depth = np.mean([cues.measure(frame, each.region)[cues.TRUST] for each in things], 0)
    assert color < 0.25
    assert depth > 0.9


def test_size_is_metric_whatever_the_resolution():
    small, large = (
        [cues.measure(frame, thing.region)[cues.SHAPE][:2] for thing in things]
        for frame, things in (table(), table((1280, 960)))
    )
    np.testing.assert_allclose(np.exp(small), np.exp(large), rtol=0.1)


def test_a_dome_and_a_dish_bend_opposite_ways():
    x, y = np.mgrid[-1:1:32j, -1:1:32j]
    dome, dish = (
        shape.describe(
            (1000 + rise * (x * x + y * y)).astype(np.uint16), x * x + y * y < 1, 0.004, 0.004
        )
        for rise in (30, -30)
    )
    assert dome[6] > 0.9
    assert dish[6] < -0.9
    assert np.exp(dome[1]) == pytest.approx(0.128, rel=0.05)


def chord_shares(rise, tilt=0.0, pixels=32):
    """Of a cap that is 13 cm across, by length and by bulge."""
    x, y = np.mgrid[-1 : 1 : pixels * 1j, -1 : 1 : pixels * 1j]
    z = np.float32((1 + rise * (x * x + y * y) + tilt * x) * (x * x + y * y < 1))
    return chord_histogram(z, 0.13 / pixels, 0.13 / pixels).reshape(LENGTHS, BULGES) ** 2


def test_chords_tell_a_dome_from_a_dish_whatever_the_tilt_and_resolution():
    half = BULGES // 2
    assert chord_shares(0.05)[:, half:].sum() > 0.75
    assert chord_shares(-0.05)[:, :half].sum() > 0.75
    assert chord_shares(0, tilt=0.04)[:, half:].sum() == pytest.approx(0.5, abs=0.05)
    assert np.abs(chord_shares(0.05) - chord_shares(0.05, pixels=60)).sum() < 0.15


def test_a_tight_box_is_given_a_margin_and_a_loose_one_is_not():
    frame, _ = table()

    def share_of_width(room):
        mask = np.pad(np.ones((60, 60), bool), room)
        region = Region(Box(200 - room, 200 - room, 260 + room, 260 + room), mask)
        return (prepare(frame, region, QUICK).color[63, :, 3] > 127).mean()

    assert share_of_width(0) == share_of_width(4) == pytest.approx(60 / 72, abs=0.02)
    assert share_of_width(20) == pytest.approx(60 / 100, abs=0.02)
