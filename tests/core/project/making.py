"""Small frames and projects, and ways to look at what a project holds."""

import numpy as np

from core.frame import Box, Frame, Intrinsics, Region
from core.project.recorder import Recorder

LENS = Intrinsics(60.0, 61.0, 31.5, 23.5)
AWKWARD_NAMES = ["../x", "<b>mug</b>", "=1+1", "CON", "茶碗", "'); DROP TABLE boxes; --", "no"]


def small_frame(number):
    """Its depth is noise that only this number gives, so that a read-back can be checked."""
    rng = np.random.default_rng(number)
    rgb = np.full((48, 64, 3), rng.integers(0, 256, 3), np.uint8)
    return Frame(rgb, rng.integers(0, 3000, (48, 64), np.uint16), LENS, 1000 + number / 30, number)


def small_region(place=0):
    box = Box(4 + 5 * place, 6, 20 + 5 * place, 30)
    return Region(box, np.tri(box.height, box.width, dtype=bool))


def record(project, labels, frames=3, first=0, name="session", undoable=True):
    """A session in which every frame has a box for each label. Returns its id."""
    recorder = Recorder(project, name, undoable=undoable)
    labelled = [(label, small_region(place)) for place, label in enumerate(labels)]
    for number in range(first, first + frames):
        recorder.add(small_frame(number), labelled, wait=True)
    assert recorder.stop().error is None
    return recorder.session_id


def record_simulation(project, simulation, frames, labelled, rate=10):
    """`labelled(number, objects)` gives each frame's boxes. Returns the true objects by frame."""
    recorder, truth = Recorder(project, "table"), []
    for number in range(frames):
        frame, objects = simulation.render(number / rate)
        recorder.add(frame, labelled(number, objects), wait=True)
        truth.append(objects)
    assert recorder.stop().error is None
    return truth


def counts(project):
    return {info.name: info.count for info in project.classes()}


def class_id(project, name):
    return next(info.id for info in project.classes() if info.name == name)


def snapshot(project):
    return (
        project.samples(),
        project.classes(),
        project.sessions(),
        project.trash(),
        project.advice(),
    )


def contents(samples):
    """What the samples show, wherever and however they are stored."""
    shown = []
    for sample in samples:
        frame = sample.files.load()
        region = sample.region(frame)
        mask = None if region.mask is None else region.mask.tobytes()
        pixels = frame.rgb.tobytes(), frame.depth_mm.tobytes()
        shown.append((sample.label, region.box, mask, frame.intrinsics, hash(pixels)))
    return shown


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
