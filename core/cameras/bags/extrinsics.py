"""Where a recording says that its depth lens is, as seen from its colour lens."""

from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np

from core.cameras.bags.bag import Bag
from core.cameras.bags.topics import Stream
from core.frame import Doubles

_TF_MESSAGES = 200  # in which every fixed link has been told
_MAX_LINKS = 50
_EXTRINSICS_BYTES = 12 * 8


def depth_to_color(bag: Bag, color: Stream, depth: Stream) -> Doubles | None:
    """A 4x4 matrix in metres, from realsense-ros's own topic or else from tf."""
    topic = f"{depth.camera}/extrinsics/depth_to_color"
    if topic in bag.topics and len(content := bag.first(topic).content) >= _EXTRINSICS_BYTES:
        # In both versions of ROS it ends with a rotation, by columns, and a translation.
        matrix = np.eye(4)
        matrix[:3] = np.frombuffer(content[-_EXTRINSICS_BYTES:], "<f8").reshape(4, 3).T
        return matrix
    links = _links(bag)
    (color_root, of_color), (depth_root, of_depth) = (
        _from_root(links, stream.frame) for stream in (color, depth)
    )
    is_linked = color_root == depth_root and color.frame != depth.frame
    return np.linalg.pinv(of_color) @ of_depth if is_linked else None


def _links(bag: Bag) -> dict[str, Any]:
    """The first transform to each frame from its parent."""
    links: dict[str, Any] = {}
    for topic in bag.topics.values():
        if topic.kind.lower() == "tfmessage":
            with closing(bag.log([topic.name])) as log:
                for logged in islice(log, _TF_MESSAGES):
                    for link in bag.decode(logged).transforms:
                        links.setdefault(link.child_frame_id.strip("/"), link)
    return links


def _from_root(links: dict[str, Any], frame: str) -> tuple[str, Doubles]:
    from scipy.spatial.transform import Rotation

    matrix = np.eye(4)
    for _ in range(_MAX_LINKS):
        if frame not in links:
            break
        turn, shift = links[frame].transform.rotation, links[frame].transform.translation
        quaternion, step = [turn.x, turn.y, turn.z, turn.w], np.eye(4)
        step[:3, 3] = shift.x, shift.y, shift.z
        if not (
            np.isfinite([*quaternion, *step[:3, 3]]).all() and np.linalg.norm(quaternion) > 0.5
        ):
            break
        step[:3, :3] = Rotation.from_quat(quaternion).as_matrix()
        frame, matrix = links[frame].header.frame_id.strip("/"), step @ matrix
    return frame, matrix
