"""Finding and locating objects, with the default settings."""

from collections import Counter

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.optimize import linear_sum_assignment

from core.cameras.demo import Simulation
from core.cameras.folders.layouts import list_frames
from core.frame import Box, Intrinsics
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from core.samples import FrameFiles
from tests.benchmarks.table import Row

TABLE = "washington-scenes/table/table_1"
KITCHEN = "washington-scenes/kitchen_small/kitchen_small_1"
MOSD_CAMERA = Intrinsics(525, 525, 319.5, 239.5)
# A pixel on each object in the first frame of scene_01, model-labelled.
V2_OBJECTS = {
    "white bowl": (187, 158),
    "mug": (303, 136),
    "cap": (355, 145),
    "can": (391, 168),
    "yellow bowl": (393, 215),
}


def measure(data, scratch):
    yield from finding_in_clutter(data)
    table = labelled_frames(data / TABLE)
    yield finding_labelled("table_1", table)
    yield finding_labelled("kitchen_small_1", labelled_frames(data / KITCHEN))
    yield from steady_ids(data)
    yield position_error()


def share(what, count, total, **target):
    return Row(what, 100 * count / total, "%", detail=f"{count} of {total}", **target)


def found_boxes(scene, frame):
    return [track.region.box for track in scene.update(frame).tracks]


def hits(found, true):
    """One to one, at an IoU of 0.5."""
    close = np.array([[a.iou(b) >= 0.5 for a in found] for b in true]).reshape(
        len(true), len(found)
    )
    return int(close[linear_sum_assignment(close, maximize=True)].sum())


def finding_in_clutter(data):
    right = found = true = 0
    for path in sorted((data / "mosd").glob("*_objects.png")):
        color, depth = (path.with_name(path.name.replace("objects", k)) for k in ("color", "depth"))
        boxes = found_boxes(
            Pipeline(SceneSettings()).scene, FrameFiles(color, depth, MOSD_CAMERA).load()
        )
        numbers = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        sides = [cv2.boundingRect((numbers == k).view(np.uint8)) for k in np.unique(numbers)[1:]]
        right += hits(boxes, [Box(x, y, x + width, y + height) for x, y, width, height in sides])
        found, true = found + len(boxes), true + len(sides)
    yield share("Finding, mosd: recall", right, true, at_least=90)
    yield share("Finding, mosd: precision", right, found, at_least=90)


def labelled_frames(folder):
    """Each frame in order, with the boxes of the instances in it."""
    cells = loadmat(f"{folder}.mat", squeeze_me=True, struct_as_record=False)["bboxes"]
    frames = []
    for files in list_frames(folder).frames:
        labels = np.atleast_1d(cells[int(files.depth.stem.split("_")[-2]) - 1])
        boxes = {
            (b.category, b.instance): Box(
                int(b.left) - 1, int(b.top) - 1, int(b.right), int(b.bottom)
            )
            for b in labels
        }
        frames.append((files.load(), boxes))
    return frames


def finding_labelled(name, frames):
    scene = Pipeline(SceneSettings()).scene
    right = sum(hits(found_boxes(scene, frame), list(boxes.values())) for frame, boxes in frames)
    total = sum(len(boxes) for _, boxes in frames)
    return share(f"Finding, {name}: recall", right, total, at_least=85)


def steady_ids(data):
    scene = Pipeline(SceneSettings()).scene
    folder = data / "washington-scenes-v2/scene_01"
    views = [scene.update(files.load()) for files in list_frames(folder).frames]
    frames_of = Counter(track.id for view in views for track in view.tracks)
    steadiness = [
        max(
            (frames_of[t.id] for t in views[0].tracks if t.region.box.iou(Box(x, y, x + 1, y + 1))),
            default=0,
        )
        for x, y in V2_OBJECTS.values()
    ]
    what = "Scenes v2: frames with its first id, for the worst of five objects"
    yield share(what, min(steadiness), len(views), at_least=90)


def position_error():
    errors = []
    for seed in range(40, 60):
        frame, truth = Simulation(seed).render(float(seed))
        tracks = Pipeline(SceneSettings()).scene.update(frame).tracks
        for thing in truth:
            if 0.85 < np.linalg.norm(thing.centre_m) < 1.15:
                track = max(tracks, key=lambda track: track.region.box.iou(thing.box))
                errors.append(100 * np.linalg.norm(np.subtract(track.position_m, thing.centre_m)))
    detail = f"median {np.median(errors):.1f} cm, over {len(errors)} objects at 0.85 to 1.15 m"
    return Row(
        "Position on the demo camera: worst error", max(errors), "cm", at_most=2, detail=detail
    )
