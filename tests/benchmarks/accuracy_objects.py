"""Naming particular objects among look-alikes, taught and tested from true boxes with no masks."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from core.frame import Box, Frame, Region
from core.models.inputs import prepare
from core.models.upright import turned_frame, turned_region
from tests.benchmarks.accuracy_naming import hits
from tests.benchmarks.scenes import Lessons, default_engine, lessons_of
from tests.benchmarks.table import Row
from training.datasets.reading import read_dataset
from training.features.outlines import outlined

DRAWS = 10
LIGHTS = {
    "half the exposure": (0.5, 0.5, 0.5),
    "1.6 times the exposure": (1.6, 1.6, 1.6),
    "warm light": (1.18, 1, 0.8),
    "cool light": (0.8, 1, 1.2),
}
FLAT = ("book", "fork", "keyboard", "knife", "marker", "pen", "scissors", "spoon")


def measure(data, scratch):
    taught, tested = (from_boxes(data / "hots" / part) for part in ("teach", "test"))
    yield from views(taught, tested)
    yield from strangers(taught, tested)
    heads = taught.heads()
    yield from lights(heads, tested)
    yield flat_things(heads, tested)
    yield from turned_camera(*(from_boxes(data / "stills" / part) for part in ("teach", "test")))


@cache
def from_boxes(folder):
    return lessons_of([replace(each, mask=None) for each in read_dataset(folder).samples])


def thirds_untaught(taught):
    names = np.unique(taught.labels)
    for third in range(3):
        yield taught[np.flatnonzero(~np.isin(taught.labels, names[third::3]))]


def accuracy(heads, tested, stream="fused"):
    return 100 * hits(heads, getattr(heads.scores(tested.features), stream), tested.labels).mean()


def named(heads, tested):
    """The share of the taught objects that are given their names, and not called unknown."""
    scores = heads.scores(tested.features)
    right = hits(heads, scores.fused, tested.labels) & scores.known()
    return 100 * right[np.isin(tested.labels, heads.classes)].mean()


def views(taught, tested):
    rng = np.random.default_rng(0)
    by_class = [np.flatnonzero(taught.labels == name) for name in np.unique(taught.labels)]
    for count, target in (1, 86), (3, 92):
        draws = [[rng.permutation(rows)[:count] for rows in by_class] for _ in range(DRAWS)]
        drawn = [accuracy(taught[np.concatenate(each)].heads(), tested) for each in draws]
        first = accuracy(
            taught[np.concatenate([rows[:count] for rows in by_class])].heads(), tested
        )
        detail = f"± {np.std(drawn, ddof=1):.1f} over {DRAWS} draws; {first:.1f} from the first"
        yield Row(
            f"hots: {count} of each object's views", np.mean(drawn), "%", target, detail=detail
        )
    heads = taught.heads()
    fused, color, depth = (accuracy(heads, tested, name) for name in ("fused", "color", "depth"))
    yield Row("hots: all views", fused, "%", 95, detail=f"{named(heads, tested):.1f} named")
    detail = f"colour alone {color:.1f}, depth alone {depth:.1f}"
    yield Row("hots: fused, over colour alone", fused - color, "points", 1, detail=detail)


def strangers(taught, tested):
    kept, rejected = [], []
    for heads in map(Lessons.heads, thirds_untaught(taught)):
        known, is_taught = (
            heads.scores(tested.features).known(),
            np.isin(tested.labels, heads.classes),
        )
        kept += list(known[is_taught])
        rejected += list(~known[~is_taught])
    for what, outcomes, target in ("taught kept", kept, 90), ("strangers unknown", rejected, 85):
        title, detail = f"hots, each third untaught: {what}", f"of {len(outcomes)}"
        yield Row(title, 100 * np.mean(outcomes), "%", target, detail=detail)


def seen_as(tested, change):
    """`change` gives the frame and the regions to be scored in place of a frame and its regions."""
    engine, inputs = default_engine(), []
    for frame, samples in tested.frames():
        for view, region in change(frame, [each.region(frame) for each in samples]):
            inputs.append(prepare(view, region, engine.streams.architecture))
    return Lessons(tested.samples, engine.features(inputs))


def lights(heads, tested):
    for title, gains in LIGHTS.items():

        def relit(frame, regions, gains=gains):
            frame = replace(frame, rgb=(frame.rgb * np.array(gains)).clip(0, 255).astype(np.uint8))
            return [(frame, region) for region in outlined(frame, regions, "cpu")]

        shifted = seen_as(tested, relit)
        loss = accuracy(heads, tested) - accuracy(heads, shifted)
        detail = f"{accuracy(heads, shifted):.1f}% right; {named(heads, shifted):.1f} named"
        yield Row(f"hots: lost under {title}", loss, "points", at_most=4, detail=detail)


def flat_things(heads, tested):
    """Each is turned in the picture, with its surroundings, by an angle of its own."""
    rng = np.random.default_rng(0)
    flat = tested[[row for row, name in enumerate(tested.labels) if name.startswith(FLAT)]]

    def spun(frame, regions):
        return [_spun(frame, each, rng.uniform(0, 360)) for each in outlined(frame, regions, "cpu")]

    turned = seen_as(flat, spun)
    detail = f"{named(heads, turned):.1f} named; as they lay, {accuracy(heads, flat):.1f} and "
    detail += f"{named(heads, flat):.1f}"
    return Row("hots: flat things at any rotation", accuracy(heads, turned), "%", detail=detail)


def _spun(frame, region, degrees):
    size, box = frame.depth_mm.shape[::-1], region.box
    mask = np.zeros(frame.depth_mm.shape, np.uint8)
    mask[box.slices] = region.mask
    turn = cv2.getRotationMatrix2D(box.centre, degrees, 1)
    turn[:, 2] += np.subtract(frame.bounds.centre, box.centre)
    rgb = cv2.warpAffine(frame.rgb, turn, size, borderMode=cv2.BORDER_REFLECT)
    depth, mask = (
        cv2.warpAffine(each, turn, size, flags=cv2.INTER_NEAREST) for each in (frame.depth_mm, mask)
    )
    left, top, width, height = cv2.boundingRect(mask)
    box = Box(left, top, left + width, top + height)
    return Frame(rgb, depth, frame.intrinsics), Region(box, mask[box.slices] > 0)


def turned_camera(taught, tested):
    heads = taught.heads()
    upright = named(heads, tested)
    yield Row("stills: named from true boxes", upright, "%")
    for turns in 1, 2:

        def mounted(frame, regions, turns=turns):
            view = turned_frame(frame, turns)
            boxes = [turned_region(each, frame.bounds, turns) for each in regions]
            return [(view, region) for region in outlined(view, boxes, "cpu")]

        share = 100 * named(heads, seen_as(tested, mounted)) / upright
        yield Row(f"stills turned by {90 * turns}°: named, of the upright result", share, "%", 90)
