"""Carrying a close look's masks forward to later frames."""

from core.frame import Box, Doubles, Frame, Region
from core.regions.cloud import Cloud
from core.regions.motion import Motion, carried
from core.regions.sighting import Sighting
from core.regions.template import Template

ALIKE = 0.65  # a template's score
RECEDED = 1.5  # times its distance
REACH = 0.3  # of its size, from where it is expected


class Carried:
    def __init__(self, frame: Frame, cloud: Cloud, region: Region) -> None:
        self.region = region  # in the frame that was looked at
        self.box = region.box  # where it is, or is expected
        self._template = Template(frame, region.box)
        self._appearance = Sighting.of(cloud, region).appearance
        self._strayed = 0.0, 0.0  # from the background

    def is_untouched(self, since: Motion) -> bool:
        return since.is_still and not since.changed_share(self.region.box)

    def find(self, frame: Frame, cloud: Cloud, since: Motion, moved: Doubles) -> Sighting | None:
        """`since` compares this frame with the one that was looked at.

        `moved` is the background's motion, added up frame by frame, which holds further.
        """
        if self.is_untouched(since):
            self.box, self._strayed = self.region.box, (0, 0)
            return Sighting.of(cloud, self.region)
        with_background = carried(self.region.box, moved)
        self.box = with_background.moved(*self._strayed)
        match = self._template.match(frame, self.box, REACH)
        if match.score < ALIKE:
            return None
        self.box, self._strayed = match.box, _offset(with_background, match.box)
        shown = self.region.fitted(self.box).cut_to(frame.bounds)
        if shown is None or shown.box.area < self.box.area / 3:
            return None
        # The box of a thin thing is mostly background, which goes on matching when it has gone.
        seen, before = Sighting.of(cloud, shown), self._appearance
        was_m, is_m = before.distance_m, seen.appearance.distance_m
        has_gone = was_m > 0 and not 1 / RECEDED < is_m / was_m < RECEDED
        return None if has_gone or before.has_other_colors(seen.appearance) else seen


def _offset(old: Box, new: Box) -> tuple[float, float]:
    return new.centre[0] - old.centre[0], new.centre[1] - old.centre[1]
