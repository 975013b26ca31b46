"""Keeping a drawn box on its own object, and losing it rather than passing it to another.

A view counts as the object only if it continues the last one, or repeats an earlier one closely.
"""

from collections.abc import Sequence
from typing import NamedTuple

from core.frame import Box, Frame, Region
from core.regions.appearance import Appearance
from core.regions.findings import Findings
from core.regions.motion import MOST_CHANGED, STILL, Motion, carried
from core.regions.sighting import Sighting, is_covered
from core.regions.template import Match, Template

LOOSEST = 0.25  # a box may be drawn twice as wide and high as its object
MOSTLY = 0.7
LEAST_SHOWN = 0.3  # of an object that is leaving the picture
SAME_PLACE = 0.5  # the overlap of two boxes
STEADY = 0.9  # of the picture stays in view of a camera that has shown nothing new
BRIEF_S = 0.25  # a shorter absence is only noise
CLOSE = 0.88  # a template's score
REGROWN = 1.3  # of its largest size so far: anything larger has taken in a neighbour
SAME_SIZE = 1.2  # in the units of `Appearance.change`
# The most doubt that is borne, in the units of `_doubt`.
CONTINUING, BACK_IN_PLACE, BACK_ELSEWHERE = 2.4, 1.6, 1.0
BY_PICTURE_ALONE = 0.7  # of those, where no part confirms the outline


def drawn_object(drawn: Region, parts: Sequence[Sighting]) -> Sighting | None:
    """The one part that a drawn box is around, or that has the outline, if there is one."""
    box = drawn.box
    if drawn.mask is not None:
        best = max(parts, key=lambda part: part.box.iou(box), default=None)
        return best if best and best.box.iou(box) > MOSTLY else None
    inside = {part: part.mask.sum() for part in parts if is_covered(part.box, [box])}
    best = max(inside, key=inside.__getitem__, default=None)
    is_alone = best and inside[best] > MOSTLY * sum(inside.values())
    return best if best and is_alone and best.box.iou(box) >= LOOSEST else None


class _View(NamedTuple):
    appearance: Appearance
    template: Template


class Follower:
    def __init__(self, frame: Frame, seen: Sighting, is_part: bool) -> None:
        self._is_part = is_part  # the finder singled it out, and will probably do so again
        self._solid = seen.solid  # if so, only something that stands out can be it
        self._last = _View(seen.appearance, Template(frame, seen.box))
        self._whole = self._last  # the last view that the picture's edge did not cut
        self._span_m = seen.appearance.span_m  # the largest so far
        self._extent = seen.box  # where it last was, with what had left the picture
        self._horizon = frame.bounds  # the picture in which it was last outlined, moving with it
        self._panned = STILL  # the background, since it was last in the picture as a whole
        # Since any of it was last seen:
        self._moved, self._unseen_s, self._changed_share = STILL, 0.0, 0.0

    def locate(
        self,
        frame: Frame,
        findings: Findings,
        motion: Motion,
        newcomers: Sequence[Sighting],
        neighbours: Sequence[Box],
    ) -> Sighting | None:
        """`newcomers` came while it was away. `neighbours` are other objects, however alike."""
        self._moved, self._panned = motion.transform @ self._moved, motion.transform @ self._panned
        self._unseen_s += motion.gap_s
        self._changed_share = max(self._changed_share, motion.changed_share(frame.bounds))
        expected, template = carried(self._extent, self._moved), self._last.template
        if self._unseen_s <= max(BRIEF_S, motion.gap_s):
            # A held object goes with the camera, but after a jump another may be in its place.
            places = {expected, expected if self._was_cut else self._extent}
            match = max(template.find(frame, place, reach=1) for place in places)
            seen = self._at_match(frame, findings, match, CONTINUING)
            seen = seen or self._in_place(places, findings.parts)
        else:
            match = template.find(frame, expected, reach=0.5)
            seen = self._at_match(frame, findings, match, BACK_ELSEWHERE)
        if seen and any(seen.box.iou(box) > SAME_PLACE for box in neighbours):
            seen = None
        seen = seen or next((e for e in newcomers if self._is_back(frame, e, expected)), None)
        if seen:
            self._learn(frame, seen, match, seen in findings.parts)
        elif match.score >= CLOSE and not _shows_enough(match.box, frame):
            # A sliver is no sample, but it tells where the object will come back from.
            self._last = _View(self._last.appearance, Template(frame, match.box))
            self._extent = match.box
            self._moved, self._unseen_s, self._changed_share = STILL, 0.0, 0.0
        return seen

    @property
    def _was_cut(self) -> bool:
        return self._changed_share > MOST_CHANGED

    def _at_match(
        self, frame: Frame, findings: Findings, match: Match, limit: float
    ) -> Sighting | None:
        """What stands where the last view's picture is now."""
        shown = match.box.intersection(frame.bounds)
        if not _shows_enough(match.box, frame):
            return None
        is_close = match.score >= CLOSE
        may_be_neighbour = self._was_cut and not is_close
        if may_be_neighbour and not self._last.template.is_source_of(frame, match.box):
            return None
        part = max(findings.parts, key=lambda each: each.box.iou(shown), default=None)
        if part and self._fills(part, match) and self._doubt(match, self._last, part) < limit:
            return part
        seen = findings.within(shown)
        has_sunk = self._solid and seen.appearance.distance_m > 0 and not seen.solid
        is_alike = self._doubt(match, self._last, seen) < limit * BY_PICTURE_ALONE
        return seen if is_alike and (is_close or not has_sunk) else None

    def _fills(self, part: Sighting, match: Match) -> bool:
        """The part is the matched object, though more of it may show now."""
        if not (self._is_part or self._whole.appearance.is_cut):
            return False
        horizon = self._horizon.moved(*self._extent.offset_to(match.box))
        shown = match.box.intersection(part.cloud.picture).intersection(horizon)
        seen_before = part.box.intersection(horizon)
        # What looks the same has kept its outline: a change in that is a split or a merger.
        least = MOSTLY if match.score >= CLOSE else SAME_PLACE
        is_entering = self._whole.appearance.is_cut and seen_before.area < 0.9 * part.box.area
        if seen_before.iou(shown) > (LOOSEST if is_entering else least):
            return True
        is_regrown = is_covered(match.box, [part.box]) and not part.is_cut
        return is_regrown and part.appearance.span_m < REGROWN * self._span_m

    def _in_place(self, places: set[Box], parts: Sequence[Sighting]) -> Sighting | None:
        """In the dark, or turned quickly, a solid thing is known by its place and its looks."""
        if not self._is_part or self._was_cut:
            return None
        near = (each for each in parts if max(map(each.box.iou, places)) > SAME_PLACE)
        last = self._last.appearance
        return next((each for each in near if last.may_become(each.appearance)), None)

    def _is_back(self, frame: Frame, seen: Sighting, expected: Box) -> bool:
        """Where it was left or, if the camera has stood still, wherever it has been put."""
        is_near = is_covered(seen.box, [expected.grown(0.5)])
        is_steady = carried(frame.bounds, self._panned).iou(frame.bounds) > STEADY
        may_be_moved = is_steady and not self._whole.appearance.is_cut
        if not (self._is_part and (is_near or may_be_moved)):
            return False
        if self._whole.appearance.resized(seen.appearance) > SAME_SIZE:
            return False
        match = self._whole.template.find(frame, seen.box, reach=0.15)
        doubt = self._doubt(match, self._whole, seen)
        return doubt < (BACK_IN_PLACE if is_near else BACK_ELSEWHERE)

    def _doubt(self, match: Match, known: _View, seen: Sighting) -> float:
        """1 for a score of 0.75, or half of the colours changed. A cut may treble it."""
        unlike = 4 * (1 - match.score) + known.appearance.recoloured(seen.appearance) / 2
        return unlike * min(1 + 4 * self._changed_share, 3)

    def _learn(self, frame: Frame, seen: Sighting, match: Match, is_part: bool) -> None:
        if is_part:
            self._extent = _with_overhang(seen.box, match.box, frame.bounds)
            self._horizon = frame.bounds
        else:
            self._horizon = self._horizon.moved(*self._extent.offset_to(match.box))
            self._extent = match.box
        # Each new template drifts a little, so the old one stays while it matches well.
        is_stale = is_part or match.score < CLOSE
        template = Template(frame, self._extent) if is_stale else self._last.template
        self._last = _View(seen.appearance, template)
        if is_part:
            self._is_part, self._span_m = True, max(self._span_m, seen.appearance.span_m)
            if self._whole.appearance.is_cut or not seen.is_cut:
                self._whole, self._panned = self._last, STILL
        self._moved, self._unseen_s, self._changed_share = STILL, 0.0, 0.0


def _shows_enough(box: Box, frame: Frame) -> bool:
    return box.intersection(frame.bounds).area >= LEAST_SHOWN * box.area


def _with_overhang(box: Box, extent: Box, bounds: Box) -> Box:
    """A part's box, continued where the object is known to go on beyond the picture."""
    if box.iou(extent.intersection(bounds)) < SAME_PLACE:
        return box
    return Box(
        extent.left if extent.left < bounds.left else box.left,
        extent.top if extent.top < bounds.top else box.top,
        extent.right if extent.right > bounds.right else box.right,
        extent.bottom if extent.bottom > bounds.bottom else box.bottom,
    )
