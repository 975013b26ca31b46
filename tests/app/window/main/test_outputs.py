"""Watching what the robot gets."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox

from core.cameras.camera import CameraState
from core.cameras.capture.connection import FeedStatus
from core.frame import Box
from tests.app.window.user import wait_until
from tests.core.ros2.peers import Listener


@pytest.fixture
def user(open_window, recording, small_project):
    user = open_window(recording.folder, small_project.folder)
    user.pause_at(0)
    user.settle()
    wait_until(lambda: len(user.names()) == 6)
    return user


def test_the_robot_gets_what_is_found_even_while_selected_and_nothing_that_is_drawn(
    user, recording, tmp_path
):
    def lines():
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]]

    listener = Listener("rt/fusionsight/detections_3d", "vision_msgs/msg/Detection3DArray")
    user.choose("Publish to ROS 2")
    user.dialog(QInputDialog).accept()
    user.choose("Include masks")
    user.choose("Write JSON lines")
    user.pick_folder(path := tmp_path / "objects.jsonl")
    wait_until(lambda: path.exists() and listener.reader.get_matched_publications())
    assert user.window.status.outputs.text() == "Publishing to ROS 2 · Writing to objects.jsonl"

    user.drag((20, 20), (90, 90))
    wait_until(lambda: [mark for mark in user.marks() if mark.note.endswith("drawn, not sent")])
    user.click(recording.boxes["mug"])
    wait_until(lambda: len(user.drawn_boxes()) == 2)
    user.step()
    line = wait_until(lambda: [each for each in lines() if each["frame"] == 1])[0]
    sent = {mark.id: mark.text or None for mark in user.marks() if "drawn" not in mark.note}
    assert {each["id"]: each["label"] for each in line["objects"]} == sent
    assert len(sent) == len(recording.boxes)
    assert all(each["mask"] for each in line["objects"])
    wait_until(lambda: any(each.header.stamp.nanosec == 10**8 for each in listener.messages()))
    assert [int(each.id) for each in listener.messages()[-1].detections] == list(sent)

    user.bench.camera.feed._publish(FeedStatus(CameraState.STALLED))
    wait_until(lambda: lines()[-1]["status"] == "stalled")
    user.choose("Write JSON lines")
    user.choose("Publish to ROS 2")
    assert user.window.status.outputs.text() == ""

    user.bench.outputs.publish("mqtt")
    problem = user.dialog(QMessageBox)
    assert "ros2:NAMESPACE" in problem.text()
    problem.close()
    assert not user.action("Publish to ROS 2").isChecked()


def test_3d_boxes_hold_their_objects_and_unknown_ones_can_be_hidden(user, recording):
    user.view.setFocus()
    user.press(Qt.Key.Key_D)
    for mark in user.marks():
        ends = [point for line in mark.wireframe.near for point in (line.p1(), line.p2())]
        xs, ys = [end.x() for end in ends], [end.y() for end in ends]
        around = Box(*map(round, (min(xs), min(ys), max(xs), max(ys))))
        assert around.intersection(mark.box).area > 0.9 * mark.box.area
        assert around.iou(mark.box) > 0.45
        assert len(mark.wireframe.far) in (3, 5)  # with three faces in view, or two

    user.press(Qt.Key.Key_U)
    assert user.name_on(recording.boxes["duck"]) is None
    assert len(user.marks()) == 6
    user.press(Qt.Key.Key_U)
    assert len(user.marks()) == 7
