"""`import`, `record` and `export`."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from core.cameras.demo import Simulation
from core.frame import Frame, Intrinsics
from core.project.project import Project
from core.project.recorder import Recorder
from core.system.folders import demo_project
from tests.commands import command_line, refusal, run
from tests.core.project.making import counts, record_simulation
from tests.depth_only import depth_only
from tests.training.datasets.making import write_crop


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "mon projet é")


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    source = Project(tmp_path_factory.mktemp("replay"))
    truth = record_simulation(source, Simulation(kinds=("mug", "box")), 10, lambda *_: [])
    return source.sessions()[0].folder, truth


@pytest.fixture(scope="module")
def vanishing(tmp_path_factory):
    """A block before a plain wall, which is gone after two of the five frames."""
    source = Project(tmp_path_factory.mktemp("vanishing"))
    recorder = Recorder(source, "block")
    for number in range(5):
        rgb, depth = np.full((120, 160, 3), 90, np.uint8), np.full((120, 160), 1500, np.uint16)
        if number < 2:
            rgb[45:75, 80:110], depth[45:75, 80:110] = (30, 160, 40), 500
        recorder.add(Frame(rgb, depth, Intrinsics(150, 150, 80, 60)), [], wait=True)
    recorder.stop()
    return source.sessions()[0].folder


def test_import_says_what_it_found_and_export_writes_it(project, tmp_path):
    for number in range(3):
        write_crop(tmp_path / "crops", f"ball_1_1_{number}", number)
    (tmp_path / "crops/ball_1_1_2_crop.png").write_bytes(b"")
    first = run("import", tmp_path / "crops", "--project", project.folder)
    assert "Skipped 1 unusable item.\nAdded 2 samples." in first.stdout
    assert "ball_1_1_2_crop.png is empty" in first.stderr
    assert (
        "2 samples" in run("export", "coco", tmp_path / "out", "--project", project.folder).stdout
    )
    again = run("import", tmp_path / "out", "--dry-run", "--project", project.folder)
    assert "Already in the project: 2 samples.\nWould add 0 samples." in again.stdout


def test_record_follows_each_box_under_its_label(project, replay):
    folder, truth = replay
    options = [
        (f"--label={each.kind}", f"--box={','.join(map(str, each.box))}") for each in truth[0]
    ]
    result = run(
        "record", "--camera", folder, *options[0], *options[1], "--project", project.folder
    )
    assert "10 frames saved, 0 dropped" in result.stdout
    for frame, objects in zip(project.frames(1), truth, strict=True):
        for stored, true in zip(frame.boxes, objects, strict=True):
            assert stored.sample.label == true.kind
            assert stored.box.iou(true.box) > 0.6


def test_record_finds_an_object_where_no_box_is_given(project, replay):
    folder, truth = replay
    run("record", "--camera", folder, "--label", "=1+1", "--frames", 3, "--project", project.folder)
    assert counts(project) == {"=1+1": 3}
    assert max(project.samples()[0].box.iou(each.box) for each in truth[0]) > 0.6


def test_record_says_how_often_an_object_was_lost(project, vanishing):
    depth_only(project)
    options = "--label=block", "--box=80,45,110,75", "--project", project.folder
    assert "“block” was lost in 3 frames" in run("record", "--camera", vanishing, *options).stdout
    assert counts(project) == {"block": 2}


def test_record_refuses_a_box_with_nothing_in_it_to_follow(project, vanishing):
    options = "--label=wall", "--box=10,10,40,40", "--project", project.folder
    message = refusal("record", "--camera", vanishing, *options)
    assert "10,10,40,40 of “wall” cannot be followed" in message
    assert not project.folder.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_ends_a_recording_well_and_the_demo_has_its_own_project():
    project = Project(demo_project())
    arguments = ("record", "--camera", "demo", "--label", "mug")
    with subprocess.Popen(
        command_line(*arguments), stdout=subprocess.PIPE, encoding="utf-8"
    ) as child:
        while not project.sessions() and child.poll() is None:
            time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        summary = child.stdout.read()
    assert child.returncode == 0
    assert f": {project.sessions()[0].frames} frame" in summary


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--label=a", "--label=b"], "one for each --box"),
        (["--label=a", "--box=700,0,800,50"], "outside"),
    ],
)
def test_record_refuses_before_it_writes(project, replay, options, cause):
    assert cause in refusal("record", "--camera", replay[0], *options, "--project", project.folder)
    assert not project.folder.exists()
