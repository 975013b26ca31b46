from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.frame import Box, Intrinsics
from core.samples import FrameFiles, Sample
from training.evaluation.hands_free import HandsFree, Reported, Share, judge, match

FILES = FrameFiles(None, Path("depth.png"), Intrinsics(500, 500, 320, 240))


def slot(number):
    return Box(100 * number, 0, 100 * number + 80, 80)


def scored(labels, reported, taught=("Mug", "can")):
    samples = [Sample(str(n), label, "one", FILES, slot(n)) for n, label in enumerate(labels)]
    return HandsFree(judge(FILES, samples, reported, taught))


def test_every_outcome_is_counted_where_it_belongs():
    scores = scored(
        ["mug", "mug", "mug", "can", "duck", "duck"],
        [
            Reported(slot(0), "Mug", 0.9),
            Reported(Box(0, 0, 30, 30), "Mug", 0.6),  # its handle
            Reported(slot(1), "can", 0.8),
            Reported(slot(2)),
            Reported(slot(4), "can", 0.7),
            Reported(slot(5)),
            Reported(slot(9)),
        ],
    )
    assert (scores.recall, scores.precision) == (Share(5, 6), Share(5, 7))
    assert (scores.rightly_named, scores.wrong_names) == (Share(1, 4), Share(3, 4))
    assert (scores.duplicates, scores.strangers_unknown) == (Share(1, 7), Share(1, 2))
    assert scores.classes == {
        "can": {"missed": 1},
        "Mug": {"right": 1, "misnamed": 1, "unknown": 1},
    }
    worst_first = ["misnamed", "misnamed", "duplicate", "unknown", "missed", "stray"]
    assert [case.outcome for case in scores.mistakes] == worst_first
    assert scores.calibration_error == pytest.approx((0.1 + 0.6 + 0.8 + 0.7) / 4)


def test_of_two_boxes_on_one_object_only_one_is_right():
    exact, loose = Reported(slot(0), "can", 0.9), Reported(slot(0).grown(0.1), "Mug", 0.9)
    scores = scored(["mug"], [exact, loose, replace(loose, confidence=0.5)])
    assert (scores.rightly_named, scores.wrong_names) == (Share(1, 1), Share(2, 3))
    assert scores.duplicates == Share(2, 3)


def test_nothing_found_has_no_precision():
    scores = scored(["mug"], []).as_json()
    assert (scores["recall"], scores["precision"], scores["calibration_error"]) == (0, None, None)


named_boxes = st.lists(
    st.tuples(st.sampled_from("ab"), st.integers(0, 12).map(lambda x: Box(x, 0, x + 10, 10))),
    min_size=4,
    max_size=4,
)


@given(named_boxes, named_boxes)
def test_no_other_pairing_has_more_pairs_or_then_more_right_names(truths, found):
    def worth(pairs):
        close = [(a, b) for a, b in pairs if truths[a][1].iou(found[b][1]) >= 0.5]
        return len(close), sum(truths[a][0] == found[b][0] for a, b in close)

    pairs = match(truths, [Reported(box, name) for name, box in found])
    best = max(worth(enumerate(order)) for order in permutations(range(4)))
    assert worth(pairs.items()) == best
    assert len(set(pairs.values())) == len(pairs) == best[0]
