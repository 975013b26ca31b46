"""How fitted heads did on their own samples, each scored as if its session had not been taught."""

from typing import NamedTuple

import numpy as np

from core.models.heads import CONFUSION, Heads

OFTEN = 0.15  # of a class's held-out views


class Recall(NamedTuple):
    right: int
    views: int  # 0 for a class that was shown too briefly to hold anything out


class LookAlikes(NamedTuple):
    taught: str
    taken_for: str
    mistakes: int
    views: int  # of `taught`


def recalls(heads: Heads) -> dict[str, Recall]:
    counts = heads.tensors[CONFUSION]
    return {
        name: Recall(int(counts[place, place]), int(counts[place].sum()))
        for place, name in enumerate(heads.classes)
    }


def look_alikes(heads: Heads) -> list[LookAlikes]:
    """The pairs that are hard to tell apart, worst first, each once."""
    counts = heads.tensors[CONFUSION]
    views = counts.sum(axis=1)
    shares = counts / views.clip(1)[:, None]
    np.fill_diagonal(shares, 0)
    pairs: dict[frozenset[int], LookAlikes] = {}
    for a, b in sorted(np.argwhere(shares >= OFTEN).tolist(), key=lambda pair: -shares[*pair]):
        pair = LookAlikes(heads.classes[a], heads.classes[b], int(counts[a, b]), int(views[a]))
        pairs.setdefault(frozenset((a, b)), pair)
    return list(pairs.values())
