import queue
import threading

import pytest

from core.cameras.camera import CameraError, CameraState, NeedsCalibration
from core.cameras.capture.feed import CameraFeed
from core.cameras.capture.sources import camera_title, make_camera
from core.cameras.capture.stream import frames
from core.system.errors import UserError
from tests.core.cameras.folders.making import (
    described,
    numbers_in,
    save_color,
    save_frames,
    save_tum,
    truncate,
)

JUMP = "jump"


@pytest.fixture
def folder(tmp_path):
    return described(save_frames(tmp_path, numbers=range(6)))


def replay(folder):
    said = []
    numbers = [numbers_in(frame)[0] for frame in frames(make_camera(str(folder)), said.append)]
    said.remove("Calibration: depth scale 1000 and intrinsics 60,61,31.5,23.5 from camera.json.")
    return numbers, said


def test_a_headless_replay_gives_every_frame_once(folder):
    assert replay(folder) == ([0, 1, 2, 3, 4, 5], [])


def test_frames_that_were_decoded_ahead_do_not_show_after_a_seek_or_outlive_closing(folder):
    truncate(folder / "5_depth.png")
    camera, numbers = make_camera(str(folder)), []
    camera.open()
    for index in 0, 2, 1, 1, 4:
        camera.seek(index)
        numbers.append(numbers_in(camera.read(1))[0])
    camera.close()
    assert numbers == [0, 2, 1, 1, 4]
    assert camera.skipped == []  # the damaged frame was never reached
    assert not [each for each in threading.enumerate() if each.name.startswith("replay")]


def test_a_folder_with_no_colour_says_so(folder):
    for path in folder.glob("*_color.png"):
        path.unlink()
    assert replay(folder) == (
        [0] * 6,
        [f"{folder} has no colour images, so only depth is replayed."],
    )


def test_damaged_and_unpaired_frames_are_skipped_counted_and_named(folder):
    truncate(folder / "0_depth.png")
    truncate(folder / "2_color.png")
    (folder / "4_depth.png").unlink()
    numbers, [report] = replay(folder)
    assert numbers == [1, 3, 5]
    assert report.startswith("Skipped 3")
    assert all(name in report for name in ("0_depth.png", "2_color.png", "4_color.png"))


def test_a_folder_of_nothing_but_damage_is_a_failure(folder):
    for path in folder.glob("*_color.png"):
        truncate(path)
    with pytest.raises(CameraError, match=r"No frame .* can be read.*0_color\.png"):
        replay(folder)


def test_sizes_that_differ_are_named(folder):
    save_frames(folder, numbers=[3], size=(96, 128))
    with pytest.raises(CameraError, match=r"3_color\.png is 128x96, but .* 64x48"):
        replay(folder)
    save_color(folder / "1_color.png", size=(72, 128))
    with pytest.raises(UserError, match=r"1_color\.png is 128x72 but .*1_depth\.png is 64x48"):
        replay(folder)


def test_a_name_that_is_no_camera_lists_those_that_are(folder):
    with pytest.raises(CameraError, match=r"'kinekt'.*kinect, realsense"):
        make_camera("kinekt")
    with pytest.raises(CameraError, match="give the folder"):
        make_camera(str(folder / "0_color.png"))
    assert camera_title("realsense:123") == "RealSense 123"
    assert camera_title(str(folder)) == folder.name


class Watched(CameraFeed):
    """A feed whose frames, jumps and states can be awaited in order."""

    def __init__(self, folder):
        self.events, self.statuses = queue.SimpleQueue(), []
        super().__init__(
            make_camera(str(folder)),
            lambda frame: self.events.put(frame.index),
            self._note,
            lambda: self.events.put(JUMP),
        )

    def _note(self, status):
        self.statuses.append(status)
        self.events.put(status.state)

    def until(self, last):
        """The frames and jumps up to this event."""
        seen = []
        while not seen or seen[-1] != last:
            seen.append(self.events.get(timeout=60))
        return [event for event in seen if not isinstance(event, CameraState)]


@pytest.fixture
def watch():
    feeds = []

    def start(folder, **attributes):
        feeds.append(Watched(folder))
        vars(feeds[-1]).update(attributes)
        feeds[-1].start()
        return feeds[-1]

    yield start
    for feed in feeds:
        feed.stop(wait_s=60)


def test_the_feed_loops_and_announces_the_jump(watch, folder):
    feed = watch(folder, rate=4)
    assert feed.until(5) + feed.until(1) == [0, 1, 2, 3, 4, 5, JUMP, 0, 1]
    assert [status.state.value for status in feed.statuses] == ["connecting", "streaming"]


def test_without_looping_it_ends_and_plays_again_from_the_start(watch, folder):
    feed = watch(folder, rate=4, looping=False)
    assert feed.until(CameraState.ENDED) == [0, 1, 2, 3, 4, 5]
    feed.pause(False)
    assert feed.until(CameraState.ENDED) == [JUMP, 0, 1, 2, 3, 4, 5]


def test_a_paused_feed_shows_only_what_is_asked_for(watch, folder):
    feed = watch(folder, paused=True)
    assert feed.until(0) == [0]
    feed.step()
    assert feed.until(1) == [1]
    feed.seek(99)
    assert feed.until(5) == [JUMP, 5]
    feed.step(-1)
    assert feed.until(4) == [JUMP, 4]
    assert feed.statuses[-1].state is CameraState.PAUSED
    feed.pause(False)
    assert feed.until(5) == [5]
    assert feed.statuses[-1].state is CameraState.STREAMING


def test_stepping_back_passes_over_a_damaged_frame(watch, folder):
    truncate(folder / "2_color.png")
    feed = watch(folder, paused=True)
    feed.until(0)
    feed.seek(3)
    feed.until(3)
    feed.step(-1)
    assert feed.until(1)[-1] == 1


def test_a_frame_waits_for_its_time_but_not_once_the_speed_is_raised(watch, tmp_path):
    feed = watch(described(save_tum(tmp_path, [1.0, 1.5], [1.0, 1.5])), rate=1e-4)
    feed.until(0)
    with pytest.raises(queue.Empty):
        feed.events.get(timeout=0.7)
    feed.set_rate(4)
    assert feed.until(1) == [1]


def test_the_feed_passes_on_the_need_for_calibration(watch, tmp_path):
    feed = watch(save_frames(tmp_path))
    assert feed.until(CameraState.FAILED) == []
    assert isinstance(feed.statuses[-1].error, NeedsCalibration)
