"""Naming labelled boxes: taught on one Washington scene, tested on the other."""

from dataclasses import replace

import numpy as np

from core.finding.masks import mask_in_box
from core.frame import Region
from core.models.inputs import prepare
from tests.benchmarks.blinding import BLINDINGS
from tests.benchmarks.scenes import both_ways, default_engine
from tests.benchmarks.table import Row
from training.features.extraction import sample_features

EVERY = 3  # frames, where the networks have to run again


def measure(data, scratch):
    pairs = both_ways(data)
    runs = [(taught.heads(), tested) for taught, tested in pairs]
    yield from streams(runs)
    yield few_views(pairs)
    yield from strangers(pairs)
    yield from calibration([(taught.heads("kind"), tested) for taught, tested in pairs])
    yield from blind(runs)
    yield from engines(runs)


def hits(heads, probabilities, labels):
    return np.array(heads.classes)[probabilities.argmax(axis=1)] == labels


def mean_row(what, fractions, **target):
    detail = "table → kitchen {:.1%}, kitchen → table {:.1%}".format(*fractions)
    return Row(what, 100 * np.mean(fractions), "%", detail=detail, **target)


def streams(runs):
    scored = [(heads, heads.scores(tested.features), tested.labels) for heads, tested in runs]
    accuracy = {
        name: [
            hits(heads, getattr(scores, name), labels).mean() for heads, scores, labels in scored
        ]
        for name in ("fused", "color", "depth")
    }
    yield mean_row("Fused accuracy across scenes, `quick`", accuracy["fused"], at_least=95)
    yield mean_row("Colour alone", accuracy["color"])
    yield mean_row("Depth alone", accuracy["depth"])
    gain = np.mean(accuracy["fused"]) - max(np.mean(accuracy["color"]), np.mean(accuracy["depth"]))
    yield Row("Fused, over the better stream", 100 * gain, "points", at_least=0)


def few_views(pairs):
    fractions = []
    for taught, tested in pairs:
        objects = np.array([(sample.label, sample.group) for sample in taught.samples])
        views = [
            np.flatnonzero((objects == each).all(axis=1)) for each in np.unique(objects, axis=0)
        ]
        chosen = [rows[np.linspace(0, len(rows) - 1, 10).astype(int)] for rows in views]
        heads = taught[np.unique(chosen)].heads()
        fractions.append(hits(heads, heads.scores(tested.features).fused, tested.labels).mean())
    return mean_row("Taught from 10 views of each class", fractions, at_least=92)


def strangers(pairs):
    for title, teach, target in [
        ("Each kind left untaught", np.not_equal, 90),
        ("Each kind taught alone", np.equal, None),
    ]:
        kept, rejected = [], []
        for taught, tested in pairs:
            for label in np.unique(taught.labels):
                heads = taught[np.flatnonzero(teach(taught.labels, label))].heads("kind")
                known, is_taught = (
                    heads.scores(tested.features).known(),
                    teach(tested.labels, label),
                )
                kept += list(known[is_taught])
                rejected += list(~known[~is_taught])
        for what, outcomes in ("untaught called unknown", rejected), ("taught kept", kept):
            detail = f"of {len(outcomes):,}"
            yield Row(f"{title}: {what}", 100 * np.mean(outcomes), "%", target, detail=detail)


def calibration(runs):
    tops, confidences, right, named = [], [], [], []
    for heads, tested in runs:
        scores = heads.scores(tested.features)
        tops += list(scores.fused.max(axis=1))
        confidences += list(scores.confidence())
        right += list(hits(heads, scores.fused, tested.labels))
        named += list(scores.known())
    tops, confidences, right, named = map(np.array, (tops, confidences, right, named))
    yield Row("Calibration error of `scores`", calibration_error(tops, right), at_most=0.05)
    error = calibration_error(confidences[named], right[named])
    yield Row("Calibration error of `confidence`, named boxes", error, at_most=0.05)


def calibration_error(chances, right):
    bins = np.minimum((chances * 10).astype(int), 9)
    return np.abs(np.bincount(bins, chances - right)).sum() / len(chances)


def blind(runs):
    rng = np.random.default_rng(0)
    engine, views = default_engine(), [_views(tested) for _, tested in runs]

    def shortfall(what, spoil, stream, most, keep_mask=True):
        fused, alone = [], []
        for (heads, _), frames in zip(runs, views, strict=True):
            inputs, labels = [], []
            for frame, labelled in frames:
                spoilt = spoil(frame)
                for label, region in labelled:
                    region = region if keep_mask else Region(region.box)
                    inputs.append(prepare(spoilt, region, engine.streams.architecture))
                    labels.append(label)
            scores = engine.scores(inputs, heads)
            fused.append(hits(heads, scores.fused, labels).mean())
            alone.append(hits(heads, getattr(scores, stream), labels).mean())
        detail = f"{np.mean(fused):.1%} against {np.mean(alone):.1%}"
        gap = 100 * (np.mean(alone) - np.mean(fused))
        return Row(what, gap, "points", at_most=most, detail=detail)

    for name, spoil in BLINDINGS.items():
        yield shortfall(
            f"Fused below depth alone: {name}",
            lambda frame, spoil=spoil: replace(frame, rgb=spoil(frame.rgb, rng)),
            "depth",
            most=2,
        )
    yield shortfall(
        "Fused below colour alone: no depth",
        lambda frame: replace(frame, depth_mm=np.zeros_like(frame.depth_mm)),
        "color",
        most=1,
        keep_mask=False,
    )


def _views(tested):
    return [
        (frame, [(each.label, _masked(frame, each.region(frame).box)) for each in samples])
        for frame, samples in list(tested.frames())[::EVERY]
    ]


def _masked(frame, box):
    return Region(box, mask_in_box(frame, box))


def engines(runs):
    tuned, plain = [], []
    for heads, tested in runs:
        tuned.append(heads.scores(tested.features))
        plain.append(heads.scores(sample_features(tested.samples, default_engine(exact=True))))
    tuned, plain = (parts[0].join(parts) for parts in (tuned, plain))
    title, detail = "CPU engine against fp32 PyTorch", f"{len(tuned):,} crops"
    same_top = np.mean(tuned.fused.argmax(axis=1) == plain.fused.argmax(axis=1))
    yield Row(f"{title}: same top class", 100 * same_top, "%", at_least=99, detail=detail)
    gap = np.abs(tuned.confidence() - plain.confidence()).mean()
    yield Row(f"{title}: mean difference in confidence", gap, at_most=0.03)
    same_decision = np.mean(tuned.known() == plain.known())
    yield Row(f"{title}: same known-or-unknown decision", 100 * same_decision, "%", at_least=98)
