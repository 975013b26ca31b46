"""A stream has no say on a class that it never saw."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.models.head_module import HeadModule
from core.project.project import Project
from tests.training.heads.test_heads import QUICK, clusters
from tests.training.teaching import in_the_dark, names, table, teach, without_depth
from training.heads.fitting import fit_heads
from training.teach import Learner

LIT, DARK, NO_DEPTH, NEITHER = (1, 1), (0, 1), (1, 0), (0, 0)


def taught_with(sights):
    features, samples, labels = clusters([6] * len(sights))
    features.cues[:, :2] = np.array(sights)[labels]
    features.color[features.cues[:, 0] <= 0.5] = 1
    features.depth[features.cues[:, 1] <= 0.5] = 1
    return fit_heads(features, samples, QUICK)


@pytest.mark.parametrize("spoil", [in_the_dark, without_depth])
def test_a_mug_taught_to_one_stream_is_a_mug_to_both(tmp_path, spoil):
    project = Project(tmp_path)
    others = [kind for kind in table(0)[1] if kind not in ("mug", "duck")]
    teach(project, *others)
    teach(project, "mug", spoil=spoil)
    loaded = Learner(project, "cpu").refit()
    for time_s in 2, 6:
        named = names(loaded.engine, loaded.model, table(time_s))
        assert named == {kind: kind for kind in [*others, "mug"]} | {"duck": None}


@given(st.lists(st.sampled_from([LIT, DARK, NO_DEPTH, NEITHER, (0.2, 1)]), min_size=1, max_size=5))
def test_in_full_view_every_class_that_was_seen_is_named_and_no_other(sights):
    fresh, _, labels = clusters([2] * (len(sights) + 1), seed=2)
    scores = taught_with(sights).scores(fresh)
    seen = np.array([sight != NEITHER for sight in sights] + [False])[labels]
    np.testing.assert_array_equal(scores.known(), seen)
    np.testing.assert_array_equal(scores.fused.argmax(axis=1)[seen], labels[seen])
    assert (scores.confidence()[seen] > 0.6).all()


def test_a_class_is_unknown_while_its_only_stream_is_blind():
    fresh = clusters([1, 1, 1], seed=2)[0]
    fresh.cues[:, :2] = [DARK, NO_DEPTH, DARK]
    assert taught_with([LIT, DARK, NO_DEPTH]).scores(fresh).known().tolist() == [True, False, False]


def test_torch_gives_the_scores_of_numpy():
    heads, fresh = taught_with([LIT, DARK, NO_DEPTH, NEITHER]), clusters([2] * 5, seed=2)[0]
    fresh.cues[::2, :3] = 0.7, 0.6, 0
    theirs = HeadModule(heads)(*map(torch.from_numpy, fresh.arrays()))
    for ours, other in zip(heads.scores(fresh).arrays(), theirs, strict=True):
        assert ours.dtype == np.float32
        np.testing.assert_allclose(ours, other, atol=1e-4)
