"""Carrying a close look's masks forward to later frames."""

from core.frame import Box, Frame, Region
from core.regions.cloud import Cloud
from core.regions.motion import Motion, carried
from core.regions.sighting import Sighting
from core.regions.template import Template

ALIKE = 0.65  # a template's score
REACH = 0.3  # of its size, from where it is expected


class Carried:
    def __init__(self, frame: Frame, region: Region) -> None:
        self.region = region  # in the frame that was looked at
        self.box = region.box  # where it is, or is expected
        self._template = Template(frame, region.box)
        self._strayed = 0.0, 0.0  # from the background

    def is_untouched(self, since: Motion) -> bool:
        return since.is_still and not since.changed_share(self.region.box)

    def find(self, frame: Frame, cloud: Cloud, since: Motion) -> Sighting | None:
        """`since` is the motion from the frame that was looked at to this one."""
        if self.is_untouched(since):
            self.box, self._strayed = self.region.box, (0, 0)
            return Sighting.of(cloud, self.region)
        with_background = carried(self.region.box, since.transform)
        self.box = with_background.moved(*self._strayed)
        match = self._template.find(frame, self.box, REACH)
        if match.score < ALIKE and since.changed_share(self.box.intersection(frame.bounds)):
            return None
        if match.score >= ALIKE:
            self.box, self._strayed = match.box, _offset(with_background, match.box)
        shown = self.region.fitted(self.box).cut_to(frame.bounds)
        is_mostly_shown = shown and shown.box.area > self.box.area / 3
        return Sighting.of(cloud, shown) if shown and is_mostly_shown else None


def _offset(old: Box, new: Box) -> tuple[float, float]:
    return new.centre[0] - old.centre[0], new.centre[1] - old.centre[1]
