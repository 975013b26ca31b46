"""`recognize` between a ROS 2 camera and ROS 2 subscribers, through real DDS on loopback."""

import json
import re
import subprocess
from dataclasses import astuple

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from core.cameras.demo import Simulation
from core.locating.transform import as_matrix
from tests.commands import MAIN, command_line
from tests.core.cameras.reading import wait_until
from tests.core.ros2.peers import FRAME_ID, Driver, Listener, number_of
from tests.depth_only import set_scene


def stamp_of(header):
    assert header.frame_id == FRAME_ID
    return number_of(header.stamp.sec * 10**9 + header.stamp.nanosec)


def test_subscribers_get_what_is_printed_under_the_cameras_stamp_and_frame(small_project):
    table = Simulation(moving=False)
    frame, to_table = table.frame(0), table.camera_to_table(0)
    set_scene(small_project, transform=as_matrix(to_table))
    listeners = [
        Listener("rt/arm/detections_2d", "vision_msgs/msg/Detection2DArray"),
        Listener("rt/arm/detections_3d", "vision_msgs/msg/Detection3DArray"),
        Listener("rt/arm/markers", "visualization_msgs/msg/MarkerArray"),
    ]
    page = (MAIN.parent / "docs/robots.md").read_text(encoding="utf-8")
    example = re.search(r"^fusionsight (recognize .*)", page, re.MULTILINE)[1].split()
    with Driver("/wrist").streaming(lambda _: frame, period_s=0.1):
        command = command_line(*example, "--frames", 3, "--project", small_project.folder)
        line = json.loads(subprocess.check_output(command).splitlines()[-1])
    wait_until(lambda: all(len(each.messages()) >= 3 for each in listeners))
    flat, solid, shown = (each.messages()[-1] for each in listeners)

    assert stamp_of(flat.header) == stamp_of(solid.header) == stamp_of(shown.markers[1].header)
    assert solid.header.stamp.sec + solid.header.stamp.nanosec / 1e9 == line["time"]
    assert len(line["objects"]) == 7
    for each, box, cube in zip(line["objects"], flat.detections, solid.detections, strict=True):
        left, top, right, bottom = each["box"]
        centre = ((left + right) / 2, (top + bottom) / 2), 0
        assert astuple(box.bbox) == (centre, right - left, bottom - top)
        assert box.id == cube.id == str(each["id"])
        name, score = astuple(cube.results[0].hypothesis)
        assert (name, round(score, 4)) == (each["label"] or "", each["confidence"] or 0)
        position, orientation = astuple(cube.bbox.center)
        assert to_table[:3] @ (*position, 1) == pytest.approx(each["position_m"], abs=1e-3)
        turned = to_table[:3, :3] @ Rotation.from_quat(orientation).as_matrix()
        assert np.allclose(turned, Rotation.from_quat(each["orientation"]).as_matrix(), atol=1e-3)
        assert astuple(cube.bbox.size) == pytest.approx(each["size_m"], abs=1e-3)
    clearing, *markers = shown.markers
    assert clearing.action == 3
    assert [cube.pose for cube in markers[::2]] == [each.bbox.center for each in solid.detections]
    assert [name.text for name in markers[1::2]] == [
        each["label"] or "unknown" for each in line["objects"]
    ]
