from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.cameras.demo import Simulation
from core.finding.masks import mask_in_box
from core.frame import Box, Frame, Intrinsics
from core.project.scene_settings import RegionOfInterest
from tests.benchmarks import accuracy_scene
from tests.core.solids import (
    BLUE,
    GREEN,
    TABLE,
    WALL,
    Ball,
    Block,
    Viewpoint,
    standing,
)
from tests.depth_only import depth_pipeline

CARTON = standing(-0.15, 0, (0.12, 0.06, 0.18))
BALL = Ball((0.15, -0.1, 0.04), 0.04)


def found_in(frame, **settings):
    return [track.region.box for track in depth_pipeline(**settings).scene.update(frame).tracks]


def assert_finds(objects, room=(TABLE, WALL), viewpoint=None, noise=0.0012, **settings):
    frame, boxes = (viewpoint or Viewpoint()).shoot(*room, *objects, noise=noise)
    found = found_in(frame, **settings)
    assert len(found) == len(objects)
    for solid in objects:
        assert max(box.iou(boxes[solid]) for box in found) > 0.7


@pytest.mark.parametrize("pitch", [15, 35, 65, 90])
def test_objects_are_found_from_low_down_to_straight_above(pitch):
    assert_finds([CARTON, BALL], viewpoint=Viewpoint(pitch, turn=20))


@pytest.mark.parametrize("width", [212, 640, 1280])
def test_resolution_does_not_matter(width):
    assert_finds([CARTON, BALL], viewpoint=Viewpoint(width=width))


@pytest.mark.parametrize("quarter_turns", [1, 2])
def test_the_camera_may_be_mounted_sideways_or_upside_down(quarter_turns):
    frame, _ = Viewpoint().shoot(TABLE, WALL, CARTON, BALL)
    rgb, depth = np.rot90(frame.rgb, quarter_turns), np.rot90(frame.depth_mm, quarter_turns)
    camera = replace(frame.intrinsics, cx=depth.shape[1] / 2, cy=depth.shape[0] / 2)
    assert len(found_in(Frame(rgb, depth, camera))) == 2


def test_a_noisier_sensor_is_allowed_for():
    assert_finds([CARTON, BALL], noise=0.004)


@pytest.mark.parametrize("seed", range(3))
def test_the_waves_of_a_stereo_camera_are_not_objects(seed):
    frame, boxes = Viewpoint(width=640).shoot(TABLE, WALL, CARTON, BALL)
    waves = np.random.default_rng(seed).normal(0, 0.007, (15, 20))
    z = frame.depth_mm / 1000
    z += cv2.resize(waves, (640, 480), interpolation=cv2.INTER_CUBIC) * z**2
    found = found_in(replace(frame, depth_mm=(1000 * z).astype(np.uint16)))
    assert len(found) == 2
    assert all(max(box.iou(boxes[solid]) for box in found) > 0.7 for solid in (CARTON, BALL))


def test_surfaces_and_walls_are_not_objects():
    side_wall = Block((-0.5, 0, 0), (0.1, 5, 5))
    picture = Block((0.1, 0.49, 0.2), (0.3, 0.02, 0.2), GREEN)
    assert_finds([], room=(TABLE, WALL, side_wall, picture), viewpoint=Viewpoint(25, turn=15))


def test_stacked_and_touching_objects_are_apart_even_in_one_colour():
    base = standing(0, 0, (0.24, 0.16, 0.06))
    on_top = standing(0.02, 0.02, (0.08, 0.06, 0.1), on=0.06)
    beside = standing(-0.16, -0.06, (0.08, 0.1, 0.14))
    assert_finds([base, on_top, beside])


def test_an_object_whose_middle_is_hidden_is_one():
    assert_finds(
        [standing(0, 0.05, (0.24, 0.05, 0.06)), standing(0, -0.08, (0.05, 0.05, 0.2), BLUE)]
    )


def test_a_row_of_like_objects_is_no_surface():
    row = [standing(x, 0, (0.1, 0.12, 0.08)) for x in np.arange(-2, 3) * 0.15]
    assert_finds(row)


def test_objects_on_a_shelf_and_on_the_floor():
    floor, shelf = Block((0, 0, -0.02), (5, 5, 0.04)), Block((0, 0.37, 0.34), (1.5, 0.26, 0.02))
    objects = [standing(-0.2, 0, (0.1, 0.1, 0.12)), standing(0.2, 0.35, (0.1, 0.1, 0.12), on=0.35)]
    assert_finds(objects, (floor, WALL, shelf), Viewpoint(35, distance=1.4, at=(0, 0.2, 0.2)))


def test_an_object_held_up_before_a_wall_is_measured_upright():
    held = Block((0, -0.3, 0.6), (0.12, 0.05, 0.2), BLUE)
    frame, boxes = Viewpoint(0, at=(0, 0, 0.6)).shoot(WALL, held)
    view = depth_pipeline().scene.update(frame)
    (track,) = view.tracks
    assert track.region.box.iou(boxes[held]) > 0.9
    assert track.size_m[2] == pytest.approx(0.2, abs=0.015)
    assert view.surface is None


@pytest.mark.parametrize("light", [1, 0.04])
def test_mugs_and_bowls_are_whole_with_or_without_light(light):
    frame, truth = Simulation(4).render(2.0)
    found = found_in(replace(frame, rgb=(frame.rgb * light).astype(np.uint8)))
    for thing in truth:
        if thing.kind != "duck":
            assert max(box.iou(thing.box) for box in found) > 0.7, thing.kind


def test_range_and_region_limit_what_is_found():
    frame, boxes = Viewpoint().shoot(TABLE, WALL, BALL, far := standing(-0.2, 0.35, (0.1,) * 3))
    for settings, kept in (
        ({"far_m": 1.0}, BALL),
        ({"near_m": 1.0}, far),
        ({"region": RegionOfInterest(left=0.5)}, BALL),
    ):
        (box,) = found_in(frame, **settings)
        assert box.iou(boxes[kept]) > 0.7
    assert found_in(frame, find=False) == []


def test_the_mask_of_a_box_leaves_out_the_table_and_a_neighbour():
    neighbour = standing(-0.03, -0.08, (0.16, 0.05, 0.09), BLUE)
    frame, boxes = Viewpoint(width=640).shoot(TABLE, WALL, CARTON, neighbour)
    box = boxes[CARTON].grown(0.1)
    mask = mask_in_box(frame, box)
    true = (frame.rgb[box.slices] == CARTON.color).all(2)
    assert (mask & true).sum() / (mask | true).sum() > 0.9


def test_a_box_with_no_object_in_its_depth_has_no_mask():
    frame, boxes = Viewpoint().shoot(TABLE, CARTON)
    assert mask_in_box(frame, Box(200, 150, 260, 200)) is None
    blind = replace(frame, depth_mm=np.zeros_like(frame.depth_mm))
    assert mask_in_box(blind, boxes[CARTON]) is None


@given(
    height=st.integers(1, 90),
    width=st.integers(1, 900),
    coarseness=st.sampled_from([1, 6, 40]),
    farthest=st.sampled_from([1, 40, 1500, 65536]),
    corners=st.tuples(*[st.floats(0, 0.99)] * 4),
)
def test_any_frame_gives_regions_inside_it(height, width, coarseness, farthest, corners):
    rng = np.random.default_rng(height * width)
    depth = rng.integers(0, farthest, (height, width), np.uint16)
    depth = depth.repeat(coarseness, 0)[:height].repeat(coarseness, 1)[:, :width]
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    frame = Frame(rgb, depth, Intrinsics(300, 300, width / 2, height / 2))
    (left, right), (top, bottom) = sorted(corners[:2]), sorted(corners[2:])
    box = Box(
        int(left * width), int(top * height), int(right * width) + 1, int(bottom * height) + 1
    )
    scene = depth_pipeline().scene
    drawn = {scene.pin(box), scene.follow(frame, box)}
    tracks = scene.update(frame).tracks
    assert drawn <= {track.id for track in tracks}
    for track in tracks:
        box, mask = track.region.box, track.region.mask
        assert box.area > 0
        assert box.intersection(frame.bounds) == box
        assert mask is None or (mask.shape == (box.height, box.width) and mask.any())
        assert track.position_m is None or np.isfinite([*track.position_m, *track.size_m]).all()


@pytest.mark.slow
def test_real_clutter_is_found(data):
    assert all(row.met for row in accuracy_scene.finding_in_clutter(data))


def test_real_objects_keep_their_ids(data):
    assert all(row.met for row in accuracy_scene.steady_ids(data))


def without_depth(frame, where):
    depth = frame.depth_mm.copy()
    depth[where] = 0
    return replace(frame, depth_mm=depth)


def test_a_shiny_end_in_the_objects_colour_stays_in_its_box():
    frame, boxes = Viewpoint().shoot(TABLE, WALL, CARTON)
    box = boxes[CARTON]
    (found,) = found_in(without_depth(frame, np.s_[: box.top + box.height // 3, : box.right + 9]))
    assert found.iou(box) > 0.85


def test_a_hole_in_the_table_beside_an_object_is_not_part_of_it():
    frame, boxes = Viewpoint().shoot(TABLE, WALL, CARTON)
    box = boxes[CARTON]
    (found,) = found_in(without_depth(frame, np.s_[box.top : box.bottom, box.right : 200]))
    assert found.iou(box) > 0.85


def test_a_background_in_the_objects_colour_that_gives_no_depth_is_not_part_of_it():
    frame, boxes = Viewpoint().shoot(TABLE, WALL, CARTON)
    box = boxes[CARTON]
    behind = (frame.rgb != CARTON.color).any(axis=2)
    behind[(box.top + box.bottom) // 2 :] = False
    frame.rgb[behind] = CARTON.color
    (found,) = found_in(without_depth(frame, behind))
    assert found.iou(box) > 0.85
