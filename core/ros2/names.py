"""Topics as users write them, and topics and types as ROS 2 names them in DDS."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from core.system.errors import UserError
from core.system.wording import shortened

LONGEST_NAME = 247  # DDS allows 255, and ROS 2 keeps 8 for its prefixes

_PREFIX = "rt"
_NAME = re.compile(r"(/[A-Za-z_][A-Za-z0-9_]*)+")


@dataclass(frozen=True)
class Address:
    """What follows "ros2:": a namespace, and then any settings, as in /wrist,depth=depth/image."""

    namespace: str
    settings: dict[str, str]

    @classmethod
    def parse(cls, text: str, namespace: str, settings: Mapping[str, str]) -> Self:
        """`namespace` and `settings` are the defaults."""
        given = dict(settings)
        for place, part in enumerate(map(str.strip, text.split(","))):
            key, is_setting, value = (each.strip() for each in part.partition("="))
            if is_setting and key.lower() in settings and value:
                given[key.lower()] = value
            elif is_setting or (part and place):
                choices = ", ".join(f"{each}=…" for each in settings)
                raise UserError(f"“{shortened(part)}” is no ROS 2 setting. There is {choices}.")
            elif part:
                namespace = part.strip("/") and f"/{part.strip('/')}"
        return cls(namespace, given)

    def topic(self, name: str) -> str:
        """A name that does not begin with a slash lies in the namespace."""
        full = name if name.startswith("/") else f"{self.namespace}/{name}"
        if len(full) > LONGEST_NAME or not _NAME.fullmatch(full):
            raise UserError(
                f"“{shortened(full, 80)}” is no ROS 2 topic name. Each part between slashes is "
                "made of letters, digits and underscores, and does not begin with a digit."
            )
        return full


def dds_topic(topic: str) -> str:
    return _PREFIX + topic


def ros_topic(name: str) -> str | None:
    """None for what is no topic in ROS 2, such as half of a service."""
    return name.removeprefix(_PREFIX) if name.startswith(f"{_PREFIX}/") else None


def dds_type(kind: str) -> str:
    """sensor_msgs/msg/Image is sensor_msgs::msg::dds_::Image_."""
    *package, name = kind.split("/")
    return "::".join([*package, "dds_", f"{name}_"])


def ros_type(name: str) -> str:
    return name.replace("::dds_::", "::").removesuffix("_").replace("::", "/")
