"""The message types of ROS 2 Humble and later, which `rosbags` encodes and decodes."""

from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

_DETECTION = "std_msgs/Header header; ObjectHypothesisWithPose[] results; {} bbox; string id"
# Version 4 of vision_msgs, which is no part of ROS 2 itself.
_VISION_MSGS = {
    "Point2D": "float64 x; float64 y",
    "Pose2D": "Point2D position; float64 theta",
    "BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "BoundingBox3D": "geometry_msgs/Pose center; geometry_msgs/Vector3 size",
    "ObjectHypothesis": "string class_id; float64 score",
    "ObjectHypothesisWithPose": (
        "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose"
    ),
    "Detection2D": _DETECTION.format("BoundingBox2D"),
    "Detection3D": _DETECTION.format("BoundingBox3D"),
    "Detection2DArray": "std_msgs/Header header; Detection2D[] detections",
    "Detection3DArray": "std_msgs/Header header; Detection3D[] detections",
}
_ZEROS = {"string": "", "bool": False}


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in _VISION_MSGS.items():
        store.register(get_types_from_msg(fields.replace("; ", "\n"), f"vision_msgs/msg/{name}"))
    return store


def message(kind: str, *leading: object, **named: object) -> Any:
    """Of a type such as "geometry_msgs/Point". The fields that are not given are zero."""
    make, blanks = _blank(kind)
    return make(**blanks | dict(zip(blanks, leading, strict=False)) | named)


@cache
def _blank(kind: str) -> tuple[Any, dict[str, Any]]:
    full = kind if "/msg/" in kind else kind.replace("/", "/msg/")
    _, fields = typestore().fielddefs[full]
    return typestore().types[full], {name: _zero(*field) for name, field in fields}


def _zero(node: Nodetype, detail: Any) -> object:
    if node is Nodetype.NAME:
        return message(detail)
    if node is Nodetype.BASE:
        return _ZEROS.get(detail[0], 0)
    (inner, element), length = detail
    return [] if inner is Nodetype.NAME else np.zeros(length, element[0])
