"""Results as ROS 2 messages. They are in the camera's own frame, from which tf can take them."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.frame import Doubles, Header, Vector
from core.locating.rotations import composed, quaternion_of, rotation_of
from core.pipeline.result import Naming, Result, Track
from core.ros2.messages import message

MARKER_LIFE_S = 5  # so that RViz does not show them for ever if we are killed
TEXT_HEIGHT_M = 0.025

_CUBE, _TEXT_VIEW_FACING, _DELETE_ALL = 1, 9, 3
_NAMED, _UNKNOWN, _WHITE = (0.2, 0.8, 0.4, 0.5), (0.6, 0.6, 0.6, 0.5), (1.0, 1.0, 1.0, 1.0)


class Messages:
    """`frame_id` is for frames that did not come from ROS."""

    def __init__(self, result: Result, frame_id: str) -> None:
        frame, tracks = result.frame, result.view.tracks
        header = frame.header or Header(round(frame.time_s * 1e6) * 1000, frame_id)
        stamp = message("builtin_interfaces/Time", *divmod(header.stamp_ns, 10**9))
        self._header = message("std_msgs/Header", stamp, header.frame_id or frame_id)
        to_world = result.view.to_world
        to_camera = np.eye(4) if to_world is None else np.linalg.inv(to_world).astype(np.float64)
        self._objects = [
            (track, result.namings.get(track.id), _box(track, to_camera)) for track in tracks
        ]

    def detections_2d(self) -> Any:
        detections = [
            self._detection("vision_msgs/Detection2D", track, naming, box, _rectangle(track))
            for track, naming, box in self._objects
        ]
        return message("vision_msgs/Detection2DArray", self._header, detections)

    def detections_3d(self) -> Any:
        detections = [
            self._detection("vision_msgs/Detection3D", track, naming, box, box)
            for track, naming, box in self._objects
            if box
        ]
        return message("vision_msgs/Detection3DArray", self._header, detections)

    def markers(self) -> Any:
        markers = [message("visualization_msgs/Marker", self._header, action=_DELETE_ALL)]
        for track, naming, box in self._objects:
            if box:
                label = naming and naming.label
                cube = self._marker("boxes", track.id, _CUBE, box, _NAMED if label else _UNKNOWN)
                text = self._marker("names", track.id, _TEXT_VIEW_FACING, _above(box), _WHITE)
                markers += cube, replace(text, text=label or "unknown")
        return message("visualization_msgs/MarkerArray", markers)

    def _detection(
        self, kind: str, track: Track, naming: Naming | None, box: Any, bbox: Any
    ) -> Any:
        """An unknown object has one hypothesis too, with no class, as nodes read the first."""
        named = (naming.label, naming.confidence) if naming and naming.label else ("", 0.0)
        pose = box.center if box else _pose((0, 0, 0), (0, 0, 0, 1))
        hypothesis = message(
            "vision_msgs/ObjectHypothesisWithPose",
            message("vision_msgs/ObjectHypothesis", *named),
            message("geometry_msgs/PoseWithCovariance", pose),
        )
        return message(kind, self._header, [hypothesis], bbox, str(track.id))

    def _marker(
        self, group: str, number: int, shape: int, box: Any, color: tuple[float, ...]
    ) -> Any:
        return message(
            "visualization_msgs/Marker",
            self._header,
            group,
            number,
            shape,
            pose=box.center,
            scale=box.size,
            color=message("std_msgs/ColorRGBA", *color),
            lifetime=message("builtin_interfaces/Duration", MARKER_LIFE_S),
        )


def _box(track: Track, to_camera: Doubles) -> Any:
    if track.position_m is None or track.orientation is None or track.size_m is None:
        return None
    position = (to_camera[:3] @ (*track.position_m, 1)).tolist()
    orientation = composed(quaternion_of(to_camera[:3, :3]), track.orientation)
    return _bounding(_pose(position, orientation), track.size_m)


def _above(box: Any) -> Any:
    """Where a name goes, and how large it is."""
    at, turn = box.center.position, box.center.orientation
    up = rotation_of((turn.x, turn.y, turn.z, turn.w))[:, 2]
    position = ((at.x, at.y, at.z) + up * (box.size.z / 2 + TEXT_HEIGHT_M)).tolist()
    return _bounding(_pose(position, (0, 0, 0, 1)), (0, 0, TEXT_HEIGHT_M))


def _bounding(pose: Any, size_m: Vector) -> Any:
    return message("vision_msgs/BoundingBox3D", pose, message("geometry_msgs/Vector3", *size_m))


def _pose(position: Vector, orientation: tuple[float, ...]) -> Any:
    point = message("geometry_msgs/Point", *position)
    return message("geometry_msgs/Pose", point, message("geometry_msgs/Quaternion", *orientation))


def _rectangle(track: Track) -> Any:
    box = track.region.box
    centre = message("vision_msgs/Pose2D", message("vision_msgs/Point2D", *box.centre))
    return message("vision_msgs/BoundingBox2D", centre, box.width, box.height)
