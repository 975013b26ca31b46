"""Corrections, scopes, and what the heads say of themselves."""

import pytest

from tests.training.heads.test_heads import QUICK, clusters
from training.heads.fitting import fit_heads
from training.heads.guidance import CounterExamples, Guidance
from training.heads.self_check import look_alikes, recalls


def with_a_twin(counts, difference, seed=1):
    """The last class resembles the first."""
    features, samples, labels = clusters(counts, spread=0.2, seed=seed)
    last = labels == len(counts) - 1
    for stream in features.color, features.depth:
        stream[last] = (
            clusters([last.sum()], spread=0.2, seed=seed + 9)[0].arrays()[stream is features.depth]
            + difference * stream[last]
        )
    return features, samples, labels


@pytest.mark.parametrize("denied", ["class 000", None])
def test_a_counter_example_takes_the_name_from_its_like_and_from_nothing_else(denied):
    features, samples, labels = with_a_twin([10, 10, 10], 0.3)
    fresh, _, truth = with_a_twin([5, 5, 5], 0.3, seed=2)
    taught = features[labels < 2], samples[:20], QUICK
    assert fit_heads(*taught).scores(fresh).known().all()
    guidance = Guidance(counter_examples=CounterExamples(features[[-1]], [denied]))
    assert (fit_heads(*taught, guidance).scores(fresh).known() == (truth < 2)).all()


def test_the_heads_say_which_classes_they_confuse():
    features, samples, _ = with_a_twin([30, 30, 30], 0)
    heads = fit_heads(features, samples, QUICK)
    (pair,) = look_alikes(heads)
    assert {pair.taught, pair.taken_for} == {"class 000", "class 002"}
    assert recalls(heads)["class 001"] == (30, 30)
    assert recalls(heads)[pair.taught] == (30 - pair.mistakes, 30)
    assert not look_alikes(heads.without([2]))
