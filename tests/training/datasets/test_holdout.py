from pathlib import Path

import pytest

from core.frame import Intrinsics
from core.samples import FrameFiles, Sample
from training.datasets.holdout import hold_out

FILES = FrameFiles(None, Path("depth.png"), Intrinsics(570, 570, 0, 0))


@pytest.mark.parametrize(
    ("sizes", "held_out"),
    [([45, 55], {"1"}), ([100] * 5, {"4"}), ([30, 900], {"0"}), ([20, 30, 900], {"0", "1"})],
)
def test_the_newest_sessions_are_held_out_unless_little_would_be_left(sizes, held_out):
    groups = [str(group) for group, size in enumerate(sizes) for _ in range(size)]
    split = hold_out([Sample(str(row), "mug", group, FILES) for row, group in enumerate(groups)])
    assert {groups[row] for row in split.validation} == held_out
    assert {groups[row] for row in split.train} == set(groups) - held_out
