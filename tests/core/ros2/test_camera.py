"""The ROS 2 camera, through real DDS on loopback."""

from contextlib import closing

import numpy as np
import pytest
from cyclonedds.qos import Policy

from core.cameras.camera import CameraError, CameraSettings
from core.cameras.capture.sources import make_camera
from core.cameras.capture.stream import frames
from core.cameras.drivers.ros2 import Ros2Camera
from core.frame import Frame, Intrinsics
from tests.core.cameras.reading import PATIENCE_S
from tests.core.ros2.peers import FRAME_ID, Driver, number_of

LENS = Intrinsics(60, 61, 31.5, 23.5)


def numbered(number, shape=(48, 64)):
    depth = np.full(shape, 1000 + number, np.uint16)
    depth[0, 0] = 0
    return Frame(np.full((*shape, 3), (number % 256, 2, 3), np.uint8), depth, LENS)


def assert_is_as_sent(frame, shape=(48, 64)):
    sent = numbered(number_of(frame.header.stamp_ns), shape)
    assert (frame.intrinsics, frame.header.frame_id) == (LENS, FRAME_ID)
    assert np.array_equal(frame.rgb, sent.rgb)
    assert np.array_equal(frame.depth_mm, sent.depth_mm)


def read(address, timeout_s=PATIENCE_S):
    with closing(Ros2Camera(address, CameraSettings())) as camera:
        camera.open()
        return camera.read(timeout_s)


def test_frames_cross_between_processes_and_go_on_after_the_driver_restarts():
    def full_size(number):
        return numbered(number, (480, 640))

    with closing(frames(make_camera("ros2"), print)) as stream:
        with Driver().streaming(full_size):
            assert_is_as_sent(next(stream), (480, 640))
        assert None in stream  # which is a stall
        with Driver().streaming(full_size):
            assert_is_as_sent(next(filter(None, stream)), (480, 640))


@pytest.mark.parametrize(
    "policy", [Policy.Reliability.BestEffort, Policy.Durability.TransientLocal]
)
def test_another_driver_with_metres_its_own_names_and_stamps_that_differ_a_little(policy):
    driver = Driver("/zed", ("rgb/image", "depth/registered", "rgb/info"), [policy])
    with driver.streaming(numbered, in_metres=True, late_ns=4_000_000):
        assert_is_as_sent(read("zed,color=rgb/image,depth=/zed/depth/registered,info=rgb/info"))


def test_a_slow_reader_gets_the_newest_frame():
    with closing(Ros2Camera("", CameraSettings())) as camera:
        camera.open()
        driver = Driver()
        with pytest.raises(CameraError, match="No message comes on /camera/camera/color/image_raw"):
            camera.read(0.2)
        for number in range(20):
            driver.send(numbered(number), number)
        assert number_of(camera.read(PATIENCE_S).header.stamp_ns) == 19
        driver.node.close()


def test_what_is_wrong_with_the_topics_is_told():
    with pytest.raises(CameraError, match=r"Nothing publishes .* Start the camera's driver"):
        read("", 0.1)
    driver = Driver("/wrist", ("color/image_raw", "depth/image_raw", "color/camera_info"))
    with driver.streaming(numbered, frame_id="wrist_depth_optical_frame"):
        with pytest.raises(CameraError, match=r"Nothing publishes \S*aligned.*/wrist/depth/image"):
            read("wrist", 0.1)
        with pytest.raises(CameraError, match=r"carries sensor_msgs/msg/Image, not .*CameraInfo"):
            read("wrist,info=depth/image_raw")
        with pytest.raises(CameraError, match="not aligned"):
            read("wrist,depth=depth/image_raw")
        assert_is_as_sent(read("wrist,depth=depth/image_raw,aligned=yes"))
    late = Driver().streaming(numbered, late_ns=60 * 10**9)
    with late, pytest.raises(CameraError, match=r"cannot be paired: .* (59|60)\.\d+ s apart"):
        read("", 1)
