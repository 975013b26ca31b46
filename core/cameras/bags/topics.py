"""Which of a recording's topics are one camera's colour and depth."""

import re
from itertools import product
from typing import Any, NamedTuple

from core.cameras import ros_images
from core.cameras.bags.bag import Bag, Topic
from core.cameras.camera import CameraError

MAX_IMAGE_TOPICS = 200

_TRANSPORT = re.compile(r"/compressed(Depth)?$")
_NEITHER = re.compile(r"infra|(?<![a-z])ir(?![a-z])|confidence|disparity")
_ALIGNED = re.compile(r"(to|2)_?(color|rgb)|registered|aligned(?!_depth_to)")
_TOPICS_NAMED = 8


class Stream(NamedTuple):
    topic: Topic
    first: Any  # message
    start_ns: int
    info: Any  # its CameraInfo, if that was recorded

    @property
    def name(self) -> str:
        return self.topic.name

    @property
    def frame(self) -> str:
        return self.first.header.frame_id.strip("/")

    @property
    def space(self) -> str:
        return _TRANSPORT.sub("", self.name).rpartition("/")[0]

    @property
    def camera(self) -> str:
        return self.space.rpartition("/")[0] or self.space


def choose_streams(bag: Bag, prefix: str = "") -> tuple[Stream, Stream, str]:
    """Colour and depth, of those topics that start so, and a remark if there are other cameras."""
    topics = [t for t in bag.topics.values() if t.kind in ("Image", "CompressedImage")]
    streams = [
        _stream(bag, topic)
        for topic in topics[:MAX_IMAGE_TOPICS]
        if topic.name.startswith(prefix) and not _NEITHER.search(topic.name[len(prefix) :].lower())
    ]
    named_depth = [each for each in streams if "depth" in each.space.rpartition("/")[2].lower()]
    depths = [each for each in streams if ros_images.holds_depth(each.first)] or named_depth
    taken = {each.name for each in (*depths, *named_depth)}
    colors = [each for each in streams if each.name not in taken]
    if not (colors and depths):
        lacking = " or ".join(k for k, some in (("colour", colors), ("depth", depths)) if not some)
        names = ", ".join(
            topic.name for topic in (topics or [*bag.topics.values()])[:_TOPICS_NAMED]
        )
        raise CameraError(
            f"{bag.path} has no {lacking} images{f' under {prefix}' * bool(prefix)}. Its topics "
            f"include: {names or 'none'}. Record colour, aligned depth and their camera_info."
        )
    color, depth = max(product(colors, depths), key=lambda pair: _merit(*pair))
    others = sorted({each.camera for each in colors} - {color.camera})
    remark = (
        f"Playing {color.name} with {depth.name}. For another camera, add the start of its topics "
        f"to the path, as in {bag.path.name}:{others[0]}"
        if others
        else ""
    )
    return color, depth, remark


def is_aligned(depth: Stream) -> bool:
    """By the name that the driver gave it."""
    return bool(_ALIGNED.search(depth.name.lower()))


def _stream(bag: Bag, topic: Topic) -> Stream:
    logged = bag.first(topic.name)
    stream = Stream(topic, bag.decode(logged), logged.time_ns, None)
    info = bag.topics.get(f"{stream.space}/camera_info")
    if info and info.kind == "CameraInfo":
        return stream._replace(info=bag.decode(bag.first(info.name)))
    return stream


def _merit(color: Stream, depth: Stream) -> tuple[int, ...]:
    """Of one camera, aligned, named as colour, and with the least loss."""
    return (
        color.camera == depth.camera,
        is_aligned(depth),
        bool(re.search("color|rgb", color.name.lower())),
        color.frame == depth.frame,
        color.info is not None,
        "mono" not in color.name,
        (color.topic.kind == "Image") + (depth.topic.kind == "Image"),
    )
