import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core.finding.segmenter import Outline
from core.frame import Box, Region

BOUNDS = Box(0, 0, 40, 30)
places = st.integers(-20, 45)
masks = arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 12)))
regions = st.builds(
    lambda x, y, m: Region(Box(x, y, x + m.shape[1], y + len(m)), m), places, places, masks
)


@given(regions)
def test_cutting_and_tightening_keep_the_pixels_in_the_picture(region):
    shown = region.mask_in(BOUNDS)
    for each in region.tight(), region.cut_to(BOUNDS):
        assert np.array_equal(each.mask_in(BOUNDS), shown) if each else not shown.any()


@given(st.integers(2, 1500), st.integers(2, 1500), st.integers(0, 100), st.integers(0, 100))
def test_an_outline_lands_in_its_place_in_a_picture_of_any_size(width, height, column, row):
    logits = np.full((128, 128), -5, np.float32)
    logits[row : row + 28, column : column + 28] = 5
    region = Outline(logits, 1).region(width, height)
    true = np.array([column, row, column + 28, row + 28]) / 128 * (width, height, width, height)
    assert np.abs(region.box - true).max() <= 1 if region else min(width, height) < 8
