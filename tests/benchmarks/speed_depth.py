"""The depth encodings, the demo camera and the noise bank."""

import itertools
import time

import numpy as np

from core import images
from core.cameras.demo import Simulation, mixed_kinds
from core.cameras.folders.layouts import list_frames
from core.depth.encodings import ENCODINGS
from core.depth.normals import normals
from core.project.project import Project
from tests import commands
from tests.benchmarks.table import Row, median_ms, speedup
from tests.core.depth import reference
from training.noise import augmentation as noise

SCENES = "table/table_1", "kitchen_small/kitchen_small_1"
MIDDLE = np.s_[112:368, 192:448]


def measure(data, scratch):
    yield from encodings(data)
    yield from demo_camera()
    yield from noise_bank(data, scratch)


def encodings(data):
    listings = [list_frames(data / "washington-scenes" / scene) for scene in SCENES]
    files = [frame for listing in listings for frame in listing.frames[::30]]
    frames = [images.read_depth(frame.depth, frame.depth_scale) for frame in files]
    lens = files[0].intrinsics

    def each_ms(depths, *encoders):
        runs = [lambda encode=encode: [encode(d, lens) for d in depths] for encode in encoders]
        return [ms / len(depths) for ms in median_ms(*runs, rounds=5)]

    for name, depths in (
        ("256 px crop", [frame[MIDDLE] for frame in frames]),
        ("whole frame", frames),
    ):
        times = each_ms(depths, normals, lambda depth, _: reference.normals(depth))
        yield speedup(f"Aakerberg's normals against NumPy, {name}", *times, at_least=10)
    for name, encoding in ENCODINGS.items():
        yield Row(f"Encoding a 640×480 frame: {name}", *each_ms(frames, encoding.encode), "ms")


def demo_camera():
    scenes = {
        "640×480": Simulation(),
        "640×480, with a hand": Simulation(held="can"),
        "640×480, 30 objects": Simulation(kinds=mixed_kinds(30)),
        "1920×1080": Simulation(size=(1920, 1080)),
    }
    for name, simulation in scenes.items():
        times = itertools.count(step=0.4)
        [ms] = median_ms(lambda s=simulation, t=times: s.frame(next(t)), rounds=30)
        yield Row(f"One demo camera frame, {name}", ms, "ms")


def noise_bank(data, scratch):
    project = Project(scratch / "noise")
    start = time.perf_counter()
    commands.run("noise", data / "tum-depth", "--project", project.folder)
    seconds = time.perf_counter() - start
    bank = noise.stored_bank(project)
    yield Row("`noise` on `tum-depth`", seconds, "s", at_most=30, detail=f"{len(bank):,} masks")
    yield Row(
        "The noise bank on disk", noise.bank_path(project).stat().st_size / 1e6, "MB", at_most=100
    )
    rng = np.random.default_rng(0)
    yield Row(
        "Drawing one 256 px noise mask", *median_ms(lambda: bank.sample(rng, (256, 256))), "ms"
    )
