"""Naming where some classes were taught to one stream alone: in the dark, or without depth.

A stream has no vote on a class that it never saw. So the stream that did see such a class weighs it
against the classes that both saw, and each group of classes claims an object only as far as the
object is familiar to it. Like the heads, this runs on NumPy arrays and on torch tensors.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

Array = Any  # of NumPy or of torch
NEVER = -1e4  # a logit


class Group(NamedTuple):
    """The classes that the same streams saw, and what those streams make of each object."""

    members: Array  # 1 or 0 for each class
    logits: Array  # of all the classes


def weigh_groups(
    xp: Any, shared: Group, single_stream: Sequence[Group], log_chances: Array
) -> Array:
    """Each object's logits. `log_chances` are of its being no stranger to each class."""
    groups, any_shared = (shared, *single_stream), xp.amax(shared.members, axis=0)
    logits = NEVER * (1 - sum(group.members for group in groups))
    for group in groups:
        # The shared classes are the common reference. With none, familiarity alone decides.
        reference = shared.members + (1 - any_shared) * group.members
        odds = group.logits - _log_sum(xp, group.logits + NEVER * (1 - reference))
        claim = xp.amax(log_chances + NEVER * (1 - group.members), axis=1, keepdims=True)
        logits = logits + group.members * (odds + claim)
    return logits


def _log_sum(xp: Any, logits: Array) -> Array:
    top = xp.amax(logits, axis=1, keepdims=True)
    return top + xp.log(xp.exp(logits - top).sum(axis=1, keepdims=True))
