"""Other ROS 2 nodes: a camera's driver, and a subscriber that decodes with Cyclone's own codec."""

import threading
from contextlib import contextmanager

import numpy as np
from cyclonedds.domain import DomainParticipant
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from core.ros2.messages import message
from core.ros2.node import Node, idl_type

FRAME_ID = "wrist_color_optical_frame"
SECOND, NANOSECOND = 1_798_761_600, 123_456_789  # more digits than a float holds
REALSENSE = "color/image_raw", "aligned_depth_to_color/image_raw", "color/camera_info"


def header(number, late_ns=0, frame_id=FRAME_ID):
    seconds, nanoseconds = divmod(NANOSECOND + number * 33_000_000 + late_ns, 10**9)
    stamp = message("builtin_interfaces/Time", SECOND + seconds, nanoseconds)
    return message("std_msgs/Header", stamp, frame_id)


def number_of(stamp_ns):
    number, rest = divmod(stamp_ns - SECOND * 10**9 - NANOSECOND, 33_000_000)
    assert rest == 0
    return number


def image(head, pixels, encoding):
    height, width = pixels.shape[:2]
    content = np.frombuffer(pixels.tobytes(), np.uint8)
    return message("sensor_msgs/Image", head, height, width, encoding, 0, pixels[0].nbytes, content)


class Driver:
    def __init__(self, namespace="/camera/camera", topics=REALSENSE, policies=()):
        self.node = Node()
        self.color, self.depth, self.info = (f"{namespace}/{each}" for each in topics)
        self.node.advertise(self.color, "sensor_msgs/msg/Image", *policies)
        self.node.advertise(self.depth, "sensor_msgs/msg/Image", *policies)
        self.node.advertise(self.info, "sensor_msgs/msg/CameraInfo", *policies)

    def send(self, frame, number, in_metres=False, **depth_header):
        lens, (height, width) = frame.intrinsics, frame.depth_mm.shape
        matrix = np.array([lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1], float)
        info = message("sensor_msgs/CameraInfo", header(number), height, width, k=matrix)
        metres = np.where(frame.depth_mm, frame.depth_mm / np.float32(1000), np.float32("nan"))
        depth = (metres, "32FC1") if in_metres else (frame.depth_mm, "16UC1")
        self.node.publish(self.depth, image(header(number, **depth_header), *depth))
        self.node.publish(self.color, image(header(number), frame.rgb, "rgb8"))
        self.node.publish(self.info, info)

    @contextmanager
    def streaming(self, frame_for, period_s=0.05, **options):
        """It leaves the network afterwards."""
        stop = threading.Event()

        def run():
            number = 0
            while not stop.wait(period_s):
                self.send(frame_for(number), number, **options)
                number += 1

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()
            self.node.close()


class Listener:
    """It asks for what a node of ROS 2 does by default."""

    def __init__(self, dds_topic, kind):
        self.node = Node()  # which opens the domain, on loopback
        participant = DomainParticipant(self.node.domain_id)
        qos = Qos(Policy.Reliability.Reliable(0), Policy.History.KeepLast(100))
        self.reader = DataReader(participant, Topic(participant, dds_topic, idl_type(kind)), qos)

    def messages(self):
        return [each for each in self.reader.read(100) if each.sample_info.valid_data]
