"""Finding with a camera that is not upright, and in depth that was resized."""

from dataclasses import replace

import cv2

from core.frame import Box, Frame, Intrinsics
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from tests.benchmarks.accuracy_following import labelled_pictures
from tests.benchmarks.accuracy_scene import hits, share


def turned(frame, boxes, quarters):
    """As from a camera that was turned about its axis."""
    for _ in range(quarters):
        height, lens = frame.bounds.height, frame.intrinsics
        pictures = (
            cv2.rotate(each, cv2.ROTATE_90_CLOCKWISE) for each in (frame.rgb, frame.depth_mm)
        )
        frame = Frame(*pictures, Intrinsics(lens.fy, lens.fx, height - 1 - lens.cy, lens.cx))
        boxes = [Box(height - box.bottom, box.left, height - box.top, box.right) for box in boxes]
    return frame, boxes


def interpolated(frame, boxes):
    """As from half-size depth that was enlarged to fit the colour."""
    return replace(frame, depth_mm=cv2.resize(frame.depth_mm[::2, ::2], frame.bounds[2:])), boxes


def found(frame, boxes):
    tracks = Pipeline(SceneSettings()).step(frame).view.tracks
    return hits([track.region.box for track in tracks], boxes)


def measure(data, scratch):
    changes = {
        "turned by 90°": lambda *view: turned(*view, 1),
        "turned by 180°": lambda *view: turned(*view, 2),
        "with interpolated depth": interpolated,
    }
    for name in ("hots/test", "stills/test"):
        views = [
            (frame, [s.box for s in samples]) for frame, samples in labelled_pictures(data / name)
        ]
        usual = sum(found(*view) for view in views)
        for what, change in changes.items():
            count = sum(found(*change(*view)) for view in views)
            yield share(f"Found in {name} {what}, of the usual", count, usual, at_least=90)
