"""The window and the commands give the same answers."""

import json

import pytest

from core.cameras.camera import CameraState
from core.cameras.capture.connection import FeedStatus
from tests.app.window.user import wait_until
from tests.commands import run


def shown(user):
    """Once naming has caught up with the frame on show."""
    live = user.bench.live
    live.pipeline._naming.await_none(lambda _: True, timeout_s=60)
    live.settle()
    snapshot = live.snapshot
    return [(track, snapshot.namings[track.id]) for track in snapshot.view.tracks]


def test_stepping_through_a_recording_shows_what_recognize_prints(
    open_window, recording, small_project
):
    printed = run("recognize", "--camera", recording.folder, "--project", small_project.folder)
    user = open_window(recording.folder, small_project.folder)
    user.pause_at(recording.length - 1)
    user.settle()
    user.pause_at(0)  # a jump back, after which the window starts afresh
    ids = set()
    for index, line in enumerate(map(json.loads, printed.stdout.splitlines()[:6])):
        if index:
            user.step()
        assert len(line["objects"]) == len(recording.boxes)
        for each, (track, naming) in zip(line["objects"], shown(user), strict=True):
            assert (each["box"], each["label"]) == (list(track.region.box), naming.label)
            assert each["position_m"] == pytest.approx(track.position_m, abs=1e-4)
            assert each["scores"] == pytest.approx(naming.fused, abs=1e-3)
            ids.add((each["id"], track.id))
    assert len(ids) == len(recording.boxes)


def test_after_a_stall_found_objects_get_new_ids_and_a_followed_box_goes_on(user, recording):
    user.click(recording.boxes["mug"])
    wait_until(lambda: (track := user.bench.boxes.selection()) and track.kind == "followed")
    before = {track.id for track in user.bench.live.snapshot.view.tracks}
    user.bench.camera.feed._publish(FeedStatus(CameraState.STALLED))
    user.step()
    after = {track.id for track in user.bench.live.snapshot.view.tracks if not track.lost}
    assert len(after) == len(before)
    assert before & after == {user.bench.boxes.selected_id}
