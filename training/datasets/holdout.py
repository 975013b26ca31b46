"""Choosing samples to validate on. Neighbouring frames are near copies, so never at random."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.samples import Sample
from core.system.wording import counted

Indices = NDArray[np.intp]

HELD_OUT = 0.2
MOST_HELD_OUT = 2 / 3
GAP = 0.05  # of a lone session: left unused between the stretches, whose ends look alike
FEWEST_TO_SPLIT = 5
FEWEST_KEPT = 100  # of a class that is thinned


@dataclass(frozen=True)
class Split:
    train: Indices
    validation: Indices  # empty where there is too little data
    description: str


def hold_out(samples: Sequence[Sample]) -> Split:
    """Each class's newest sessions or instances, or else the last stretch of its only one."""
    train: list[int] = []
    validation: list[int] = []
    whole = stretched = 0
    for groups in _groups_by_class(samples):
        # A long recording after a short lesson would leave next to nothing to train on.
        if len(groups[-1]) > MOST_HELD_OUT * sum(map(len, groups)):
            groups.reverse()
        rows = [row for group in groups for row in group]
        if len(groups) > 1:
            held, whole = _last_groups(groups, HELD_OUT * len(rows)), whole + 1
            train += rows[:-held]
            validation += rows[-held:]
        elif len(rows) >= FEWEST_TO_SPLIT:
            held, stretched = round(HELD_OUT * len(rows)), stretched + 1
            train += rows[: -held - int(GAP * len(rows))]
            validation += rows[-held:]
        else:
            train += rows
    return Split(_sorted(train), _sorted(validation), _describe(whole, stretched))


def folds(samples: Sequence[Sample], count: int) -> Indices:
    """A fold for each sample. Groups stay whole, unless one is all that its class has."""
    numbers = np.zeros(len(samples), np.intp)
    for groups in _groups_by_class(samples):
        stretches = [part.tolist() for part in np.array_split(groups[0], count)]
        parts = groups if len(groups) > 1 else stretches
        for number, rows in enumerate(parts):
            numbers[rows] = number % count
    return numbers


def evenly_thinned(samples: Sequence[Sample], wanted: int) -> Indices:
    """About `wanted` rows. Large groups give way, so that a short lesson is kept whole."""
    kept: list[int] = []
    classes = _groups_by_class(samples)
    for groups in classes:
        room = len(samples) if len(samples) <= wanted else max(wanted // len(classes), FEWEST_KEPT)
        for done, rows in enumerate(sorted(groups, key=len)):
            count = min(len(rows), max(room // (len(groups) - done), 1))
            kept += [rows[place * len(rows) // count] for place in range(count)]
            room -= count
    return _sorted(kept)


def _groups_by_class(samples: Sequence[Sample]) -> list[list[list[int]]]:
    rows: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, sample in enumerate(samples):
        rows[sample.label][sample.group].append(row)
    return [list(groups.values()) for groups in rows.values()]


def _last_groups(groups: list[list[int]], wanted: float) -> int:
    """How many samples the last groups hold, taking as many as come closest to `wanted`."""
    totals = np.cumsum([len(group) for group in groups[:0:-1]])
    return int(totals[np.abs(totals - wanted).argmin()])


def _sorted(rows: list[int]) -> Indices:
    return np.array(sorted(rows), np.intp)


def _describe(whole: int, stretched: int) -> str:
    parts = []
    if whole:
        parts.append(f"whole sessions or instances of {counted(whole, 'class')}")
    if stretched:
        parts.append(
            f"a contiguous stretch of the only session of {counted(stretched, 'class')},"
            " which flatters the score"
        )
    return "; ".join(parts) or "nothing: there are too few samples"
