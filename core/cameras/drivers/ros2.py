"""Any camera whose ROS 2 driver publishes colour, depth that is aligned to it, and camera_info."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from core.cameras.camera import CameraError, CameraSettings
from core.cameras.ros_images import StampPairer, frame_of, stamp_s
from core.frame import Frame
from core.images import DamagedImage
from core.ros2.names import Address

if TYPE_CHECKING:
    from core.ros2.node import Node, Offer

# The names that realsense-ros uses.
NAMESPACE = "/camera/camera"
TOPICS = {
    "color": "color/image_raw",
    "depth": "aligned_depth_to_color/image_raw",
    "info": "color/camera_info",
}
POLL_S = 0.05
TOPICS_NAMED = 12

_PICTURES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_KINDS = {"color": _PICTURES, "depth": _PICTURES, "info": ("sensor_msgs/msg/CameraInfo",)}


class Ros2Camera:
    """Its mode is for its own driver to set, so the settings are ignored."""

    def __init__(self, address: str, settings: CameraSettings) -> None:
        parsed = Address.parse(address, NAMESPACE, TOPICS | {"aligned": "no"})
        self._topics = {role: parsed.topic(parsed.settings[role]) for role in TOPICS}
        is_vouched_for = parsed.settings["aligned"].lower() in ("yes", "true", "1")
        self._is_aligned = is_vouched_for or parsed.settings["depth"] == TOPICS["depth"]
        self._unsubscribed = set(TOPICS)
        self._pairer = StampPairer()
        self._newest: dict[str, Any] = {}  # by role
        self._node: Node | None = None

    def open(self) -> None:
        from core.ros2.node import Node  # of an extra, whose absence is for `open` to report

        self._node = Node()

    def read(self, timeout_s: float) -> Frame:
        """Silence for this long is a failure, so that its cause can be told."""
        assert self._node
        deadline, damage = time.monotonic() + timeout_s, ""
        heard = {"info"} & self._newest.keys()
        while time.monotonic() < deadline:
            self._subscribe(self._node)
            arrived = self._node.receive(POLL_S)
            by_role = {
                role: arrived[name] for role, name in self._topics.items() if arrived.get(name)
            }
            heard |= by_role.keys()
            self._newest |= {role: messages[-1] for role, messages in by_role.items()}
            if (pair := self._newest_pair(by_role)) and "info" in self._newest:
                try:
                    return self._frame(*pair)
                except DamagedImage as error:
                    damage = str(error)
        raise CameraError(damage or self._why_silent(self._node, heard))

    def close(self) -> None:
        node, self._node = self._node, None
        if node:
            node.close()

    def _subscribe(self, node: "Node") -> None:
        """Once a topic's publisher is known, so as to take its type and its quality of service."""
        offers = node.offers() if self._unsubscribed else {}
        for role in self._unsubscribed.copy():
            if offer := offers.get(name := self._topics[role]):
                if offer.kind not in _KINDS[role]:
                    raise CameraError(f"{name} carries {offer.kind}, not {_KINDS[role][0]}.")
                # A calibration may have been sent only once, but a picture from earlier is stale.
                node.subscribe(name, offer if role == "info" else replace(offer, is_latched=False))
                self._unsubscribed.remove(role)

    def _newest_pair(self, by_role: dict[str, list[Any]]) -> tuple[Any, Any] | None:
        adders = {"color": self._pairer.add_color, "depth": self._pairer.add_depth}
        pictures = [(add, each) for role, add in adders.items() for each in by_role.get(role, ())]
        pairs = [add(each) for add, each in sorted(pictures, key=lambda pair: stamp_s(pair[1]))]
        return next(filter(None, reversed(pairs)), None)

    def _frame(self, color: Any, depth: Any) -> Frame:
        seen_from = color.header.frame_id, depth.header.frame_id
        if not self._is_aligned and seen_from[0] != seen_from[1]:
            raise CameraError(
                "The depth is not aligned to the colour: their frame ids are {1!r} and {0!r}. Turn "
                "on the driver's alignment, or if it is on, add ,aligned=yes.".format(*seen_from)
            )
        return frame_of(color, depth, self._newest["info"])

    def _why_silent(self, node: "Node", heard: set[str]) -> str:
        offers = node.offers()
        if missing := [name for name in self._topics.values() if name not in offers]:
            problem = (
                f"Nothing publishes {' or '.join(missing)} in ROS 2's domain {node.domain_id}."
            )
            return f"{problem} {_advice(offers)}"
        if silent := [name for role, name in self._topics.items() if role not in heard]:
            return (
                f"No message comes on {' or '.join(silent)}. If its driver is sending, allow "
                "larger buffers: sudo sysctl net.core.rmem_max=16777216"
            )
        apart_s = abs(stamp_s(self._newest["color"]) - stamp_s(self._newest["depth"]))
        return (
            f"Colour and depth cannot be paired: their latest stamps are {apart_s:.3f} s apart. "
            "Turn on the driver's synchronisation."
        )


make_driver = Ros2Camera


def _advice(offers: dict[str, "Offer"]) -> str:
    wanted = {kind for kinds in _KINDS.values() for kind in kinds}
    others = sorted((name for name, offer in offers.items() if offer.kind in wanted), key=len)
    if not others:
        return "Start the camera's driver, with the same ROS_DOMAIN_ID and ROS_LOCALHOST_ONLY."
    return (
        "Turn on its aligned depth, or choose topics as in ros2:NAMESPACE,color=…,depth=…,info=… "
        f"There is {', '.join(sorted(others[:TOPICS_NAMED]))}."
    )
