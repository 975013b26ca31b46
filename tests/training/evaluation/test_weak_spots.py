import numpy as np

from core.models.heads import CONFUSION, Heads
from training.evaluation.weak_spots import confusions, new_weak_spots


def heads(classes, *rows):
    return Heads(tuple(classes), ("color",), False, {CONFUSION: np.float32(rows)})


def test_a_lesson_that_confuses_two_classes_is_told_once():
    before, after = heads("ab", [20, 0], [0, 20]), heads("abc", [12, 0, 8], [0, 20, 0], [1, 0, 19])
    (spot,) = new_weak_spots(before, after)
    assert spot.text.startswith("“a” is taken for “c” in 8 of 20 views. Teach both again")
    assert not new_weak_spots(after, after)
    assert not new_weak_spots(after, heads("abz", *after.tensors[CONFUSION]))


def test_a_class_that_loses_a_little_to_several_is_weakened():
    before = heads("abc", [20, 0, 0], [0, 20, 0], [0, 0, 20])
    after = heads("abc", [16, 2, 2], [0, 39, 1], [0, 1, 19])
    assert not confusions(after)
    (spot,) = new_weak_spots(before, after)
    assert "“a”: 16 of its 20 views are recognised, down from 20" in spot.text
