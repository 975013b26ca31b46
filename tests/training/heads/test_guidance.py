"""What a class means, corrections, and what the heads say of themselves."""

import numpy as np
import pytest
import torch

from core.models import cues
from core.models.head_module import HeadModule
from core.models.heads import Features
from tests.benchmarks.demo_model import described
from tests.training.heads.test_heads import QUICK
from training.heads.fitting import fit_heads
from training.heads.guidance import CounterExamples, Guidance
from training.heads.self_check import look_alikes, recalls

KINDS = ["can", "mug", "pen", "cap"]
COLORS = ["red", "purple", "green", "white"]
SIZES = {"small": 0, "big": 0.6}


def views(*things, count=6, seed=1):
    """Features of things such as "small red can", each seen `count` times."""
    rng, rows = np.random.default_rng(seed), []
    for size, color, kind in (thing.split() for thing in things for _ in range(count)):
        measured = np.zeros(cues.COUNT)
        measured[: cues.SHAPE.start], measured[cues.SIZE] = 1, SIZES[size]
        measured[cues.PALETTE.start + COLORS.index(color)] = 1
        measured[cues.BULGES.start + KINDS.index(kind)] = 0.7
        measured[cues.SHAPE.start :] += rng.normal(0, 0.02, cues.COUNT - cues.SHAPE.start)
        look = np.eye(64)[KINDS.index(kind)] + rng.normal(0, 0.05, (2, 64))
        rows.append((*look, measured))
    return Features(*(np.array(part, np.float32) for part in zip(*rows, strict=True)))


def taught(lessons, count=6, **guidance):
    """`lessons` gives each thing's class. Each thing has a session."""
    samples = [described(name, thing, n) for thing, name in lessons.items() for n in range(count)]
    return fit_heads(views(*lessons, count=count), samples, QUICK, Guidance(**guidance))


def names(heads, *things):
    scores = heads.scores(views(*things, count=1, seed=2))
    best = zip(scores.fused.argmax(axis=1), scores.known(), strict=True)
    return [heads.classes[place] if known else None for place, known in best]


@pytest.mark.parametrize("count", [1, 6])
def test_colour_and_size_tell_apart_what_looks_alike(count):
    things = ["small red can", "small purple can", "big red can"]
    assert names(taught({each: each for each in things}, count), *things) == things


@pytest.mark.parametrize("count", [1, 6])
def test_one_object_means_that_object(count):
    heads = taught({"small red can": "cola"}, count)
    others = "small purple can", "big red can", "small red mug"
    assert names(heads, "small red can", *others) == ["cola", None, None, None]


def test_several_objects_widen_a_class_in_what_they_differ_in():
    heads = taught({"small red mug": "mug", "small green mug": "mug", "small red can": "cola"})
    assert names(heads, "small white mug", "small white can") == ["mug", None]


def test_the_users_word_overrules_what_was_shown():
    lessons = {"small red mug": "mug", "small green mug": "mug", "small red can": "can"}
    heads = taught(lessons, scopes={"mug": "object", "can": "kind"})
    shown = "small green mug", "small white mug", "big white can", "small red pen"
    assert names(heads, *shown) == ["mug", None, "can", None]


@pytest.mark.parametrize(("denied", "name"), [("can", None), (None, None), ("mug", "can")])
def test_a_counter_example_takes_its_class_from_its_like_and_from_nothing_else(denied, name):
    counter = CounterExamples(views("small purple can", count=1, seed=3), [denied])
    lessons = {"small red can": "can", "small red mug": "mug"}
    heads = taught(lessons, scopes={"can": "kind"}, counter_examples=counter)
    assert names(heads, "small purple can", *lessons) == [name, "can", "mug"]
    assert names(heads.without([1]), "small purple can", "small red can") == [name, "can"]

    fresh = views("small purple can", *lessons, seed=2)
    theirs = HeadModule(heads)(*map(torch.from_numpy, fresh.arrays()))
    for ours, other in zip(heads.scores(fresh).arrays(), theirs, strict=True):
        np.testing.assert_allclose(ours, other, atol=1e-3)


def test_the_heads_say_which_classes_they_confuse():
    samples = [described(name, 0, n) for name in ("a", "b", "mug") for n in range(30)]
    features = views("small red can", "small red can", "small red mug", count=30)
    heads = fit_heads(features, samples, QUICK)
    (pair,) = look_alikes(heads)
    assert {pair.taught, pair.taken_for} == {"a", "b"}
    assert recalls(heads)["mug"] == (30, 30)
    assert recalls(heads)[pair.taught] == (30 - pair.mistakes, 30)
    assert not look_alikes(heads.without([0]))
