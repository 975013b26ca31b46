"""Teaching one object: keeping the views of it that differ, and saying what is still missing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.frame import Frame, Region
from core.project.contents import ClassInfo
from core.project.correcting import Claim, overrule
from core.project.glimpses import SIDE, glimpse, is_among
from core.project.history import Addition
from core.project.names import clean_name
from core.project.project import Project
from core.project.recorder import Labelled, Recorder

ENOUGH_VIEWS = 20
IMBALANCE = 10  # the largest class may have this many times the samples of another

_REMEMBERED = 512


class Lesson(Recorder):
    """Each lesson is a session of its own, saved as it goes."""

    def __init__(self, project: Project, label: str) -> None:
        super().__init__(project, label, "taught")
        self.label = clean_name(label)
        self.views = 0
        self._kept = np.empty((_REMEMBERED, SIDE, SIDE, 4), np.float32)

    def offer(self, frame: Frame, region: Region, *, wait: bool = False) -> bool:
        """Save this view unless it is nearly one that was saved before. Returns whether it was."""
        view = glimpse(frame, region)
        if is_among(view, self._kept[: self.views]):
            return False
        if not self.add(frame, [(self.label, region)], wait=wait):
            return False
        self._kept[self.views % _REMEMBERED] = view
        self.views += 1
        return True

    def _begun(self, frame: Frame, labelled: Labelled, step: Addition) -> None:
        """Or an object that was once ignored would stay unknown where it stands."""
        for label, region in labelled:
            overrule(self._project, frame, region, Claim(label, holds=True), step)


@dataclass(frozen=True)
class Hint:
    class_id: int
    text: str


def hints(classes: Sequence[ClassInfo]) -> list[Hint]:
    """At most one for each class, the most pressing first."""
    most = max((info.count for info in classes), default=0)
    ranked = []
    for info in classes:
        if info.count < ENOUGH_VIEWS:
            rank, advice = 0, "needs more views: turn it while you teach"
        elif info.sessions < 2:
            rank, advice = 1, "needs a second session for validation: teach it in another place"
        elif info.count * IMBALANCE < most:
            rank, advice = 2, "has far fewer views than other classes: teach it some more"
        else:
            continue
        ranked.append((rank, info.count, Hint(info.id, f"“{info.name}” {advice}.")))
    return [hint for *_, hint in sorted(ranked, key=lambda each: each[:2])]
