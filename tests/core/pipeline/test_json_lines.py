import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco
from scipy.spatial.transform import Rotation

from core.frame import Box
from core.pipeline.json_lines import json_line
from core.run_lengths import run_lengths
from tests.core.solids import TABLE, WALL, Viewpoint, standing
from tests.depth_only import depth_pipeline

CARTON = standing(0.1, 0.05, (0.16, 0.07, 0.12))


def decoded(mask):
    return coco.decode(coco.frPyObjects(mask, *mask["size"])).astype(bool)


@pytest.mark.filterwarnings("ignore:__array__")
def test_a_line_has_all_that_a_grasp_needs_in_the_coordinates_of_the_frames_pose():
    viewpoint = Viewpoint(40, 30)
    frame, _ = viewpoint.shoot(TABLE, WALL, CARTON)
    result = depth_pipeline().step(replace(frame, to_world=viewpoint.to_world))
    line = json.loads(json_line(result, with_masks=True))
    (carton,) = line["objects"]
    assert line["coordinates"] == "world"
    assert line["plane"] == pytest.approx([0, 0, 1, 0], abs=0.005)
    assert carton["position_m"] == pytest.approx(CARTON.centre, abs=0.006)
    axes = Rotation.from_quat(carton["orientation"]).as_matrix()
    assert np.abs(axes) == pytest.approx(np.eye(3), abs=0.05)
    assert axes[2, 2] > 0
    assert carton["depth_coverage"] > 0.8
    mask, true = decoded(carton["mask"]), (frame.rgb == CARTON.color).all(2)
    assert (mask & true).sum() / (mask | true).sum() > 0.85
    assert "mask" not in json.loads(json_line(result))["objects"][0]


@pytest.mark.filterwarnings("ignore:__array__")
@given(arrays(bool, (3, 4)), st.integers(0, 2), st.integers(0, 1))
def test_pycocotools_reads_a_mask_back_wherever_it_lies(mask, left, top):
    box, whole = Box(left, top, left + 4, top + 3), np.zeros((4, 6), bool)
    whole[box.slices] = mask
    counts = run_lengths(mask, box, Box(0, 0, 6, 4))
    assert sum(counts) == whole.size
    assert (decoded({"size": [4, 6], "counts": counts}) == whole).all()
