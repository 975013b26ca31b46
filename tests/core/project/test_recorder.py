import dataclasses
import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

from core.cameras.capture import stream
from core.cameras.capture.sources import make_camera
from core.cameras.demo import Simulation
from core.project import recorder as recorder_module
from core.project.lesson import Lesson, hints
from core.project.recorder import BATCH_FRAMES, Recorder
from tests.core.project.making import LENS, counts, record, small_frame, small_region


def test_frames_come_back_with_exact_depth_masks_and_times(project):
    record(project, ["mug", "cap"], frames=20)
    samples = project.samples()
    assert [sample.label for sample in samples] == ["mug", "cap"] * 20
    assert len({sample.key for sample in samples}) == 40
    for number, sample in enumerate(samples[1::2]):
        frame, original = sample.files.load(), small_frame(number)
        assert np.array_equal(frame.depth_mm, original.depth_mm)
        assert np.abs(frame.rgb.astype(int) - original.rgb).max() <= 2
        assert (frame.intrinsics, frame.time_s) == (LENS, original.time_s)
        assert np.array_equal(sample.region(frame).mask, small_region(1).mask)


def test_a_session_replays_as_a_camera(project):
    record(project, [], frames=5)
    (session,) = project.sessions()
    assert (session.frames, session.samples, session.replayable) == (5, 0, True)
    said = []
    frames = list(stream.frames(make_camera(str(session.folder)), said.append))
    [note] = said
    assert note.endswith("from camera.json.")
    assert [frame.time_s for frame in frames] == pytest.approx([1000 + n / 30 for n in range(5)])
    assert np.array_equal(frames[4].depth_mm, small_frame(4).depth_mm)
    assert frames[0].intrinsics == LENS


def test_recording_nothing_creates_nothing(project):
    assert Recorder(project, "none").stop().saved == 0
    assert not project.folder.exists()


def test_a_blocked_disk_drops_and_counts_frames_without_blocking_the_camera(project, monkeypatch):
    monkeypatch.setattr(recorder_module, "MAX_WAITING_BYTES", 0)
    project.ensure_created()
    recorder = Recorder(project, "session")
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        taken = [recorder.add(small_frame(number), []) for number in range(30)]
        assert recorder.status().saved == 0
    status = recorder.stop()
    assert sum(taken) == status.saved == project.sessions()[0].frames == BATCH_FRAMES
    assert (status.dropped, status.error) == (30 - BATCH_FRAMES, None)


def test_another_camera_ends_the_session(project):
    recorder = Recorder(project, "session")
    assert recorder.add(small_frame(0), [])
    assert not recorder.add(dataclasses.replace(small_frame(1), intrinsics=LENS.scaled(2, 2)), [])
    status = recorder.stop()
    assert status.saved == 1
    assert "camera" in status.error


def test_deleting_the_session_ends_its_recording(project):
    recorder = Recorder(project, "session")
    recorder.add(small_frame(0), [])
    while not recorder.status().saved:
        time.sleep(0.01)
    project.delete_session(recorder.session_id)
    recorder.add(small_frame(1), [])
    assert "deleted" in recorder.stop().error
    assert project.trash()[0].frames == 1


@pytest.mark.parametrize(
    ("simulation", "views"),
    [
        (Simulation(kinds=("mug",), size=(320, 240), moving=False), range(1, 2)),
        (Simulation(kinds=(), size=(320, 240), held="mug"), range(10, 35)),
    ],
    ids=["still", "turned in the hand"],
)
def test_a_lesson_skips_near_duplicates(project, simulation, views):
    lesson = Lesson(project, "mug")
    seen = [simulation.render(number / 30) for number in range(40)]
    kept = [lesson.offer(frame, mug.region, wait=True) for frame, (mug,) in seen + seen]
    assert lesson.stop().saved == sum(kept) == counts(project)["mug"]
    assert sum(kept) in views
    assert not any(kept[40:])


def test_hints_say_what_each_class_lacks(project):
    record(project, ["once", "twice"], frames=20)
    record(project, ["twice", "few"], frames=2)
    few, once = hints(project.classes())
    assert few.text.startswith("“few” needs more views")
    assert once.text.startswith("“once” needs a second session")
