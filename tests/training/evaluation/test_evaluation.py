from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.frame import Intrinsics
from core.models import cues
from core.models.heads import Features
from core.samples import FrameFiles, Sample
from training.evaluation.scoring import Evaluation, Verdict, evaluate
from training.heads.fitting import fit_heads
from training.recipes.files import load_recipe

LOOKS = {"bowl": 0, "cap": 1, "mug": 2, "odd": 3}


def sample(label, key="key", color=Path("color.png")):
    return Sample(key, label, key, FrameFiles(color, Path("depth.png"), Intrinsics(1, 1, 0, 0)))


def features(color, depth):
    """Each look lies along an axis of its own."""
    rng = np.random.default_rng(0)
    streams = (
        np.eye(8)[[LOOKS[look] for look in looks]] + rng.normal(0, 0.05, (len(looks), 8))
        for looks in (color, depth)
    )
    measured = np.ones((len(color), cues.COUNT), np.float32)
    measured[:, cues.PALETTE] = np.eye(cues.COUNT - cues.PALETTE.start)[[LOOKS[n] for n in color]]
    return Features(*map(np.float32, streams), measured)


@pytest.fixture(scope="module")
def heads():
    labels = ["bowl", "cap", "mug"] * 12
    samples = [sample(label, str(row)) for row, label in enumerate(labels)]
    return fit_heads(features(labels, labels), samples, load_recipe("quick").architecture)


def test_each_stream_and_the_unknown_decision_are_scored_apart(heads):
    samples = [sample("Mug "), sample("mug"), sample("BOWL"), sample("stapler")]
    looks = features(color=["mug", "cap", "bowl", "odd"], depth=["mug", "cap", "bowl", "odd"])
    scored = evaluate(heads, looks, samples).as_json()

    assert scored["accuracy"] == pytest.approx({"fused": 2 / 3, "color": 2 / 3, "depth": 2 / 3})
    assert scored["recall"] == {"bowl": 1, "mug": 0.5}
    assert scored["mean_recall"] == 0.75
    assert scored["confusion"] == {"bowl": {"bowl": 1}, "mug": {"mug": 1, "cap": 1}}
    assert scored["untaught_rejected"] == 1

    split = evaluate(heads, features(color=["mug"], depth=["cap"]), [sample("mug")])
    assert (split.accuracy["color"], split.accuracy["depth"]) == (1, 0)
    assert split.untaught_rejected is None


def test_a_strangers_confidence_is_the_low_one_of_live_use(heads):
    looks = features(["odd"], ["odd"])
    (verdict,) = evaluate(heads, looks, [sample("mug")]).verdicts
    assert verdict.confidence == heads.scores(looks).confidence()[0] < 1 / 3


def test_a_stream_that_the_data_lacks_has_no_score(heads):
    scored = evaluate(heads, features(["odd"], ["mug"]), [sample("mug", color=None)])
    assert (scored.accuracy["color"], scored.accuracy["depth"]) == (None, 1)


NAMES = st.sampled_from("abcd")


@given(st.lists(st.tuples(NAMES | st.none(), NAMES, st.floats(0, 1))))
def test_the_figures_agree_with_each_other(outcomes):
    scored = Evaluation(
        [
            Verdict(sample("x"), truth, given, None, given, confidence, known=True)
            for truth, given, confidence in outcomes
        ]
    )
    taught = sum(truth is not None for truth, _, _ in outcomes)
    right = sum(truth == given for truth, given, _ in outcomes)

    assert scored.accuracy["fused"] == (right / taught if taught else None)
    assert sum(each.recall * each.size for each in scored.classes) == pytest.approx(right)
    assert sum(each.size for each in scored.classes) == taught
    confidences = [mistake.confidence for mistake in scored.mistakes]
    assert len(confidences) == taught - right
    assert confidences == sorted(confidences, reverse=True)
