"""What a class means: this very object or things of its kind, and so which aspects count for it."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.frame import Floats
from core.samples import Scope

OBJECT = {"look": 1.9, "palette": 2.3, "form": 0.1, "size": 0.4, "bulges": 1.0}
KIND = {"look": 4.0, "palette": 0.0, "form": 1.6, "size": 0.0, "bulges": 0.0}
# Most pairs of one object's views lie within the first squared distance; those of several do not
# lie within the second.
SPREADS = {"palette": (0.85, 1.1), "size": (0.7, 1.2)}
MOST_PAIRS = 0.7


def holding(spreads: Floats, aspect: str, scopes: Sequence[Scope]) -> Floats:
    """For each class, from 0 to 1: how far all that it stands for are alike in this aspect."""
    shown = np.interp(spreads, SPREADS[aspect], (1, 0))
    said = np.array(scopes)
    return np.select([said == "object", said == "kind"], [1, 0], shown).astype(np.float32)


def breadth(holds: Mapping[str, Floats]) -> Floats:
    """For each class, from 0 for one object to 1 for a kind."""
    kept = np.average(list(holds.values()), axis=0, weights=[OBJECT[name] for name in holds])
    return (1 - kept).astype(np.float32)


def weights(holds: Mapping[str, Floats]) -> dict[str, Floats]:
    """Of each aspect, for each class."""
    widened = {name: 1 - holds[name] if name in holds else breadth(holds) for name in OBJECT}
    return {name: OBJECT[name] + (KIND[name] - OBJECT[name]) * widened[name] for name in OBJECT}
