import numpy as np
import pytest

from core.cameras.folders.layouts import list_frames
from core.cameras.nearness import NearnessWatch, is_too_near


def view(hole_from_mm, hole_to_mm=500):
    """A wall, and before it a tilted board whose near end gives no depth."""
    depth = np.full((480, 640), 2000, np.uint16)
    depth[150:350, 200:440] = np.linspace(hole_from_mm, hole_to_mm + 100, 240)
    return np.where(depth < hole_to_mm, 0, depth)


def test_a_surface_that_runs_into_the_limit_is_told_from_a_hole_further_off():
    assert is_too_near(view(350), 0.5)
    assert not is_too_near(view(850, 1000), 0.5)
    assert not is_too_near(view(500), 0.5)


def test_the_remark_outlasts_a_flicker():
    watch = NearnessWatch()
    looks = [view(500), view(350), view(500), view(350), view(350), view(500), view(350)]
    remarks = [[watch.remark(depth, 0.5) for _ in range(15)][-1] for depth in looks]
    assert list(map(bool, remarks)) == [False] * 4 + [True] * 3
    assert "within 50 cm" in remarks[-1]


@pytest.mark.parametrize("name", ["tum-desk", "washington-scenes/table/table_1"])
def test_the_holes_of_real_scenes_are_not_taken_for_it(data, name):
    frames = list_frames(data / name).frames[::20]
    assert not any(is_too_near(files.load_depth(), 0.5) for files in frames)
