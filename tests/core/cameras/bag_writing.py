"""Recordings with the topics of realsense-ros."""

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START_NS = 1_700_000_000 * 10**9
PERIOD_NS = 33_333_333
COLOR, ALIGNED = "/camera/color", "/camera/aligned_depth_to_color"


class Recorder:
    """The path's suffix chooses ROS 1; `storage` is ROS 2's."""

    def __init__(self, path, storage="SQLITE3"):
        self.is_ros1 = path.suffix == ".bag"
        self.types = get_typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_HUMBLE)
        if self.is_ros1:
            definition = "geometry_msgs/TransformStamped[] transforms"
            self.types.register(get_types_from_msg(definition, "tf2_msgs/msg/TFMessage"))
            self.writer = rosbag1.Writer(path)
        else:
            plugin = rosbag2.StoragePlugin[storage]
            self.writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        self.connections = {}

    def __enter__(self):
        self.writer.open()
        return self

    def __exit__(self, *_):
        self.writer.close()

    def make(self, kind, *fields):
        return self.types.types[kind.replace("/", "/msg/")](*fields)

    def header(self, number, frame):
        stamp = self.make("builtin_interfaces/Time", *divmod(START_NS + number * PERIOD_NS, 10**9))
        return self.make("std_msgs/Header", *[number] * self.is_ros1, stamp, frame)

    def write(self, topic, message, number=0, late_ns=0):
        kind = message.__msgtype__
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, kind, typestore=self.types)
        encode = self.types.serialize_ros1 if self.is_ros1 else self.types.serialize_cdr
        time_ns = START_NS + number * PERIOD_NS + late_ns
        self.writer.write(self.connections[topic], time_ns, encode(message, kind))

    def image(self, space, pixels, number=0, frame="color", compressed=False, late_ns=0):
        header, is_color = self.header(number, frame), pixels.ndim == 3
        topic, encoding = f"{space}/image_raw", "rgb8" if is_color else "16UC1"
        if compressed:
            topic += "/compressed" if is_color else "/compressedDepth"
            form = "rgb8; png compressed bgr8" if is_color else "16UC1; compressedDepth png"
            png = cv2.imencode(".png", pixels[..., ::-1] if is_color else pixels)[1].ravel()
            content = png if is_color else np.concatenate([np.zeros(12, np.uint8), png])
            message = self.make("sensor_msgs/CompressedImage", header, form, content)
        else:
            layout = *pixels.shape[:2], encoding, 0, pixels[0].nbytes
            message = self.make("sensor_msgs/Image", header, *layout, pixels.ravel().view(np.uint8))
        self.write(topic, message, number, late_ns)

    def info(self, space, lens, shape, frame="color"):
        matrix = np.array([lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1], float)
        roi = self.make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        terms = np.zeros(5), matrix, np.eye(3).ravel(), np.zeros(12)
        fields = self.header(0, frame), *shape[:2], "plumb_bob", *terms, 0, 0, roi
        self.write(f"{space}/camera_info", self.make("sensor_msgs/CameraInfo", *fields))

    def links(self, *links):
        """Each is a parent, a child, a translation and a quaternion."""
        transforms = []
        for parent, child, shift, turn in links:
            parts = self.make("geometry_msgs/Vector3", *shift)
            parts = parts, self.make("geometry_msgs/Quaternion", *turn)
            fields = self.header(0, parent), child, self.make("geometry_msgs/Transform", *parts)
            transforms.append(self.make("geometry_msgs/TransformStamped", *fields))
        self.write("/tf_static", self.make("tf2_msgs/TFMessage", transforms))
