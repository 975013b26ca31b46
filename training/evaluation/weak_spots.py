"""Where a model is weak by its own account, and what to show the camera to mend that."""

from dataclasses import dataclass

from core.models.heads import Heads
from core.system.wording import shortened
from training.heads.self_check import look_alikes, recalls

FEWEST_VIEWS = 3  # of a class, that must go wrong before it is worth a warning
NOTABLE_FALL = 0.1  # of a class's views


@dataclass(frozen=True)
class WeakSpot:
    classes: frozenset[str]
    text: str


def confusions(heads: Heads) -> list[WeakSpot]:
    """The worst first."""
    return [
        WeakSpot(
            frozenset((pair.taught, pair.taken_for)),
            f"{_quoted(pair.taught)} is taken for {_quoted(pair.taken_for)} in {pair.mistakes:,} "
            f"of {pair.views:,} views. Teach both again, close up, showing the sides on which "
            "they differ. If they are the same, merge them.",
        )
        for pair in look_alikes(heads)
        if pair.mistakes >= FEWEST_VIEWS
    ]


def new_weak_spots(before: Heads, after: Heads) -> list[WeakSpot]:
    """Pairs that were not confused before, and then other classes that are recognised less."""
    old = {each.classes for each in confusions(before)}
    if len(before.classes) == len(after.classes) and {*before.classes} != {*after.classes}:
        return []  # a class was renamed
    spots = [each for each in confusions(after) if each.classes not in old]
    earlier = recalls(before)
    for name, now in recalls(after).items():
        then = earlier.get(name)
        # A class that has gained views may only have gained harder ones.
        if not (then and 0 < now.views <= then.views) or any(name in s.classes for s in spots):
            continue
        expected = round(then.right * now.views / then.views)
        if expected - now.right >= max(FEWEST_VIEWS, NOTABLE_FALL * now.views):
            text = (
                f"That weakened {_quoted(name)}: {now.right:,} of its {now.views:,} views are "
                f"recognised, down from {expected:,}. Teach it again from more sides, or undo."
            )
            spots.append(WeakSpot(frozenset([name]), text))
    return spots


def _quoted(name: str) -> str:
    return f"“{shortened(name)}”"
