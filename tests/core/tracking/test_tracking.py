from dataclasses import replace

import cv2
import numpy as np
import pytest

from core.cameras.demo import Simulation
from core.frame import Box
from core.project.scene_settings import SceneSettings
from core.system.errors import UserError
from tests.core.solids import BLUE, GREEN, TABLE, WALL, Ball, Block, Viewpoint, standing
from tests.depth_only import depth_pipeline

CARTON = standing(-0.15, 0, (0.1, 0.06, 0.14))
TWIN = standing(0.05, 0, (0.1, 0.06, 0.14))
SCREEN = standing(-0.12, -0.25, (0.24, 0.03, 0.4), GREEN)


def shoot(*objects, viewpoint=None, seed=0):
    return (viewpoint or Viewpoint()).shoot(TABLE, WALL, *objects, seed=seed)


def timed(frames, rate):
    return [replace(frame, time_s=index / rate) for index, frame in enumerate(frames)]


def track_at(view, box):
    (track,) = (track for track in view.tracks if track.region.box.iou(box) > 0.6)
    return track


def track_with(view, track_id):
    (track,) = (track for track in view.tracks if track.id == track_id)
    return track


@pytest.fixture
def scene():
    return depth_pipeline().scene


def test_twins_keep_their_ids_and_their_look_while_the_camera_pans(scene):
    seen = set()
    for step in range(10):
        viewpoint = Viewpoint(at=(0.02 * step - 0.1, 0, 0))
        frame, boxes = shoot(CARTON, TWIN, viewpoint=viewpoint, seed=step)
        view = scene.update(frame)
        tracks = [track_at(view, boxes[solid]) for solid in (CARTON, TWIN)]
        seen.add(tuple((track.id, track.changes, track.breaks) for track in tracks))
    assert len(seen) == 1


@pytest.mark.parametrize("rate", [5, 30, 90])
@pytest.mark.parametrize(("hidden_s", "kept"), [(2.4, True), (3.4, False)])
def test_an_id_outlasts_a_short_occlusion_but_not_a_long_one(scene, rate, hidden_s, kept):
    (clear, boxes), (hidden, _) = shoot(CARTON), shoot(CARTON, SCREEN)
    first, *between, last = map(
        scene.update, timed([clear, *[hidden] * round(hidden_s * rate), clear], rate)
    )
    carton = track_at(first, boxes[CARTON]).id
    assert not any(track.id == carton for view in between for track in view.tracks)
    assert (track_at(last, boxes[CARTON]).id == carton) == kept


@pytest.mark.parametrize("rate", [5, 30, 90])
def test_a_moving_object_is_followed_and_keeps_its_id_at_any_rate(scene, rate):
    slid = [standing(-0.15 + 0.2 * step / rate, 0, CARTON.size) for step in range(rate // 2 + 1)]
    shots = [shoot(each) for each in slid]
    frames, following = timed([frame for frame, _ in shots], rate), depth_pipeline().scene
    following.follow(frames[0], shots[0][1][slid[0]])
    for frame, (_, boxes), solid in zip(frames, shots, slid, strict=True):
        assert track_at(scene.update(frame), boxes[solid]).id == 1
        assert not track_at(following.update(frame), boxes[solid]).lost


def test_after_a_cut_nothing_is_held_back_and_only_the_same_things_keep_their_ids(scene):
    wide = standing(-0.15, 0, (0.24, 0.06, 0.14))
    halves = standing(-0.23, 0, (0.08, 0.06, 0.14), BLUE), standing(-0.07, 0, CARTON.size, GREEN)
    bystander = standing(0.25, 0, CARTON.size)
    (before, _), (after, boxes) = (
        shoot(wide, bystander),
        shoot(*halves, bystander, Ball((0.1, -0.2, 0.08), 0.08)),
    )
    old, new = scene.update(before), scene.update(after)
    alone = depth_pipeline().scene.update(after)
    assert {t.region.box for t in new.tracks} == {t.region.box for t in alone.tracks}
    kept = {track.id for track in old.tracks} & {track.id for track in new.tracks}
    assert kept == {track_at(new, boxes[bystander]).id}


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("color", [BLUE, CARTON.color])
def test_a_swap_in_place_is_announced_within_three_frames(scene, pinned, color):
    frame, boxes = shoot(CARTON)
    if pinned:
        scene.pin(boxes[CARTON].grown(0.2))
    (before,) = scene.update(frame).tracks
    frame, _ = shoot(Ball((-0.15, 0, 0.042), 0.042, color))
    for _ in range(3):
        (after,) = scene.update(frame).tracks
    assert after.id != before.id or (
        after.breaks > before.breaks and after.changes > before.changes
    )


def test_a_pinned_box_stays_hides_what_it_covers_and_outlasts_a_stall(scene):
    frame, boxes = shoot(CARTON, TWIN)
    box = boxes[CARTON].grown(0.1)
    pinned = scene.pin(box)
    scene.interrupt()
    view = scene.update(frame)
    assert sorted(track.kind for track in view.tracks) == ["found", "pinned"]
    assert track_with(view, pinned).region.box == box
    assert track_with(view, pinned).size_m == pytest.approx(CARTON.size, abs=0.015)
    scene.remove(pinned)
    assert [track.kind for track in scene.update(frame).tracks] == ["found", "found"]


def test_boxes_outside_the_picture(scene):
    frame, _ = shoot()
    partly, _ = scene.pin(Box(300, -10, 400, 50)), scene.pin(Box(400, 0, 500, 50))
    (track,) = scene.update(frame).tracks
    assert (track.id, track.region.box) == (partly, Box(300, 0, 320, 50))
    with pytest.raises(UserError, match="no part of the picture"):
        scene.follow(frame, Box(400, 0, 500, 50))


@pytest.mark.parametrize("settings", [{}, {"find": False}, {"far_m": 0.4}])
def test_a_followed_box_goes_with_its_object(settings):
    scene = depth_pipeline(**settings).scene
    frame, boxes = shoot(CARTON)
    followed = scene.follow(frame, boxes[CARTON].grown(0.4))
    for step in range(1, 7):
        slid = standing(-0.15 + 0.04 * step, 0, CARTON.size)
        frame, boxes = shoot(slid)
        (track,) = scene.update(frame).tracks
        assert (track.id, track.lost) == (followed, False)
        assert track.region.box.iou(boxes[slid]) > 0.8


@pytest.mark.parametrize("instead", [(), (SCREEN,), (replace(CARTON, color=BLUE),)])
def test_a_lost_object_is_not_mistaken_for_its_twin_and_is_taken_back(scene, instead):
    frame, boxes = shoot(CARTON, TWIN)
    followed = track_at(scene.update(frame), boxes[CARTON]).id
    assert scene.follow(frame, boxes[CARTON], followed) == followed
    gone, _ = shoot(TWIN, *instead)
    for _ in range(3):
        track = track_with(scene.update(gone), followed)
        assert track.lost
        assert track.position_m is None
    # A screen that is there at once is a cut, after which only its own place will do.
    elsewhere = CARTON if SCREEN in instead else standing(-0.34, 0.05, CARTON.size)
    frame, boxes = shoot(elsewhere, TWIN)
    assert track_at(scene.update(frame), boxes[elsewhere]).id == followed
    scene.release(followed)
    assert track_with(scene.update(frame), followed).kind == "found"


def test_a_twin_that_stands_close_by_is_not_taken_for_it(scene):
    close = standing(-0.03, 0, CARTON.size)
    frame, boxes = shoot(CARTON, close)
    scene.settings = SceneSettings(find=False, look_closely=False)
    scene.follow(frame, boxes[CARTON])
    views = map(scene.update, timed([frame, shoot(close)[0], shoot(close)[0]], 30))
    assert [view.tracks[0].lost for view in views] == [False, True, True]


@pytest.mark.parametrize("has_depth", [True, False])
def test_a_flat_or_depthless_object_is_followed_by_its_picture(scene, has_depth):
    def card_at(x):
        card = Block((x, 0, 0), (0.14, 0.14, 0.001), BLUE)
        frame, boxes = shoot(card, Block((x, 0, 0), (0.05, 0.05, 0.002), GREEN))
        return replace(frame, depth_mm=frame.depth_mm * np.uint16(has_depth)), boxes[card]

    followed = scene.follow(*card_at(-0.15))
    for x in np.arange(-0.12, 0.15, 0.03):
        frame, box = card_at(x)
        (track,) = scene.update(frame).tracks
        assert not track.lost
        assert track.region.box.iou(box) > 0.7
        assert (track.position_m is not None) == has_depth
    assert track_with(scene.update(shoot()[0]), followed).lost


@pytest.mark.parametrize("skin", [(222, 164, 132), (92, 58, 42), (244, 208, 190)])
@pytest.mark.parametrize("kind", ["mug", "box"])
def test_a_held_object_is_found_and_followed_without_the_hand(scene, kind, skin):
    simulation = Simulation(3, kinds=(), held=kind)
    followed = None
    for time_s in (0.0, 0.2, 0.4):
        frame, (thing,) = simulation.render(time_s)
        true = np.zeros(frame.depth_mm.shape, bool)
        true[thing.box.slices] = thing.mask
        hand = (frame.depth_mm > 0) & (frame.depth_mm < 1000 * thing.centre_m[2] + 100) & ~true
        tinted = (frame.rgb * (np.array(skin) / (222, 164, 132))).clip(0, 255).astype(np.uint8)
        frame = replace(frame, rgb=np.where(hand[..., None], tinted, frame.rgb))
        (track,) = scene.update(frame).tracks
        assert track.region.box.iou(thing.box) > 0.8
        near_true = cv2.dilate(true.astype(np.uint8), np.ones((5, 5))).astype(bool)
        assert near_true[track.region.box.slices][track.region.mask].mean() > 0.9
        followed = followed or scene.follow(frame, thing.box)


def test_an_empty_hand_is_no_object(scene):
    assert scene.update(Simulation(3, kinds=(), empty_hand=True).frame(1.0)).tracks == ()


def test_the_hand_is_not_followed_once_it_is_empty(scene):
    frame, (thing,) = Simulation(3, kinds=(), held="can").render(1.0)
    followed = scene.follow(frame, thing.box.grown(0.15))
    empty = Simulation(3, kinds=(), empty_hand=True)
    assert all(track_with(scene.update(empty.frame(t)), followed).lost for t in (1.0, 1.1, 1.2))


def test_a_flat_colour_that_drifts_into_the_next_hue_is_still_followed(scene):
    frame, _ = shoot(CARTON)
    (carton,) = scene.update(frame).tracks
    before, after = (replace(frame, rgb=np.full_like(frame.rgb, (200, 0, blue))) for blue in (7, 8))
    followed = scene.follow(before, carton.region.box)
    assert not track_with(scene.update(after), followed).lost
