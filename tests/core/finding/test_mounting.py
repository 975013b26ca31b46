import pytest

from core.cameras.folders.layouts import list_frames
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from tests.benchmarks.accuracy_mounting import found, turned
from tests.core.solids import BLUE, GREEN, TABLE, WALL, Viewpoint, standing


def tracks(frame, **settings):
    return Pipeline(SceneSettings(**settings)).step(frame).view.tracks


@pytest.mark.parametrize("quarters", range(4))
def test_sizes_are_upright_however_the_camera_is_turned(quarters):
    things = [
        standing(x, 0, (0.14, 0.06, 0.1), color)
        for x, color in ((-0.25, BLUE), (0, GREEN), (0.25, BLUE))
    ]
    frame, _ = turned(Viewpoint(width=640).shoot(TABLE, WALL, *things)[0], [], quarters)
    assert [track.size_m for track in tracks(frame, look_closely=False)] == [
        pytest.approx((0.14, 0.06, 0.1), abs=0.015)
    ] * 3


@pytest.mark.parametrize(
    ("case", "quarters"), [("camera-sideways", 1), ("depth-resized-linear", 0)]
)
def test_a_real_table_is_found_much_as_usual(data, case, quarters):
    usual, changed = (
        list_frames(data / "cases" / each).frames[0].load()
        for each in ("stills-keep-old-name", case)
    )
    _, boxes = turned(usual, [track.region.box for track in tracks(usual)], quarters)
    assert len(boxes) >= 8
    assert found(changed, boxes) >= 0.8 * len(boxes)
