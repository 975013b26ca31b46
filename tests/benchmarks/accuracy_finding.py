"""Finding and outlining on other people's tables, and where there is no table."""

import json
from collections import Counter

import numpy as np

from core.cameras.folders.layouts import list_frames
from core.engines.choice import open_segmenter
from core.finding.geometric import GeometricFindings
from core.finding.outlining import at_click, in_boxes
from core.finding.prompts import middle
from core.finding.room import find_room
from core.finding.segmenter import Click
from core.frame import Box, Intrinsics
from core.pipeline.pipeline import Pipeline
from core.pipeline.recognizer import Recognizer
from core.project.scene_settings import FARTHEST_M, SceneSettings
from core.samples import FrameFiles, Sample
from tests.benchmarks.accuracy_following import labelled_pictures
from tests.benchmarks.accuracy_scene import found_boxes, hits, share
from tests.benchmarks.scenes import default_engine, lessons_of
from tests.benchmarks.table import Row

TOTE_LENS = Intrinsics(616.52, 616.52, 311.35, 231.09)
# Each case's files, lens, depth units per metre, model-labelled boxes, and how many must be found.
CASES = {
    "shelf-bin": (
        ("0_color.png", "0_depth.png", Intrinsics(615.195, 615.195, 298.443, 247.519), 10_000),
        [(85, 150, 218, 430), (228, 202, 337, 337), (333, 305, 472, 448), (443, 170, 532, 420)],
        3,
    ),
    "full-tote": (
        ("test-image.color.png", "test-image.depth.png", TOTE_LENS, 10_000),
        [
            *[(155, 105, 262, 246), (183, 110, 350, 292), (298, 106, 468, 256)],
            *[(415, 104, 478, 322), (340, 205, 367, 288), (352, 240, 425, 305)],
            *[(188, 282, 320, 350), (290, 290, 480, 402), (170, 350, 242, 452)],
            *[(218, 388, 330, 466), (240, 335, 494, 478), (215, 453, 390, 480)],
        ],
        8,
    ),
    "topdown-banana": (
        ("color.png", "depth.png", Intrinsics(631.55, 631.21, 638.44, 366.5), 1000),
        [(455, 90, 600, 360)],
        1,
    ),
}  # fmt: skip
TAUGHT_FRAMES = 50


def measure(data, scratch):
    hots = labelled_pictures(data / "hots/test")
    yield from stills("hots/test", hots, recall=92, precision=88)
    yield from outlining(hots)
    yield from stills("stills/test", labelled_pictures(data / "stills/test"), 90, 85)
    yield from cases(data / "cases")
    yield in_a_bin(data / "bin")
    yield in_a_gripper(data / "gripper")
    yield from ids_on_a_desk(data / "tum-desk")


def overlap(first, second):
    both = first.box.union(second.box)
    ours, theirs = first.mask_in(both), second.mask_in(both)
    return np.count_nonzero(ours & theirs) / np.count_nonzero(ours | theirs)


def stills(name, pictures, recall, precision):
    counts = Counter()
    for frame, samples in pictures:
        found = [track.region for track in Pipeline(SceneSettings()).step(frame).view.tracks]
        true = [sample.region(frame) for sample in samples]
        counts.update(
            right=hits([each.box for each in found], [each.box for each in true]),
            outlined=sum(any(overlap(each, one) >= 0.75 for one in found) for each in true),
            found=len(found),
            true=len(true),
        )
    yield share(f"Finding, {name}: recall", counts["right"], counts["true"], at_least=recall)
    yield share(f"Finding, {name}: precision", counts["right"], counts["found"], at_least=precision)
    if samples[0].mask is not None:
        what = f"Finding, {name}: masks at an IoU of 0.75"
        yield share(what, counts["outlined"], counts["true"], at_least=80)


def outlining(pictures):
    boxed, clicked = [], []
    for frame, samples in pictures:
        look, true = open_segmenter().look_at(frame.rgb), [each.region(frame) for each in samples]
        quick = GeometricFindings(frame, find_room(frame), FARTHEST_M)
        boxed += map(overlap, true, in_boxes(look, [each.box for each in true]))
        for each in true:
            region = at_click(look, quick, Click(*middle(each)))
            clicked.append(overlap(each, region) if region else 0)
    for how, overlaps, target in ("a true box", boxed, 93), ("one click", clicked, 80):
        good = sum(each >= 0.75 for each in overlaps)
        yield share(f"The mask from {how}, at an IoU of 0.75", good, len(overlaps), at_least=target)


def cases(folder):
    for name, ((color, depth, *calibration), true, least) in CASES.items():
        frame = FrameFiles(folder / name / color, folder / name / depth, *calibration).load()
        found = found_boxes(Pipeline(SceneSettings()).scene, frame)
        right, detail = hits(found, [Box(*box) for box in true]), f"{len(found)} boxes in all"
        yield Row(f"Found in {name}, of {len(true)}", right, at_least=least, detail=detail)


def in_a_bin(folder):
    scene = Pipeline(SceneSettings()).scene
    counts = [len(found_boxes(scene, files.load())) for files in list_frames(folder).frames]
    return Row("Frames of bin with three objects", counts.count(3), at_least=9, detail=str(counts))


def in_a_gripper(folder):
    boxes = json.loads((folder / "boxes.json").read_text(encoding="utf-8"))
    samples = [
        Sample(files.depth.stem, "bottle", "gripper", files, Box(*boxes[files.depth.stem]))
        for files in list_frames(folder).frames
    ]
    model, rest = lessons_of(samples[:TAUGHT_FRAMES]).model(), samples[TAUGHT_FRAMES:]
    pipeline, right, wrong = Pipeline(SceneSettings(), Recognizer(model, default_engine())), 0, 0
    for sample in rest:
        result = pipeline.step(sample.files.load())
        named = [each.region.box for each in result.view.tracks if result.namings[each.id].label]
        hit = hits(named, [sample.box])
        right, wrong = right + hit, wrong + len(named) - hit
    detail = f"{right} of {len(rest)}; {wrong} other boxes named"
    what = "The bottle in gripper: found and named"
    return Row(what, 100 * right / len(rest), "%", at_least=95, detail=detail)


def ids_on_a_desk(folder):
    scene = Pipeline(SceneSettings()).scene
    views = [scene.update(files.load()) for files in list_frames(folder).frames]
    lives = Counter(track.id for view in views for track in view.tracks)
    detail = f"{lives.total() / len(views):.1f} boxes a frame"
    yield Row(f"Ids in {len(views)} frames of tum-desk", len(lives), detail=detail)
    yield Row("Of those, seen in under five frames", sum(count < 5 for count in lives.values()))
