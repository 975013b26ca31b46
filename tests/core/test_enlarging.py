import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.enlarging import enlarged
from core.system.errors import UserError


def large(depth, size):
    return enlarged(depth, size, "a_depth.png", "a_color.png")


@given(seed=st.integers(0, 99), size=st.sampled_from([(32, 24), (40, 30), (120, 90)]))
def test_no_point_appears_between_surfaces_or_beside_holes(seed, size):
    levels = np.uint16([0, 800, 830, 2000])
    blocks = np.random.default_rng(seed).choice(levels, (4, 4))
    depth = large(np.kron(blocks, np.ones((3, 4), np.uint16)), size)
    assert depth.shape == size[::-1]
    assert set(np.rint(depth).ravel()) == set(blocks.ravel())


def test_a_slope_stays_a_slope():
    slope = np.tile(1000 + 20 * np.arange(16, dtype=np.uint16), (12, 1))
    assert np.diff(large(slope, (64, 48))[:, 8:-8]) == pytest.approx(5, abs=0.01)


def test_the_padding_of_a_decimated_realsense_image_is_cut_off():
    depth = np.pad(np.full((160, 213), 900, np.uint16), ((0, 0), (0, 3)))
    assert large(depth, (640, 480)) == pytest.approx(900)


@pytest.mark.parametrize("shape", [(240, 424), (424, 512), (960, 1280), (470, 640)])
def test_another_view_is_refused_with_both_names(shape):
    with pytest.raises(UserError, match=r"a_color\.png is 640x480 but a_depth\.png is"):
        large(np.ones(shape, np.uint16), (640, 480))
