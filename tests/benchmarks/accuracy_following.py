"""Whether a followed box stays on its own object, and is lost when that has gone."""

from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from core.cameras.demo import STRANGER, TAUGHT_KINDS, Simulation
from core.pipeline.pipeline import Pipeline
from core.project.scene_settings import SceneSettings
from tests.benchmarks.accuracy_scene import KITCHEN, TABLE, labelled_frames, share
from training.datasets.reading import read_dataset

WINDOW, STEP = 360, 3  # pixels


def measure(data, scratch):
    table, kitchen = labelled_frames(data / TABLE), labelled_frames(data / KITCHEN)
    yield from following("table_1", runs_in(table), at_least=80)
    yield from following("the demo camera", demo_runs(), at_least=98)
    yield from following("kitchen_small_1, also after it has left", to_the_end(kitchen))
    for name in ("hots/test", "stills/test"):
        pictures = labelled_pictures(data / name)
        yield from following(f"{name}, panning until it has left", pans(pictures))
        yield from following(f"{name}, on to the next picture", cuts(pictures))


def following(name, runs, at_least=None):
    """A run is frames, each with the true boxes of what was followed from the first."""
    on = shown = astray = total = 0
    for (first, (start, *_)), *rest in runs:
        scene = Pipeline(SceneSettings(find=False)).scene
        scene.follow(first, start)
        scene.update(first)
        for frame, truths in rest:
            (track,) = scene.update(frame).tracks
            total, shown = total + 1, shown + bool(truths)
            if not track.lost:
                on += any(track.region.box.iou(true) >= 0.5 for true in truths)
                astray += not any(is_on(track.region.box, true) for true in truths)
    yield share(f"Following, {name}: IoU of 0.5 or more", on, shown, at_least=at_least)
    yield share(f"Following, {name}: on something else", astray, total, at_most=2)


def is_on(box, true):
    return box.intersection(true).area >= max(min(box.area, true.area) / 2, 1)


def runs_in(frames):
    """Each unbroken stretch of frames in which an instance is labelled."""
    for instance in sorted({name for _, boxes in frames for name in boxes}):
        for labelled, run in groupby(frames, lambda view, name=instance: name in view[1]):
            if labelled:
                yield [(frame, [boxes[instance]]) for frame, boxes in run]


def to_the_end(frames, every=11, length=40):
    for start in range(0, len(frames), every):
        for name in frames[start][1]:
            stretch = frames[start : start + length]
            yield [(frame, [boxes[name]] if name in boxes else []) for frame, boxes in stretch]


def demo_runs():
    """Each kind turned in the hand, and then on the table, at a third of the camera's rate."""
    times = np.arange(0, 4, 0.1)
    for seed, kind in enumerate((*TAUGHT_KINDS, STRANGER), start=20):
        views = map(Simulation(seed, held=kind).render, times)
        yield [(frame, [t.box for t in truth if t.held]) for frame, truth in views]
    views = map(Simulation(30).render, times)
    yield from runs_in([(frame, {t.place: t.box for t in truth}) for frame, truth in views])


def labelled_pictures(folder):
    by_frame = groupby(read_dataset(folder).samples, key=lambda sample: sample.files)
    return [(files.load(), list(samples)) for files, samples in by_frame]


def panned(frame):
    """A window that slides across a frame from left to right, as a video."""
    return [
        replace(
            frame,
            rgb=frame.rgb[:, left : left + WINDOW].copy(),
            depth_mm=frame.depth_mm[:, left : left + WINDOW].copy(),
            intrinsics=frame.intrinsics.shifted(left, 0),
            time_s=index / 30,
        )
        for index, left in enumerate(range(0, frame.bounds.width - WINDOW + 1, STEP))
    ]


def pans(pictures):
    for frame, samples in pictures:
        video = panned(frame)
        for box in (sample.box for sample in samples):
            shown = [
                box.moved(-STEP * k, 0).intersection(video[0].bounds) for k in range(len(video))
            ]
            if shown[0] == box and not shown[-1].area:
                yield [(f, [b] if b.area else []) for f, b in zip(video, shown, strict=True)]


def cuts(pictures):
    for (first, samples), (second, others) in pairwise(pictures):
        for sample in samples:
            truths = [other.box for other in others if other.label == sample.label]
            yield [(first, [sample.box]), (second, truths)]
