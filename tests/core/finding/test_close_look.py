"""The default finder, through the real segmenter."""

import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest

from core.engines.choice import open_segmenter
from core.finding.segmenter import Click
from core.frame import Box, Region
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from tests.benchmarks.accuracy_finding import CASES, overlap
from tests.benchmarks.accuracy_following import labelled_pictures
from tests.benchmarks.accuracy_scene import hits
from tests.core.solids import BLUE, GREEN, TABLE, WALL, Block, Viewpoint, standing

VIEW = Viewpoint(pitch=50, width=640)
CARD = Block((-0.15, 0, 0), (0.12, 0.08, 0.001), BLUE)
CARTON = standing(0.15, 0, (0.08, 0.06, 0.12))


class Watched:
    """A pipeline, and how often its segmenter has looked at a picture."""

    def __init__(self, **settings):
        self.pipeline, self.looks = Pipeline(SceneSettings(**settings)), 0
        self.pipeline.looker.segmenter = lambda: self
        self.may_look = threading.Event()
        self.may_look.set()
        self._time_s = 0

    def look_at(self, rgb):
        assert self.may_look.wait(60)
        self.looks += 1
        return open_segmenter().look_at(rgb)

    def see(self, frame, times=1):
        for _ in range(times):
            self._time_s += 1 / 30
            self.frame = replace(frame, time_s=self._time_s)
            tracks = self.pipeline.step(self.frame).view.tracks
        return tracks


@pytest.fixture(scope="module")
def shots():
    """The carton alone, and then with the card."""
    return VIEW.shoot(TABLE, WALL, CARTON), VIEW.shoot(TABLE, WALL, CARTON, CARD)


def boxes_of(tracks):
    return [track.region.box for track in tracks]


def test_a_flat_thing_is_found_when_it_comes_and_dropped_when_it_goes(shots):
    (without, _), (frame, boxes) = shots
    watched = Watched()
    (carton,) = watched.see(without, times=40)
    assert watched.looks == 1

    tracks = watched.see(frame, times=5)
    assert hits(boxes_of(tracks), [boxes[CARTON], boxes[CARD]]) == len(tracks) == 2
    assert (tracks[0].id, tracks[0].region) == (carton.id, carton.region)
    watched.see(frame, times=40)
    assert watched.looks == 2
    assert [track.id for track in watched.see(without)] == [carton.id]


def test_live_frames_do_not_wait_and_depth_stands_in(shots):
    frame, boxes = shots[1]
    watched, done = Watched(), threading.Event()
    watched.may_look.clear()
    watched.pipeline.looker.go_live(done.set)
    (carton,) = watched.see(frame, times=3)
    assert carton.region.box.iou(boxes[CARTON]) > 0.8

    watched.may_look.set()
    assert done.wait(60)
    tracks = watched.see(frame, times=5)
    assert hits(boxes_of(tracks), [boxes[CARTON], boxes[CARD]]) == len(tracks) == 2
    assert tracks[0].id == carton.id


def test_masks_go_with_a_panning_camera_between_looks(shots):
    frame, boxes = shots[1]
    watched, ids = Watched(), set()
    for left in range(0, 60, 4):
        window = Box(left, 0, left + 560, 480)
        rgb, depth = (each[window.slices].copy() for each in (frame.rgb, frame.depth_mm))
        lens = frame.intrinsics.shifted(left, 0)
        tracks = watched.see(replace(frame, rgb=rgb, depth_mm=depth, intrinsics=lens))
        card = max(tracks, key=lambda track: track.region.box.iou(boxes[CARD].moved(-left, 0)))
        assert card.region.box.iou(boxes[CARD].moved(-left, 0)) > 0.8
        ids.add(card.id)
    assert len(ids) == 1
    assert watched.looks <= 2


def test_in_the_dark_depth_alone_finds_and_the_segmenter_rests(shots):
    frame, _ = shots[1]
    dark, watched = replace(frame, rgb=frame.rgb // 16), Watched()
    found = boxes_of(watched.see(dark))
    assert found == boxes_of(Watched(look_closely=False).see(dark))
    assert (len(found), watched.looks) == (1, 0)


def test_nothing_lingers_when_the_lights_go_out_live(shots):
    watched, done = Watched(), threading.Event()
    assert len(watched.see(shots[1][0])) == 2
    watched.pipeline.looker.go_live(done.set)
    empty, _ = VIEW.shoot(TABLE, WALL)
    assert watched.see(replace(empty, rgb=empty.rgb * 0), times=2) == ()


def test_a_change_in_depth_alone_brings_a_look(shots):
    frame, boxes = shots[0]
    watched = Watched()
    assert watched.see(replace(frame, depth_mm=frame.depth_mm * 0)) == ()
    assert hits(boxes_of(watched.see(frame, times=5)), [boxes[CARTON]]) == 1
    grey = standing(-0.15, 0, (0.1, 0.08, 0.12), TABLE.color)
    frame, boxes = VIEW.shoot(TABLE, WALL, CARTON, grey)
    assert hits(boxes_of(watched.see(frame, times=5)), [boxes[CARTON], boxes[grey]]) == 2


def test_a_shadow_is_no_object(shots):
    frame, boxes = shots[0]
    foot, shade = boxes[CARTON], np.zeros(frame.depth_mm.shape, np.float32)
    cv2.ellipse(shade, (foot.left - 30, foot.bottom - 15), (55, 22), 0, 0, 360, 0.4, cv2.FILLED)
    shade = cv2.GaussianBlur(shade, (0, 0), 2) * (frame.rgb == TABLE.color).all(axis=2)
    shaded = replace(frame, rgb=(frame.rgb * (1 - shade[..., None])).astype(np.uint8))
    (found,) = boxes_of(Watched().see(shaded))
    assert found.iou(foot) > 0.85


def test_a_drawn_box_gets_the_mask_of_a_flat_thing(shots):
    frame, boxes = shots[1]
    watched, drawn = Watched(find=False), boxes[CARD].grown(0.2)
    watched.pipeline.scene.pin(drawn)
    (track,) = watched.see(frame, times=30)
    assert (track.region.box, watched.looks) == (drawn, 1)
    assert overlap(track.region, Region(frame.bounds, (frame.rgb == BLUE).all(axis=2))) > 0.9


def test_clicks_outline_a_thing_add_to_it_and_take_from_it():
    other = Block((0, 0, 0), CARD.size, GREEN)
    frame, boxes = VIEW.shoot(TABLE, WALL, CARD, other)
    watched = Watched(find=False)
    watched.see(frame)

    def click(solid, is_on=True, track=None):
        watched.pipeline.scene.outline(watched.frame, Click(*boxes[solid].centre, is_on), track)
        (track,) = watched.see(frame)
        return track

    first = click(CARD)
    assert first.region.box.iou(boxes[CARD]) > 0.85
    both = click(other, track=first)
    assert both.region.box.iou(boxes[CARD].union(boxes[other])) > 0.85
    last = click(CARD, is_on=False, track=both)
    assert last.region.box.iou(boxes[other]) > 0.8
    assert (first.id, watched.looks) == (last.id, 1)
    watched.pipeline.scene.follow(watched.frame, last.region.box, last.id)
    assert overlap(watched.see(frame, times=3)[0].region, last.region) > 0.97
    assert watched.pipeline.scene.outline(watched.frame, Click(320, 440)) is None


def test_real_stills_give_most_objects_and_the_same_in_a_folder_as_alone(data):
    pictures, folder = labelled_pictures(data / "hots/teach")[:3], Watched()
    found = [boxes_of(folder.see(frame)) for frame, _ in pictures]
    true = [[sample.box for sample in samples] for _, samples in pictures]
    right = sum(map(hits, found, true))
    assert right >= 0.85 * max(sum(map(len, true)), sum(map(len, found)))
    assert sorted(boxes_of(Watched().see(pictures[-1][0]))) == sorted(found[-1])


def test_things_on_a_shelf_are_found_with_no_surface_in_view(data):
    from core.samples import FrameFiles

    folder, ((color, depth, *calibration), true, least) = (
        data / "cases/shelf-bin",
        CASES["shelf-bin"],
    )
    frame = FrameFiles(folder / color, folder / depth, *calibration).load()
    assert hits(boxes_of(Watched().see(frame)), [Box(*box) for box in true]) >= least
