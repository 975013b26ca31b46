import dataclasses
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.cameras.camera import CameraTimeout
from core.cameras.capture.demo_camera import DemoCamera
from core.cameras.demo import (
    STRANGER,
    TAUGHT_KINDS,
    TEACHING_FRAMES,
    Simulation,
    mixed_kinds,
    teaching_sessions,
)
from core.cameras.demo.choreography import ORBIT_S
from core.cameras.demo.sensor import STEPS_AT_ONE_METRE
from core.frame import Frame

KINDS = (*TAUGHT_KINDS, STRANGER)


@pytest.fixture(scope="module")
def table():
    return Simulation()


def points_m(frame):
    rows, columns = np.indices(frame.depth_mm.shape)
    lens = frame.intrinsics
    rays = np.dstack([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, rows * 0 + 1])
    return rays * np.where(frame.depth_mm, frame.depth_mm / 1000, np.nan)[..., None]


def points_on(frame, truth):
    """Leaves out the outline, where the sensor's readings wander."""
    inner = cv2.erode(np.pad(truth.mask, 1).view(np.uint8), np.ones((3, 3)))[1:-1, 1:-1] > 0
    points = points_m(frame)[truth.box.slices][inner]
    return points[np.isfinite(points[:, 2])]


def on_table(simulation, time_s, points):
    transform = simulation.camera_to_table(time_s)
    return np.asarray(points) @ transform[:3, :3].T + transform[:3, 3]


def same(a, b):
    return np.array_equal(a.rgb, b.rgb) and np.array_equal(a.depth_mm, b.depth_mm)


def test_a_frame_depends_only_on_the_settings_and_the_time(table):
    times = [0.0, 5.0, 11.0] * 3
    with ThreadPoolExecutor(3) as threads:
        frames = list(threads.map(table.frame, times))
    twin = Simulation()
    assert all(same(frame, twin.render(t)[0]) for frame, t in zip(frames, times, strict=True))
    assert not same(frames[0], frames[1])
    assert not same(frames[0], Simulation(seed=1).frame(0.0))


def test_all_seven_objects_stay_in_view_and_in_place_while_the_camera_moves(table):
    places, boxes = [], []
    for time_s in np.arange(0, ORBIT_S, 1.5):
        _, truths = table.render(time_s)
        assert tuple(truth.kind for truth in truths) == KINDS
        assert all(truth.box.left > 8 and truth.box.right < 632 for truth in truths)
        places.append(on_table(table, time_s, [truth.centre_m for truth in truths]))
        boxes.append([truth.box for truth in truths])
    assert np.ptp(places, axis=0).max() < 1e-9
    assert np.ptp(boxes, axis=0).max() > 50


@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), time_s=st.floats(0, 1e6))
def test_the_truth_agrees_with_the_depth(seed, time_s):
    simulation = Simulation(seed)
    frame, truths = simulation.render(time_s)
    assert len(truths) == len(KINDS)
    for truth in truths:
        points = on_table(simulation, time_s, points_on(frame, truth))
        centre = on_table(simulation, time_s, truth.centre_m)
        length, width, height = truth.size_m
        assert centre[2] == pytest.approx(height / 2, abs=0.001)
        assert points[:, 2].max() == pytest.approx(height, abs=0.008)
        reach = np.linalg.norm((points - centre)[:, :2], axis=1).max()
        assert width / 2 - 0.008 < reach < np.hypot(length, width) / 2 + 0.008


def test_a_ball_is_a_sphere_about_its_true_centre():
    frame, [ball] = Simulation(kinds=("ball",)).render(3.0)
    radii = np.linalg.norm(points_on(frame, ball) - ball.centre_m, axis=1)
    assert radii.mean() == pytest.approx(ball.size_m[2] / 2, abs=0.001)
    assert radii.std() < 0.0015


@pytest.mark.parametrize("kind", ["mug", "bowl"])
def test_pottery_is_hollow(kind):
    simulation = Simulation(kinds=(kind,))
    frame, [truth] = simulation.render(0.0)
    points = on_table(simulation, 0.0, points_on(frame, truth))
    beyond_the_axis = points[points[:, 1] > on_table(simulation, 0.0, truth.centre_m)[1] + 0.02]
    assert np.median(beyond_the_axis[:, 2]) < truth.size_m[2] - 0.01


def test_colour_and_depth_are_aligned():
    frame, [box] = Simulation(kinds=("box",)).render(0.0)
    bare = Simulation(kinds=()).frame(0.0)
    silhouette = np.zeros(frame.depth_mm.shape, bool)
    silhouette[box.box.slices] = box.mask
    above_the_table = np.s_[:185]  # clear of the box's shadow
    recoloured = np.abs(frame.rgb.astype(int) - bare.rgb).max(axis=2) > 50
    nearer = (frame.depth_mm > 0) & (frame.depth_mm + 200 < bare.depth_mm)
    for changed in recoloured[above_the_table], nearer[above_the_table]:
        expected = silhouette[above_the_table]
        assert (changed & expected).sum() / (changed | expected).sum() > 0.9


def test_depth_has_a_kinects_steps_and_its_noise_grows_with_distance():
    empty = Simulation(kinds=(), moving=False)
    depths = np.array([empty.frame(index / 30).depth_mm[5:-5, 10:-10] for index in range(8)], float)
    near, far = depths[:, -60:], depths[:, :60]
    assert 0.2 < near.std(axis=0).mean() < 1.5
    assert far.std(axis=0).mean() > 4 * near.std(axis=0).mean()
    steps = 1000 * STEPS_AT_ONE_METRE / far
    assert np.abs(steps - steps.round()).max() < 0.08
    assert np.nanmean(np.abs(on_table(empty, 0, points_m(empty.frame(0))[300:])[..., 2])) < 0.001


def test_the_projectors_shadow_falls_to_the_left_of_an_object():
    frame, [box] = Simulation(kinds=("box",)).render(0.0)
    rows = np.arange(10, 18)  # against the wall, where the shadow is widest
    lefts = box.box.left + box.mask[rows].argmax(axis=1)
    rights = box.box.right - box.mask[rows, ::-1].argmax(axis=1)
    assert not frame.depth_mm[box.box.top + rows, lefts - 6].any()
    assert frame.depth_mm[box.box.top + rows, rights + 6].all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_held_object_is_the_tables_own_and_is_held_clear_of_it(table, kind):
    standing = next(truth for truth in table.render(0.0)[1] if truth.kind == kind)
    simulation = Simulation(held=kind)
    for time_s in np.arange(0, ORBIT_S, 3.1):
        frame, truths = simulation.render(time_s)
        [held] = [truth for truth in truths if truth.held]
        assert (held.kind, held.size_m) == (kind, standing.size_m)
        assert held.box.top > 0
        assert on_table(simulation, time_s, points_on(frame, held))[:, 2].min() > 0.11


def test_fingers_hide_part_of_a_held_ball():
    frame, [ball] = Simulation(kinds=(), held="ball").render(1.0)
    radius_px = frame.intrinsics.fx * ball.size_m[2] / 2 / ball.centre_m[2]
    assert 0.6 < ball.mask.sum() / (np.pi * radius_px**2) < 0.95


def test_an_empty_hand_is_seen_but_is_no_object():
    frame, truths = Simulation(kinds=(), empty_hand=True).render(1.0)
    bare = Simulation(kinds=()).frame(1.0)
    assert truths == []
    assert ((frame.depth_mm > 0) & (frame.depth_mm + 100 < bare.depth_mm)).sum() > 10_000


@pytest.mark.parametrize(("count", "size"), [(1, (160, 120)), (30, (640, 480)), (5, (1920, 1080))])
def test_other_counts_and_resolutions_show_every_object(count, size):
    frame, truths = Simulation(kinds=mixed_kinds(count), size=size).render(5.0)
    assert frame.rgb.shape == (size[1], size[0], 3)
    assert frame.depth_mm.shape == size[::-1]
    assert len(truths) == count
    assert all(truth.mask.mean() > 0.4 for truth in truths)


def test_teaching_shows_every_kind_but_the_stranger_on_other_tables(table):
    sessions = {name: list(views) for name, views in teaching_sessions()}
    views = [view for session in sessions.values() for view in session]
    assert len(sessions) > 1
    assert len(views) == TEACHING_FRAMES
    assert {tuple(label for label, _ in labelled) for _, labelled in views} == {TAUGHT_KINDS}
    assert not any(same(frame, table.frame(frame.time_s)) for frame, _ in views)


def test_the_camera_gives_plain_frames_no_faster_than_its_rate(table):
    camera = DemoCamera()
    began = time.time()
    camera.open()
    frames = [camera.read(5.0) for _ in range(4)]
    camera.close()
    assert time.time() - began >= 0.09
    assert [frame.index for frame in frames] == sorted({frame.index for frame in frames})
    assert all(began <= frame.time_s <= time.time() for frame in frames)
    assert same(frames[-1], table.frame(frames[-1].index / 30))
    assert vars(frames[0]).keys() == {field.name for field in dataclasses.fields(Frame)}


def test_a_slow_reader_gets_the_newest_frame_and_a_hasty_one_times_out(table, monkeypatch):
    now = [100.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    camera = DemoCamera()
    camera.open()
    now[0] += 2.001
    assert camera.read(0.0).index == 60
    with pytest.raises(CameraTimeout):
        camera.read(0.001)
