"""Whatever frames come, and whatever is drawn on them, the pipeline gives boxes inside them."""

import math
from itertools import cycle

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from core.frame import Box, Frame, Intrinsics
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from tests.depth_only import depth_pipeline

SIZES = (160, 120), (320, 240), (120, 160), (33, 17), (8, 8), (2, 2), (1, 1), (1, 90), (90, 1)
LOOKS = "plain", "dark", "white", "noise", "no depth", "sparse depth", "farthest"
GAPS_S = 1 / 30, 0.0, 1e-9, -1 / 30, -1e6, 0.3, 5.0, 1e9
ACTIONS = "step", "again", "follow", "pin", "release", "remove", "interrupt", "toggle finding"


def frame_of(size, look, shift, time_s):
    """Two patterned blocks on a patterned table, seen from above."""
    random = np.random.default_rng(0)
    rgb = cv2.resize(random.integers(60, 160, (24, 32, 3), np.uint8), (320, 240))
    depth = np.full((240, 320), 800, np.uint16)
    for place, lift in (np.s_[80:140, 60:120], 100), (np.s_[100:170, 190:230], 60):
        depth[place] -= lift
        rgb[place] = 255 - rgb[place] * [1, 0, 1]
    rgb, depth = (
        cv2.resize(np.roll(each, shift, axis=1), size, interpolation=cv2.INTER_NEAREST)
        for each in (rgb, depth)
    )
    if look in ("dark", "white"):
        rgb[:] = 255 * (look == "white")
    elif look == "noise":
        rgb, depth = (random.integers(0, 1 << 16, a.shape).astype(a.dtype) for a in (rgb, depth))
    elif look == "farthest":
        depth[:] = 65535
    elif look != "plain":
        depth[random.random(depth.shape) >= 0.02 * (look == "sparse depth")] = 0
    return Frame(rgb, depth, Intrinsics(280, 280, 0, 0).centred(*size), time_s)


def box_in(bounds, fractions):
    """From one pixel to more than the picture."""
    x, y, width, height = fractions
    left, top = int(x * (bounds.width - 1)), int(y * (bounds.height - 1))
    return Box(
        left, top, left + 1 + int(width * bounds.width), top + 1 + int(height * bounds.height)
    )


fractions = st.just((0.17, 0.31, 0.22, 0.29)) | st.tuples(*[st.sampled_from([0, 0.02, 0.4, 1])] * 4)
events = st.tuples(
    st.sampled_from(ACTIONS),
    st.none() | st.none() | st.sampled_from(SIZES),
    st.just("plain") | st.sampled_from(LOOKS),
    st.sampled_from([0, 4, -30, 110]),
    st.sampled_from(GAPS_S),
    fractions,
)


@settings(max_examples=100)
@given(st.sampled_from(SIZES), st.lists(events, min_size=4, max_size=12))
def test_every_box_lies_in_its_frame(size, events):
    check_boxes(depth_pipeline(), size, events)


def test_so_does_every_box_of_a_close_look():
    sizes, looks, gaps_s = cycle(SIZES), cycle(LOOKS), cycle(GAPS_S)
    events = [
        (action, next(sizes), next(looks), 4, next(gaps_s), (0.17, 0.31, 0.22, 0.29))
        for action in 2 * ACTIONS
    ]
    check_boxes(Pipeline(SceneSettings()), SIZES[0], events)


def check_boxes(pipeline, size, events):
    shift, track_id = 0, 0
    scene, frame = pipeline.scene, frame_of(size, "plain", 0, 0.0)
    for action, new_size, look, moved, gap_s, fractions in events:
        if action == "follow":
            track_id = scene.follow(frame, box_in(frame.bounds, fractions))
        elif action == "pin":
            track_id = scene.pin(box_in(frame.bounds, fractions))
        elif action in ("release", "remove"):
            getattr(scene, action)(track_id)
        elif action == "interrupt":
            scene.interrupt()
        elif action == "toggle finding":
            scene.settings = scene.settings.model_copy(update={"find": not scene.settings.find})
        if action != "again":
            size, shift = new_size or size, shift + moved
            frame = frame_of(size, look, shift, frame.time_s + gap_s)

        tracks = pipeline.step(frame).view.tracks
        assert len({track.id for track in tracks}) == len(tracks)
        for track in tracks:
            box, mask = track.region.box, track.region.mask
            assert box.area
            assert box.intersection(frame.bounds) == box
            assert mask is None or mask.shape == (box.height, box.width)
            assert all(map(math.isfinite, (*(track.position_m or ()), *(track.size_m or ()))))
