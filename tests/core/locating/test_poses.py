"""Boxes from given masks, so that they do not depend on any finder."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from core.cameras.capture.sources import make_camera
from core.cameras.demo import Simulation
from core.finding.room import find_room
from core.frame import Box, Region
from core.locating.locator import Locator
from core.locating.rectangle import rectangle_around
from core.locating.rotations import composed, quaternion_of, rotation_of
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from core.regions.sighting import Sighting
from tests.core.cameras.reading import take
from tests.core.solids import BLUE, RED, TABLE, WALL, Viewpoint, standing

ABOVE, TILTED = Viewpoint(90), Viewpoint(35, 20)


def located(viewpoint, *solids, spill=0, locator=None, seed=0):
    """The red one, with a mask that spills over its edge by some pixels."""
    frame, _ = viewpoint.shoot(TABLE, WALL, *solids, seed=seed)
    mask = (frame.rgb == RED).all(2).view(np.uint8)
    mask = cv2.dilate(mask, None, iterations=spill)
    left, top, width, height = cv2.boundingRect(mask)
    box, room = Box(left, top, left + width, top + height), find_room(frame)
    seen = Sighting.of(room.cloud, Region(box, mask[box.slices] > 0))
    return (locator or Locator()).locate(1, seen, room, viewpoint.to_world)


def assert_is_around(location, block):
    assert location.position_m == pytest.approx(block.centre, abs=0.006)
    assert location.size_m == pytest.approx(block.size, abs=0.01)


@pytest.mark.parametrize("viewpoint", [ABOVE, TILTED])
@pytest.mark.parametrize(
    "under",
    [None, standing(0, 0, (0.3, 0.25, 0.05), BLUE), standing(0, 0, (0.19, 0.1, 0.09), BLUE)],
)
def test_a_box_reaches_down_to_what_it_rests_on(viewpoint, under):
    carton = standing(0, 0, (0.16, 0.07, 0.12), on=under.size[2] if under else 0)
    assert_is_around(located(viewpoint, carton, *filter(None, [under])), carton)


def test_a_block_seen_from_straight_above_has_its_height(data):
    (frame,) = take(make_camera(str(data / "cases/overhead-box")))
    (block,) = Pipeline(SceneSettings()).step(frame).view.tracks
    assert block.size_m == pytest.approx((0.2, 0.06, 0.12), abs=0.01)


def test_a_box_whose_foot_is_hidden_reaches_the_table_and_a_held_one_does_not():
    carton, low_wall = (
        standing(0, 0, (0.16, 0.07, 0.2)),
        standing(0, -0.12, (0.3, 0.04, 0.14), BLUE),
    )
    assert_is_around(located(TILTED, carton, low_wall), carton)
    held = standing(0, 0, (0.16, 0.07, 0.08), on=0.1)
    assert_is_around(located(TILTED, held), held)


def test_what_a_mask_takes_in_behind_its_object_is_left_out():
    carton, behind = standing(0, 0, (0.16, 0.07, 0.12)), standing(0.05, 0.2, (0.2, 0.1, 0.2), BLUE)
    location = located(TILTED, carton, behind, spill=1)
    assert_is_around(location, carton)
    assert 0.7 < location.depth_coverage < 0.95


def test_something_flat_gets_its_shape_from_its_mask():
    blade, grip = standing(0, 0, (0.2, 0.02, 0.001)), standing(0.07, 0, (0.06, 0.02, 0.02))
    assert_is_around(located(Viewpoint(60), blade), blade)
    assert located(Viewpoint(60), blade, grip).size_m == pytest.approx((0.2, 0.02, 0.02), abs=0.012)


def test_a_can_is_round_behind_and_does_not_spin():
    simulation, locator, poses = Simulation(kinds=("can",), moving=False), Locator(), []
    for index in range(5):
        frame, (can,) = simulation.render(index / 30)
        lidless = replace(can.region, mask=can.mask & (np.arange(can.box.height) > 25)[:, None])
        room = find_room(frame)
        poses.append(locator.locate(1, Sighting.of(room.cloud, lidless), room, None))
        assert poses[-1].size_m[:2] == pytest.approx(can.size_m[:2], abs=0.005)
    assert np.ptp([each.orientation for each in poses], axis=0).max() < 0.01


@pytest.mark.parametrize("size", [(0.16, 0.07, 0.12), (0.1, 0.1, 0.1)])
def test_the_heading_never_flips_while_the_camera_goes_round(size):
    locator = Locator()
    turns = [
        located(Viewpoint(45, turn), standing(0, 0, size), locator=locator, seed=turn).orientation
        for turn in range(0, 120, 17)
    ]
    assert np.ptp(turns, axis=0).max() < np.radians(5) / 2


@given(st.floats(0, 360), st.floats(0.07, 0.3), st.floats(-0.3, 0.3))
def test_two_sides_of_a_box_give_its_heading(degrees, length, right):
    along, across = Rotation.from_euler("z", degrees, degrees=True).as_matrix()[:2, :2].T
    centre = np.array([right, 0.8])
    along, across = (side * -np.sign(side @ centre or 1) for side in (along, across))
    corner, steps = centre + along * length / 2 + across * 0.025, np.linspace(0, 1, 20)[:, None]
    points = np.vstack([corner - steps * along * length, corner - steps * across * 0.05])
    footprint, angle = rectangle_around(points.astype(np.float32), None)
    assert (footprint.length_m, footprint.width_m) == pytest.approx((length, 0.05), abs=1e-3)
    assert abs(np.sin(angle - np.radians(degrees))) < 0.01


@given(st.lists(st.integers(-3, 3), min_size=4, max_size=4).filter(any))
def test_quaternions_agree_with_scipys(numbers):
    rotation = Rotation.from_quat(numbers)
    quaternion = tuple(rotation.as_quat())
    assert quaternion_of(rotation.as_matrix(), quaternion) == pytest.approx(quaternion, abs=1e-6)
    assert rotation_of(quaternion) == pytest.approx(rotation.as_matrix())
    other = Rotation.from_quat([1, 2, 3, 4])
    assert composed(other.as_quat(), quaternion) == pytest.approx((other * rotation).as_quat())
