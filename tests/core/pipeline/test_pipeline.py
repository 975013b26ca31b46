from dataclasses import dataclass, replace

import cv2
import numpy as np
import pytest

from core.frame import Box, Region
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import RegionOfInterest, SceneSettings
from core.regions.sighting import Sighting
from tests.core.solids import BLUE, TABLE, WALL, Block, Viewpoint, standing
from tests.depth_only import depth_pipeline


@dataclass
class BlueThings:
    """A finder that reads no depth."""

    frame: object
    room: object
    far_m: float
    motion: object

    def __post_init__(self):
        mask = (self.frame.rgb == BLUE).all(axis=2)
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        box = Box(x, y, x + width, y + height)
        self.objects = self.parts = [Sighting.of(self.room.cloud, Region(box, mask[box.slices]))]


def test_another_finder_gets_its_objects_tracked_and_located():
    usual, by_colour = depth_pipeline(), Pipeline(SceneSettings(), finder=BlueThings)
    for x in (-0.1, -0.08, -0.06):
        card = Block((x, 0, 0), (0.14, 0.1, 0.001), BLUE)
        frame, boxes = Viewpoint(width=640).shoot(TABLE, WALL, card)
        assert usual.step(frame).view.tracks == ()
        (track,) = by_colour.step(frame).view.tracks
        assert (track.id, track.region.box) == (1, boxes[card])
        assert track.position_m[0] == pytest.approx(x, abs=0.01)
        assert track.size_m[:2] == pytest.approx((0.14, 0.1), abs=0.02)


@pytest.mark.parametrize(
    ("things", "has_depth", "settings", "why"),
    [
        (1, True, {}, None),
        (0, True, {"find": False}, None),
        (0, True, {}, "nothing"),
        (1, False, {}, "no_depth"),
        (1, True, {"far_m": 0.3}, "out_of_range"),
        (1, True, {"near_m": 1.0}, "out_of_range"),
        (1, True, {"region": RegionOfInterest(left=0.8)}, "out_of_region"),
    ],
)
def test_an_empty_result_says_why(things, has_depth, settings, why):
    frame, _ = Viewpoint().shoot(TABLE, WALL, *[standing(0, 0, (0.1, 0.06, 0.14))] * things)
    frame = replace(frame, depth_mm=frame.depth_mm * np.uint16(has_depth))
    assert Pipeline(SceneSettings(**settings)).step(frame).view.why_empty == why
