"""The window's speed. It uses the display if there is one, and else paints off screen."""

import shutil
import statistics
from dataclasses import replace

import cv2

from app.demo.project import ensure_demo_project
from core.cameras.demo import Simulation, mixed_kinds
from core.project.project import Project
from core.project.recorder import Recorder
from core.system.folders import demo_project
from core.system.progress import quietly
from tests.benchmarks.accuracy_following import labelled_pictures
from tests.benchmarks.table import Row
from tests.benchmarks.window_probe import probe
from training.teach import Learner

CLASSES, SAMPLES = 20, 5000


def measure(data, scratch):
    scene = data / "washington-scenes-v2/scene_01"
    yield from starting(scratch, scene)
    yield from watching("demo", probe("steady", "demo", taught_demo(scratch), 16), 800)
    yield from watching("Scenes v2", probe("steady", scene, taught_demo(scratch), 8))
    yield from watching("tum-desk", probe("steady", data / "tum-desk", taught_demo(scratch), 8))
    clicks = probe("clicking", scene, taught_demo(scratch), 1)
    yield Row("From a click to its outline", clicks["first_ms"], "ms", at_most=250)
    yield Row("The same for a further click", clicks["further_ms"], "ms", at_most=50)
    yield flat_newcomer(data, scratch)
    yield from larger_inputs(scratch)
    cpu = probe("paused", scene, taught_demo(scratch), 4)["cpu"]
    yield Row("Window, paused", cpu, "% of a core", at_most=3)
    job = probe("training", "demo", taught_demo(scratch), 10)
    yield Row("Window while a job trains", job["fps"], "fps", at_least=20, detail=job["job"])
    large = large_project(scratch)
    taken = probe("correcting", "demo", large, 1)["corrections"]
    what = f"A correction taking effect, {CLASSES} classes, {SAMPLES:,} samples"
    yield Row(what, max(taken), "s", at_most=1, detail=f"worst of {len(taken)}")
    lessons = probe("teaching", "demo", large, 3)["lessons"]
    in_use, in_bars = map(max, zip(*lessons, strict=True))
    what = f"Releasing Teach to bars with the new class, {CLASSES} classes, {SAMPLES:,} samples"
    yield Row(what, in_bars, "s", at_most=1, detail=f"worst of 3; model in use in {in_use:.2f} s")


def taught_demo(scratch):
    """A fresh copy each time, since some scenarios add to it."""
    ensure_demo_project(Project(demo_project()), "cpu", quietly)
    shutil.rmtree(scratch / "demo", ignore_errors=True)
    return shutil.copytree(demo_project(), scratch / "demo")


def flat_newcomer(data, scratch, seconds=4):
    """A real table, on which its flattest object is painted out for the first half of the time."""
    frame, samples = labelled_pictures(data / "hots/teach")[0]
    regions = [sample.region(frame) for sample in samples]
    flat = min(regions, key=lambda each: each.mask.mean())
    project, source = Project(scratch / "flat"), Project(scratch / "flat recording")
    lesson = Recorder(project, "table")
    names = ("newcomer" if each is flat else f"thing {k}" for k, each in enumerate(regions))
    lesson.add(frame, list(zip(names, regions, strict=True)), wait=True)
    lesson.stop()
    Learner(project, "cpu").refit()
    gap = cv2.dilate(flat.mask_in(frame.bounds).view("uint8"), None, iterations=5)
    flush = cv2.inpaint(frame.depth_mm, gap, 5, cv2.INPAINT_NS)  # so that depth cannot find it
    before, recorder = cv2.inpaint(frame.rgb, gap, 5, cv2.INPAINT_TELEA), Recorder(source, "table")
    for index in range(30 * seconds):
        rgb = before if index < 15 * seconds else frame.rgb
        recorder.add(replace(frame, rgb=rgb, depth_mm=flush, time_s=index / 30), [], wait=True)
    recorder.stop()
    taken = probe("appearing", source.sessions()[0].folder, project.folder, seconds)["seconds"]
    what = "A flat object is found and named within"
    return Row(what, max(taken), "s", at_most=0.6, detail=f"worst of {len(taken)}")


def large_project(scratch):
    project, stored, seed = Project(scratch / "large"), 0, 0
    while stored < SAMPLES:
        seed += 1
        simulation, recorder = Simulation(seed, mixed_kinds(CLASSES)), Recorder(project, f"{seed}")
        for step in range(25):
            frame, objects = simulation.render(step)
            labelled = [(f"class {each.place}", each.region) for each in objects]
            recorder.add(frame, labelled, wait=True)
            stored += len(labelled)
        recorder.stop()
    Learner(project, "cpu").refit()
    return project.folder


def larger_inputs(scratch):
    """These are replayed, so unlike a camera's frames they also have to be decoded."""
    for name, simulation in (
        ("30 objects", Simulation(kinds=mixed_kinds(30))),
        ("1280×720", Simulation(size=(1280, 720))),
        ("1920×1080", Simulation(size=(1920, 1080))),
    ):
        source = Project(scratch / name)
        recorder = Recorder(source, name)
        for index in range(60):
            recorder.add(simulation.frame(index / 30), [], wait=True)
        recorder.stop()
        found = probe("steady", source.sessions()[0].folder, taught_demo(scratch), 4)
        detail = f"{found['latency_ms']:.0f} ms to screen, {found['memory_mb']:.0f} MB"
        yield Row(f"Window with four views, replay of {name}", found["fps"], "fps", detail=detail)


def starting(scratch, scene):
    project = taught_demo(scratch)
    for name, camera in (("demo", "demo"), ("Scenes v2", scene)):
        runs = [probe("start", camera, project) for _ in range(3)]
        picture, names = (
            statistics.median(run[key] for run in runs) for key in ("picture_at", "names_at")
        )
        yield Row(f"First picture in the window, {name}", picture, "s", at_most=1.5)
        yield Row(f"First result in the window, {name}", names, "s", at_most=3)
    quitting = max(run["ended_at"] - run["closed_at"] for run in runs)
    yield Row("Quitting the window", quitting, "s", at_most=2)


def watching(name, found, most_mb=1000):
    what = f"Window with four views, {name}"
    detail = f"{found['objects']} objects; {found['cpu']:.0f}% of a core"
    detail += f", {found['one_view_cpu']:.0f}% with the depth views hidden"
    yield Row(what, found["fps"], "fps", at_least=29, detail=detail)
    detail = f"median {found['latency_ms']:.0f} ms"
    yield Row(f"{what}: on screen in 60 ms", found["on_time"], "%", at_least=95, detail=detail)
    yield Row(f"{what}: longest stall", found["stall_ms"], "ms", at_most=50)
    yield Row(f"{what}: memory", found["memory_mb"], "MB", at_most=most_mb)
