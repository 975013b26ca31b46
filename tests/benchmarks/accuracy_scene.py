"""Finding, following and locating objects, with the default settings."""

from collections import Counter
from itertools import groupby

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.optimize import linear_sum_assignment

from core.cameras.demo import STRANGER, TAUGHT_KINDS, Simulation
from core.cameras.folders.layouts import list_frames
from core.frame import Box, Intrinsics
from core.samples import FrameFiles
from core.scene.scene import Scene
from core.scene.settings import SceneSettings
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
    yield from following("table_1", runs_in(table), at_least=80)
    yield from following("the demo camera", demo_runs(), at_least=98)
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
        boxes = found_boxes(Scene(SceneSettings()), FrameFiles(color, depth, MOSD_CAMERA).load())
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
    scene = Scene(SceneSettings())
    right = sum(hits(found_boxes(scene, frame), list(boxes.values())) for frame, boxes in frames)
    total = sum(len(boxes) for _, boxes in frames)
    return share(f"Finding, {name}: recall", right, total, at_least=85)


def steady_ids(data):
    scene = Scene(SceneSettings())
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


def runs_in(frames):
    """Each unbroken stretch of frames in which an instance is labelled."""
    for instance in sorted({name for _, boxes in frames for name in boxes}):
        views = [(frame, boxes.get(instance)) for frame, boxes in frames]
        for labelled, run in groupby(views, lambda view: view[1] is not None):
            if labelled:
                yield list(run)


def demo_runs():
    """Each kind turned in the hand, and then on the table, at a third of the camera's rate."""
    times = np.arange(0, 4, 0.1)
    for seed, kind in enumerate((*TAUGHT_KINDS, STRANGER), start=20):
        views = map(Simulation(seed, held=kind).render, times)
        yield [(frame, next(t.box for t in truth if t.held)) for frame, truth in views]
    views = map(Simulation(30).render, times)
    yield from runs_in([(frame, {t.place: t.box for t in truth}) for frame, truth in views])


def following(name, runs, at_least):
    on = astray = total = 0
    for (first, start), *rest in runs:
        scene = Scene(SceneSettings())
        followed = scene.follow(first, start)
        for frame, true in rest:
            track = next(track for track in scene.update(frame).tracks if track.id == followed)
            box = track.region.box
            total += 1
            on += not track.lost and box.iou(true) >= 0.5
            astray += not track.lost and box.intersection(true).area < min(box.area, true.area) / 2
    yield share(f"Following, {name}: IoU of 0.5 or more", on, total, at_least=at_least)
    yield share(f"Following, {name}: on something else", astray, total, at_most=2)


def position_error():
    errors = []
    for seed in range(40, 60):
        frame, truth = Simulation(seed).render(float(seed))
        tracks = Scene(SceneSettings()).update(frame).tracks
        for thing in truth:
            if 0.85 < np.linalg.norm(thing.centre_m) < 1.15:
                track = max(tracks, key=lambda track: track.region.box.iou(thing.box))
                errors.append(100 * np.linalg.norm(np.subtract(track.position_m, thing.centre_m)))
    detail = f"median {np.median(errors):.1f} cm, over {len(errors)} objects at 0.85 to 1.15 m"
    return Row(
        "Position on the demo camera: worst error", max(errors), "cm", at_most=2, detail=detail
    )
