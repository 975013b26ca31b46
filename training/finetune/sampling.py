"""Which samples make up the batch of a given step."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Chooser = Callable[[int, int], Rows]  # from a step and a batch size to places among the labels


def shuffled(labels: Rows, seed: tuple[int, int]) -> Chooser:
    """Every sample once per pass, in a new order each time."""

    def choose(step: int, size: int) -> Rows:
        epochs, places = np.divmod(np.arange(step * size, (step + 1) * size), len(labels))
        orders = [
            np.random.default_rng((*seed, epoch, 0)).permutation(len(labels))
            for epoch in range(epochs[0], epochs[-1] + 1)
        ]
        return np.stack(orders)[epochs - epochs[0], places]

    return choose


def balanced(labels: Rows, seed: tuple[int, int]) -> Chooser:
    """Every class equally often, however few samples it has."""
    by_class = np.argsort(labels, kind="stable")
    _, starts, counts = np.unique(labels[by_class], return_index=True, return_counts=True)
    choose_classes = shuffled(counts, seed)

    def choose(step: int, size: int) -> Rows:
        classes = choose_classes(step, size)
        rng = np.random.default_rng((*seed, step, 2))
        return by_class[starts[classes] + rng.integers(counts[classes])]

    return choose
