"""Sending results to ROS 2."""

from core.pipeline.result import Result
from core.pipeline.ros2_messages import Messages
from core.ros2.names import Address
from core.system.errors import UserError

NAMESPACE = "/fusionsight"
FRAME_ID = "camera_color_optical_frame"

_MARKERS = "markers"
_TOPICS = {
    "detections_2d": ("vision_msgs/msg/Detection2DArray", Messages.detections_2d),
    "detections_3d": ("vision_msgs/msg/Detection3DArray", Messages.detections_3d),
    _MARKERS: ("visualization_msgs/msg/MarkerArray", Messages.markers),
}


class Ros2Publisher:
    def __init__(self, target: str) -> None:
        """`target` is ros2, or such as ros2:/left_arm,frame=wrist_optical_frame."""
        kind, _, rest = target.partition(":")
        if kind.lower() != "ros2":
            raise UserError(f"Results can be published to ros2 or ros2:NAMESPACE, not {target!r}.")
        address = Address.parse(rest, NAMESPACE, {"frame": FRAME_ID})
        self._frame_id = address.settings["frame"]
        self._names = {topic: address.topic(topic) for topic in _TOPICS}

        from core.ros2.node import Node  # of an extra

        self._node = Node()
        for topic, name in self._names.items():
            self._node.advertise(name, _TOPICS[topic][0])

    def send(self, result: Result) -> None:
        """A stall only clears the markers: no detections would mean that the table is empty."""
        topics = [_MARKERS] if result.is_stall else _TOPICS
        if heard := [topic for topic in topics if self._node.is_heard(self._names[topic])]:
            messages = Messages(result, self._frame_id)
            for topic in heard:
                self._node.publish(self._names[topic], _TOPICS[topic][1](messages))

    def close(self) -> None:
        self._node.close()
