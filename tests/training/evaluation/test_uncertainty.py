from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from tests.training.evaluation.test_evaluation import sample
from training.evaluation.held_out import validation_split
from training.evaluation.uncertainty import independent_tests, likely_change, likely_range
from training.monitoring.reporter import Comparison


def finding(gained, lost, tests):
    scores = {"new": {"fused": gained}, "active": {"fused": lost}, "samples": 1, "split": ""}
    change = {"fused": likely_change(gained, lost, tests)}
    return Comparison(active_id=1, change=change, **scores).finding


def test_views_of_one_object_in_one_session_are_one_test():
    sessions = [sample(label, key) for label in ("mug", "cap") for key in "abc"]
    assert independent_tests(sessions) == independent_tests(sessions * 50) == 6
    assert independent_tests(sessions + sessions[:1] * 500) < 1.1


@pytest.mark.parametrize(("right", "tests"), [(0, 4), (3, 3), (57, 60)])
def test_the_range_of_a_score_is_wilsons(right, tests):
    expected = binomtest(right, tests).proportion_ci(method="wilson")
    assert likely_range(right / tests, tests) == pytest.approx(expected, abs=1e-3)


def test_three_samples_prove_nothing_and_a_hundred_can():
    assert finding(1, 0, tests=3) == finding(0, 1, tests=3) == "unclear"
    assert (finding(0.2, 0.02, tests=100), finding(0.02, 0.2, tests=100)) == ("better", "worse")


@pytest.mark.parametrize("tests", [1, 3, 6, 20, 200])
@pytest.mark.parametrize("accuracy", [0.5, 0.9])
def test_of_two_equal_models_one_is_seldom_called_better(tests, accuracy):
    new, active = np.random.default_rng(0).random((2, 500, tests)) < accuracy
    shares = zip((new > active).mean(axis=1), (new < active).mean(axis=1), strict=True)
    assert np.mean([finding(*each, tests) == "better" for each in shares]) <= 0.05


def test_a_model_that_calls_more_objects_unknown_is_not_better():
    scores = {"new": {"fused": 1, "named": 0.4}, "active": {"fused": 0.5, "named": 0.5}}
    change = {"fused": (0.2, 0.7), "named": (-0.3, 0.1)}
    assert (
        Comparison(active_id=1, samples=9, split="", change=change, **scores).finding == "unclear"
    )


def test_model_labelled_samples_are_never_held_out():
    mugs, caps = ([sample(label, key) for key in "ab"] for label in ("mug", "cap"))
    split = validation_split(mugs + [replace(each, model_labelled=True) for each in caps])
    assert (split.train.tolist(), split.validation.tolist()) == ([0, 2, 3], [1])
