import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.models import cues
from core.models.heads import Features, Layer
from core.system.errors import UserError
from tests.benchmarks.accuracy_naming import calibration_error
from tests.benchmarks.demo_model import described
from training.datasets.holdout import evenly_thinned, folds, hold_out
from training.heads.fitting import backpropagated_heads, fit_heads, label_doubts
from training.recipes.files import load_recipe

QUICK = load_recipe("quick").architecture


def clusters(counts, spread=0.4, seed=1):
    """Features scattered about one centre per class, and their samples."""
    labels, rng = np.repeat(np.arange(len(counts)), counts), np.random.default_rng(seed)
    streams = []
    for width in QUICK.color.width, QUICK.depth.width:
        centres = np.random.default_rng(width).normal(size=(len(counts), width))
        streams.append(np.float32(centres[labels] + spread * rng.normal(size=(len(labels), width))))
    samples = [described(f"class {label:03}", 0, row) for row, label in enumerate(labels)]
    measured = np.ones((len(labels), cues.COUNT), np.float32)
    for columns, scale in (cues.PALETTE, 0.1), (cues.BULGES, 0.15), (cues.SIZE, 0.2):
        width = columns.stop - columns.start
        centres = np.random.default_rng(width).normal(size=(len(counts), width))
        measured[:, columns] = scale * (
            centres[labels] + spread * rng.normal(size=(len(labels), width))
        )
    return Features(*streams, measured), samples, labels


@given(st.lists(st.integers(1, 40), min_size=1, max_size=8))
def test_any_mix_of_class_sizes_is_learnt_and_strangers_are_not(counts):
    features, samples, _ = clusters(counts)
    fresh, _, labels = clusters([3] * (len(counts) + 1), seed=2)
    scores, taught = fit_heads(features, samples, QUICK).scores(fresh), labels < len(counts)
    np.testing.assert_array_equal(scores.fused.argmax(axis=1)[taught], labels[taught])
    np.testing.assert_array_equal(scores.known(), taught)


def test_a_small_class_is_not_drowned_by_a_large_one():
    features, samples, _ = clusters([900, 20], spread=3)
    fresh, _, labels = clusters([100, 100], spread=3, seed=2)
    guesses = fit_heads(features, samples, QUICK).scores(fresh).fused.argmax(axis=1)
    assert (guesses == labels)[labels == 1].mean() > 0.9


def test_scores_are_calibrated_where_classes_overlap():
    features, samples, _ = clusters([150] * 4, spread=12)
    fresh, _, labels = clusters([500] * 4, spread=12, seed=2)
    fused = fit_heads(features, samples, QUICK).scores(fresh).fused
    right = fused.argmax(axis=1) == labels
    assert 0.5 < right.mean() < 0.9
    assert calibration_error(fused.max(axis=1), right) < 0.07


def test_fusion_learns_to_pass_over_a_useless_stream():
    features, samples, _ = clusters([60] * 4, spread=4)
    np.random.default_rng(0).shuffle(features.color)
    features.cues[:] = 1
    color_gain, depth_gain = fit_heads(features, samples, QUICK).tensors["fusion.0.weight"][0, ::4]
    assert depth_gain > 3 * color_gain


def test_a_short_lesson_is_not_drowned_by_long_recordings_of_another_instance():
    features, _, labels = clusters([900, 4, 300, 300])
    names = ["mug", "mug", "cap", "can"]
    sessions = np.where(labels == 0, np.arange(len(labels)) % 12 + 4, labels)
    samples = [described(names[label], sessions[row], row) for row, label in enumerate(labels)]
    fresh, _, labels = clusters([20] * 5, seed=2)
    scores = fit_heads(features, samples, QUICK).scores(fresh)
    np.testing.assert_array_equal(scores.known(), labels < 4)
    assert (scores.fused.argmax(axis=1)[labels == 1] == 2).all()


def test_one_pair_of_look_alikes_barely_moves_the_threshold():
    features, samples, labels = clusters([30] * 6)
    before = fit_heads(features, samples, QUICK).tensors["classes.thresholds"]
    for stream in features.color, features.depth, features.cues[:, cues.SHAPE.start :]:
        stream[labels == 1] = stream[labels == 0] + 0.3 * stream[labels == 1]
    after = fit_heads(features, samples, QUICK).tensors["classes.thresholds"]
    assert after == pytest.approx(before, abs=0.15)


def test_views_taught_in_the_dark_do_not_blur_a_class_in_the_light():
    features, samples, _ = clusters([60, 60])
    dark = np.arange(120) % 3 > 0
    lit = fit_heads(features[~dark], samples[::3], QUICK)
    features.color[dark], features.cues[dark, 0] = 1, 0
    fresh = clusters([20, 20], seed=2)[0]
    fresh.cues[:, 1] = 0  # colour alone judges
    mixed = fit_heads(features, samples, QUICK)
    assert mixed.scores(fresh).familiarity == pytest.approx(lit.scores(fresh).familiarity, abs=0.05)


def test_a_class_taught_in_poor_light_is_known_beside_a_large_well_lit_one():
    features, samples, labels = clusters([600, 20])
    features.cues[labels == 1, 0] = 0.4
    assert fit_heads(features, samples, QUICK).scores(clusters([5, 5], seed=2)[0]).known().all()


def test_identical_samples_can_be_fitted():
    features, samples, _ = clusters([700, 700], spread=0)
    assert fit_heads(features, samples, QUICK).scores(features[[0, -1]]).known().all()


def test_depth_only_data_leaves_colour_out():
    features, _, labels = clusters([5, 5])
    samples = [described(str(label), 0, row, color=False) for row, label in enumerate(labels)]
    heads = fit_heads(features, samples, QUICK)
    assert heads.streams == ("depth",)
    np.testing.assert_allclose(heads.scores(features).fused, heads.scores(features).depth)


def test_backpropagated_classifiers_are_used_as_they_were_trained():
    features, samples, _ = clusters([5, 5])
    rng = np.random.default_rng(0)
    hidden, last = (
        Layer(rng.normal(size=shape) / 9, rng.normal(size=shape[0]))
        for shape in [(8, 1152), (2, 8)]
    )
    heads = backpropagated_heads({"fusion": [hidden, last]}, features, samples, QUICK)
    joined = np.hstack([features.color, features.depth])
    odds = np.exp(np.maximum(joined @ hidden.weight.T + hidden.bias, 0) @ last.weight.T + last.bias)
    np.testing.assert_allclose(heads.scores(features).fused, odds / odds.sum(1)[:, None], atol=1e-5)


def test_a_wrong_label_is_doubted_most():
    features, samples, _ = clusters([30, 30])
    samples[40] = described("class 000", 0, 40)
    assert label_doubts(features, samples, QUICK).argmax() == 40


def test_no_samples_is_a_message():
    with pytest.raises(UserError, match="nothing to learn"):
        fit_heads(clusters([1])[0][:0], [], QUICK)


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 3), st.integers(1, 30)), max_size=8)
)
def test_validation_holds_out_whole_groups_or_a_last_stretch(runs):
    samples = [described(label, group, n) for label, group, count in runs for n in range(count)]
    split, fold_of = hold_out(samples), folds(samples, 3)
    for label in {sample.label for sample in samples}:
        train, held = (
            [r for r in rows if samples[r].label == label]
            for rows in (split.train, split.validation)
        )
        assert train
        if len({sample.group for sample in samples if sample.label == label}) > 1:
            assert held
            assert not {samples[r].group for r in train} & {samples[r].group for r in held}
            pairs = {(samples[r].group, fold_of[r]) for r in train + held}
            assert len(pairs) == len(dict(pairs))
        elif held:
            assert max(train) < min(held)
            assert "contiguous stretch" in split.description


def test_thinning_keeps_short_lessons_and_small_classes_whole():
    runs = ("mug", "recording", 900), ("mug", "lesson", 12), ("cap", "lesson", 30)
    samples = [described(label, group, n) for label, group, count in runs for n in range(count)]
    rows = evenly_thinned(samples, 400)
    assert list(rows[-42:]) == list(range(900, 942))
    assert len(rows) == 230
    assert np.diff(rows).max() <= 5
    assert len(evenly_thinned(samples, 1000)) == len(samples)
