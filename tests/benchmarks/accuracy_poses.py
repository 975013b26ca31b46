"""Centre, size and heading on the demo camera, however it is mounted."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from core.cameras.demo import Simulation
from core.finding.room import find_room
from core.locating.locator import Locator
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from core.regions.sighting import Sighting
from tests.benchmarks.accuracy_following import labelled_pictures
from tests.benchmarks.accuracy_mounting import turned
from tests.benchmarks.accuracy_scene import share
from tests.benchmarks.table import Row
from tests.core.solids import Viewpoint

MOUNTINGS = ("tilted", "overhead", "sideways")
SEEDS = range(100, 120)  # the settings were chosen on 0 to 19
STILL_FRAMES = 10
QUARTER_TURN = np.array([[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


@dataclass(frozen=True)
class Mounted(Simulation):
    viewpoint: Viewpoint | None = None

    def camera_to_table(self, time_s):
        return self.viewpoint.to_world


def mounted(mounting, seed):
    """The camera stands still at any bearing that the demo's passes through."""
    turn = np.random.default_rng(seed).uniform(-16, 16)
    if mounting == "overhead":
        return Mounted(seed, viewpoint=Viewpoint(90, turn / 4, 0.95, at=(0, -0.06, 0)))
    return Mounted(seed, viewpoint=Viewpoint(28, turn, 0.8, at=(0, 0, 0.085)))


def shot(simulation, mounting, time_s):
    """The frame with its pose, and for each kind its box, centre, size and heading on the table."""
    frame, things = simulation.render(time_s)
    pose, boxes = simulation.camera_to_table(time_s), [thing.box for thing in things]
    truths = [
        (pose[:3] @ (*each.centre_m, 1), each.size_m, simulation._places[each.place][:3, 0])
        for each in things
    ]
    if mounting == "sideways":
        (frame, boxes), pose = turned(frame, boxes, 1), pose @ QUARTER_TURN
    by_kind = {t.kind: (box, *truth) for t, box, truth in zip(things, boxes, truths, strict=True)}
    return replace(frame, time_s=time_s, to_world=pose), by_kind


def errors(mounting, seed, frames=STILL_FRAMES, kinds=("box", "can")):
    """Of each object in each frame: its kind, cm off in centre and size, and its two headings."""
    simulation, scene = mounted(mounting, seed), Pipeline(SceneSettings()).scene
    for index in range(frames):
        frame, truths = shot(simulation, mounting, index / 30)
        tracks = [track for track in scene.update(frame).tracks if track.position_m]
        for kind in kinds:
            box, centre, size, heading = truths[kind]
            track = max(tracks, key=lambda each: each.region.box.iou(box))
            off = (
                np.linalg.norm(track.position_m - centre),
                np.abs(track.size_m - np.array(size)).max(),
            )
            along = Rotation.from_quat(track.orientation).as_matrix()[:, 0]
            yield kind, 100 * off[0], 100 * off[1], along, heading


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(np.sum(a * b, axis=-1), -1, 1)))


def agreement(folder):
    """No true sizes are known, so each object is compared with itself in other pictures."""
    sizes = defaultdict(list)
    for frame, samples in labelled_pictures(folder):
        room = find_room(frame)
        for sample in samples:
            seen = Sighting.of(room.cloud, sample.region(frame))
            if location := Locator().locate(0, seen, room, None):
                sizes[sample.label].append(sorted(location.size_m))
    often = (np.array(each) for each in sizes.values() if len(each) > 2)
    off = np.concatenate([np.abs(each - np.median(each, 0)).max(1) for each in often])
    what = "Real objects from their true masks: all sides within 2 cm of their median"
    return share(what, (off < 0.02).sum(), len(off))


def measure(data, scratch):
    yield agreement(data / "hots/test")
    for mounting in MOUNTINGS:
        runs = [list(errors(mounting, seed)) for seed in SEEDS]
        rows = [row for run in runs for row in run]
        for what, column in (("centre", 1), ("size", 2)):
            off = np.array([row[column] for row in rows])
            detail = f"median {np.median(off):.1f} cm; {(off <= 1).sum()} of {len(off)} within 1 cm"
            yield Row(f"Boxes and cans, {mounting}: worst {what}", off.max(), "cm", None, 1, detail)
        found, true = (
            np.array([[row[column] for row in run if row[0] == "box"] for run in runs])
            for column in (3, 4)
        )
        off = 90 - np.abs(degrees_between(found, true) - 90)
        detail = f"median {np.median(off):.1f}°"
        yield Row(f"Boxes, {mounting}: worst heading", off.max(), "°", None, 5, detail)
        flips = (degrees_between(found[:, 1:], found[:, :-1]) > 45).sum()
        yield Row(f"Boxes, {mounting}: flips", flips, at_most=0, detail=f"in {off.size} frames")
