"""What importing a dataset would add to a project, correct in it, and leave out."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from core.frame import Box
from core.project.contents import KnownFrame, SessionInfo, StoredBox
from core.project.project import Project
from core.system.progress import Progress, quietly
from core.system.wording import counted
from training.datasets.dataset import CheckedFrame, Dataset, Label, Returned
from training.datasets.matching import DepthMatcher, Match
from training.datasets.revising import Revision, compare


@dataclass
class ImportPlan:
    """What an import adds to a project, what it corrects, and what it leaves out."""

    dataset: Dataset
    new: dict[str, list[CheckedFrame]] = field(default_factory=dict)  # by group
    begun: dict[str, int] = field(default_factory=dict)  # the sessions that hold part of a group
    corrected: list[tuple[CheckedFrame, Match]] = field(default_factory=list)
    stale: set[str] = field(default_factory=set)  # sessions with copies calibrated otherwise
    known: int = 0  # samples that the project has already
    trashed: int = 0  # samples that are in its trash
    repeated: int = 0  # samples of frames that the dataset holds twice
    revisions: list[Revision] = field(default_factory=list)
    contested: int = 0  # frames whose labels differ, and stay as they are in the project

    def changes_something(self) -> bool:
        return bool(self.new or self.corrected or self.revisions)

    def classes(self) -> Counter[str]:
        """How many samples each class gains."""
        frames = (frame for group in self.new.values() for frame in group)
        return Counter(sample.label for frame in frames for sample in frame.samples)

    def found(self) -> str:
        dataset = self.dataset
        classes = counted(len({sample.label for sample in dataset.samples}), "class")
        return (
            f"Found {counted(len(dataset.samples), 'sample')} of {classes} "
            f"in {counted(len(dataset.frames), 'frame')} ({dataset.layout})."
        )

    def left_out(self) -> list[str]:
        """Why sound samples are not added. The unsound ones are in `dataset.skipped`."""
        reasons = (
            (self.known, "Already in the project: {}."),
            (self.trashed, "In the project's trash: {}. Restore them, or empty it and try again."),
            (self.repeated, "Copies of other frames in the dataset: {}."),
        )
        lines = [text.format(counted(number, "sample")) for number, text in reasons if number]
        second = (
            "The session {} has second copies with another calibration. Delete it if it is wrong."
        )
        return lines + [second.format(session) for session in sorted(self.stale)]

    def contest(self) -> str:
        frames = counted(self.contested, "frame")
        return f"The project has other labels for {frames}, which may be newer and are kept."

    def corrections(self, verb: str) -> list[str]:
        """What changes in the frames that the project has."""
        return self._of_labels(verb) + self._of_calibration(verb)

    def _of_labels(self, verb: str) -> list[str]:
        if not self.revisions:
            return []
        kinds = {"relabelled": 0, "redrawn": 0, "added": 0, "deleted": 0}
        for revision in self.revisions:
            for kind in kinds:
                kinds[kind] += len(getattr(revision, kind))
        told = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number)
        return [f"{verb} the labels of {counted(len(self.revisions), 'frame')}: {told}."]

    def _of_calibration(self, verb: str) -> list[str]:
        if not self.corrected:
            return []
        lines = [
            f"{verb} the calibration of {counted(len(self.corrected), 'frame')}, keeping labels:"
        ]
        old_scales: dict[float, list[float | None]] = defaultdict(list)
        lenses = []
        for frame, match in self.corrected:
            if not match.same_depth:
                old_scales[frame.files.depth_scale].append(match.old_scale)
            if frame.files.intrinsics != match.stored.files.intrinsics:
                lenses.append((match.stored.files.intrinsics, frame.files.intrinsics))
        for scale, olds in old_scales.items():
            old = float(f"{statistics.median([*filter(None, olds)] or [scale]):.4g}")
            change = "depth read again at scale" if old == scale else f"depth scale from {old:g} to"
            lines.append(f"  {change} {scale:g} in {counted(len(olds), 'frame')}")
        if lenses:
            change = "from {} to {}".format(*lenses[0])
            example = "" if len(set(lenses)) == 1 else "such as "
            lines.append(f"  intrinsics in {counted(len(lenses), 'frame')}, {example}{change}")
        return lines


def plan_import(
    project: Project,
    dataset: Dataset,
    progress: Progress = quietly,
    *,
    replace_labels: bool = False,
) -> ImportPlan:
    """`replace_labels` lets the dataset's labels win where the project's may be the newer ones."""
    plan, known = ImportPlan(dataset), project.known_frames()
    sessions = {session.id: session for session in project.sessions()}
    with_digest = defaultdict(list)
    for stored in known:
        with_digest[stored.digest].append(stored)
    digests = {frame.digest for frame in dataset.frames}
    others = (each for each in known if not each.trashed and each.digest not in digests)
    matcher = DepthMatcher(others, {frame.size for frame in dataset.frames})
    seen, returned = set(), {each.stored.id: each for each in dataset.returned}
    recognised = {each.stored.digest for each in dataset.returned}
    for done, frame in enumerate(dataset.frames):
        progress("Comparing with the project", done, len(dataset.frames))
        if frame.digest in seen:
            plan.repeated += len(frame.samples)
            continue
        seen.add(frame.digest)
        matches = list(_matches(frame, with_digest[frame.digest], matcher))
        stored_frame = _place(plan, frame, matches, sessions)
        if stored_frame and stored_frame.digest not in recognised:
            returned[stored_frame.id] = Returned(stored_frame, _labels(frame))
    _revise(plan, project, list(returned.values()), replace_labels, progress)
    return plan


def _labels(frame: CheckedFrame) -> list[Label]:
    return [
        Label(
            each.label,
            each.box or Box(0, 0, *frame.size),
            each.mask.read_bytes() if isinstance(each.mask, Path) else each.mask,
            each.model_labelled,
        )
        for each in frame.samples
    ]


def _revise(
    plan: ImportPlan,
    project: Project,
    returned: list[Returned],
    replace_labels: bool,
    progress: Progress,
) -> None:
    @cache
    def boxes_in(session_id: int) -> dict[int, tuple[StoredBox, ...]]:
        return {frame.id: frame.boxes for frame in project.frames(session_id)}

    for done, each in enumerate(returned):
        progress("Comparing the labels", done, len(returned))
        if (boxes := boxes_in(each.stored.session_id).get(each.stored.id)) is None:
            continue  # erased since the dataset was read
        verdict, revision = compare(each, boxes)
        if verdict == "corrected" or (verdict == "contested" and replace_labels):
            plan.revisions.append(revision)
        elif verdict == "contested":
            plan.contested += 1


def _matches(
    frame: CheckedFrame, copies: list[KnownFrame], matcher: DepthMatcher
) -> Iterator[Match]:
    yield from (Match(stored, same_depth=True) for stored in copies)
    if match := matcher.match(frame):
        yield match


def _place(
    plan: ImportPlan, frame: CheckedFrame, matches: list[Match], sessions: dict[int, SessionInfo]
) -> KnownFrame | None:
    """Returns the project's copy of the frame, if it has one."""

    def is_right(match: Match) -> bool:
        return match.same_depth and match.stored.files.intrinsics == frame.files.intrinsics

    group = frame.samples[0].group
    kept = [match for match in matches if match.stored.session_id in sessions]
    if not kept:
        if any(map(is_right, matches)):
            plan.trashed += len(frame.samples)
        else:
            plan.new.setdefault(group, []).append(frame)
        return None
    best = max(kept, key=is_right)
    if is_right(best):
        plan.known += len(frame.samples)
    else:
        plan.corrected.append((frame, best))
    session = sessions[best.stored.session_id]
    if session.kind == "imported":
        plan.begun.setdefault(group, session.id)
    stale = {match.stored.session_id for match in kept if not is_right(match)} - {session.id}
    plan.stale.update(f"“{sessions[each].name}” (sessions/{each:04d})" for each in stale)
    return best.stored
