"""The `fusionsight` package, through its real child process."""

import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

import fusionsight
from app.headless.model_keeper import ModelKeeper
from app.headless.runner import Runner
from core.cameras.demo import Simulation
from core.frame import Box
from core.pipeline.json_lines import fields_of
from core.project.project import Project
from tests.core.cameras.reading import wait_until
from tests.depth_only import looking_closely

TABLE = Simulation()
LENS = (570, 570, 319.5, 239.5)
RGB, DEPTH = np.zeros((480, 640, 3), np.uint8), np.full((480, 640), 900, np.uint16)


@pytest.fixture(scope="module")
def project(_small_project, tmp_path_factory):
    folder = shutil.copytree(_small_project.folder, tmp_path_factory.mktemp("py") / "茶")
    return looking_closely(Project(folder))


@pytest.fixture(scope="module")
def recognizer(project):
    with fusionsight.Recognizer(project.folder, device="cpu") as recognizer:
        yield recognizer


def test_it_gives_what_the_pipeline_gives(recognizer, project):
    frame = TABLE.frame(0)
    runner = Runner(project, "cpu")
    ModelKeeper(project, runner.pipeline, "cpu", print).load()
    expected = runner.step(frame)
    result = recognizer.recognize(frame.rgb, frame.depth_mm, LENS, time=0)
    line = fields_of(expected)
    assert (result.model, list(result.plane)) == (line["model"], line["plane"])
    assert len(result.objects) == 7
    for thing, each, track in zip(
        result.objects, line["objects"], expected.view.tracks, strict=True
    ):
        assert (thing.label, list(thing.orientation)) == (each["label"], each["orientation"])
        assert thing.mask.shape == frame.depth_mm.shape
        assert thing.mask.sum() == thing.mask[track.region.box.slices].sum()
        assert (thing.mask[track.region.box.slices] == track.region.mask).all()


def test_a_camera_on_an_arm_gives_poses_and_points_in_the_robots_coordinates(recognizer):
    def carton_at(time_s):
        frame, pose = TABLE.frame(time_s), TABLE.camera_to_table(time_s)
        matrix = [[570, 0, 319.5], [0, 570, 239.5], [0, 0, 1]]
        depth = np.asfortranarray(frame.depth_mm, np.int32)
        result = recognizer.recognize(frame.rgb, depth, matrix, time=time_s, camera_pose=pose)
        assert result.coordinates == "world"
        result.frame.depth_mm[:] = 0  # as a driver that reuses its buffer does
        return next(thing for thing in result.objects if thing.label == "box")

    left, right = carton_at(6), carton_at(18)
    assert left.position_m == pytest.approx(right.position_m, abs=0.01)
    assert abs(left.pose[:3, 0] @ right.pose[:3, 0]) > 0.99
    assert left.pose[:3, 2] == pytest.approx([0, 0, 1], abs=0.02)
    points = left.points()
    assert len(points) > 0.7 * left.mask.sum()
    assert points[:, 2].max() == pytest.approx(left.size_m[2], abs=0.011)


def test_it_watches_a_recording_with_the_pose_of_each_frame(recognizer, project):
    folder = project.sessions()[0].folder
    results = list(recognizer.watch(folder, camera_pose=TABLE.camera_to_table))
    assert [result.frame.index for result in results] == list(range(8))
    assert (results[3].frame.depth_mm == TABLE.frame(6).depth_mm).all()
    for result in results:
        assert result.plane == pytest.approx([0, 0, 1, 0], abs=0.01)

    with closing(recognizer.watch(folder)) as first, closing(recognizer.watch(folder)) as second:
        next(first), next(second)
        with pytest.raises(fusionsight.FusionSightError, match="one camera at a time"):
            next(first)
        assert next(second).frame.index == 1
    with pytest.raises(fusionsight.FusionSightError, match="no camera, folder or file"):
        next(recognizer.watch("nowhere"))


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"depth_mm": DEPTH / 1000}, "usually means metres"),
        ({"depth_mm": DEPTH // 900}, "goes only to 1"),
        ({"depth_mm": DEPTH.astype(np.uint8)}, "not uint8"),
        ({"depth_mm": DEPTH[::2, ::2]}, r"\(240, 320\), but must be aligned"),
        ({"rgb": RGB.transpose(2, 0, 1)}, r"\(height, width, 3\), not \(3, 480, 640\)"),
        ({"rgb": RGB / 255}, "must be uint8"),
        ({"rgb": None}, "rgb must have the shape"),
        ({"rgb": RGB[:0], "depth_mm": DEPTH[:0]}, "at least 16 pixels"),
        ({"intrinsics": (915, 915, 640, 360)}, "resolution"),
        ({"intrinsics": (570, 570)}, "fx, fy, cx, cy"),
        ({"intrinsics": "570,570,320,240"}, "made of numbers"),
        ({"time": 1798761600 * 10**9}, "seconds"),
        ({"camera_pose": np.eye(3)}, "4x4"),
        ({"camera_pose": np.full((4, 4), np.nan)}, "finite"),
        ({"camera_pose": np.diag([1, -1, 1, 1])}, "mirrors"),
    ],
)
def test_a_wrong_argument_is_named(recognizer, wrong, cause):
    with pytest.raises(fusionsight.InputError, match=cause):
        recognizer.recognize(**{"rgb": RGB, "depth_mm": DEPTH, "intrinsics": LENS} | wrong)


def test_what_is_taught_is_saved_as_one_lesson_and_named_at_once(recognizer, project):
    def label_of(duck, frame):
        things = recognizer.recognize(frame.rgb, frame.depth_mm, LENS).objects
        return max(things, key=lambda thing: duck.box.iou(Box(*thing.box))).label

    views = [TABLE.render(time_s) for time_s in (0, 5, 2)]
    *taught, (frame, duck) = [(frame, things[-1]) for frame, things in views]
    assert label_of(duck, frame) is None
    for view, seen in taught:
        version = recognizer.teach("duck", view.rgb, view.depth_mm, LENS, seen.box)
    assert label_of(duck, frame) == "duck"
    assert version == 3
    assert [session.samples for session in project.sessions()][1:] == [2]
    with pytest.raises(fusionsight.InputError, match="outside the frame"):
        recognizer.teach("duck", RGB, DEPTH, LENS, (700, 0, 800, 90))
    assert project.undo() == "Teach “duck”"


def test_a_child_that_dies_is_reported_and_then_it_is_closed(recognizer):
    recognizer._link._child.kill()
    for cause in ("process ended", "is closed"):
        with pytest.raises(fusionsight.FusionSightError, match=cause):
            recognizer.recognize(RGB, DEPTH, LENS)


def test_a_missing_project_is_named_and_leaves_no_process(tmp_path):
    before = set(psutil.Process().children())
    with pytest.raises(fusionsight.FusionSightError, match=r"no project at .*typo"):
        fusionsight.Recognizer(tmp_path / "typo")
    assert set(psutil.Process().children()) <= before
    assert not (tmp_path / "typo").exists()


KILLED_WITH_A_FORK = """
import os, sys, time
from fusionsight._link import Link
link = Link()
if os.fork():
    print(link._child.pid, flush=True)
    time.sleep(600)
sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="forks")
def test_the_child_ends_with_a_parent_that_is_killed_even_if_its_pipe_stays_open():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", KILLED_WITH_A_FORK], **pipes) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
