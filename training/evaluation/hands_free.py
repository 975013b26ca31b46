"""Scoring what users run: the whole pipeline on labelled frames, with no box given to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

from core.engines.engine import Engine
from core.frame import Box
from core.images import DamagedImage
from core.models.model import Model
from core.pipeline.pipeline import Pipeline
from core.pipeline.recognizer import Recognizer
from core.pipeline.result import Result
from core.project.names import class_key
from core.project.settings import Settings
from core.samples import FrameFiles, Sample
from core.system.progress import Progress, quietly

SAME_BOX_IOU = 0.5
CONFIDENCE_BINS = 10

Outcome = Literal[
    "right",  # found, and given its name
    "misnamed",  # found, and given a name that is not its own
    "unknown",  # found, and given no name
    "missed",
    "duplicate",  # a further box on an object that was found
    "stray",  # a box that fits no labelled object
]
OF_OBJECTS: tuple[Outcome, ...] = ("right", "misnamed", "unknown", "missed")


@dataclass(frozen=True, slots=True)
class Reported:
    """An object as the pipeline reported it."""

    box: Box
    name: str | None = None
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """A labelled object, a reported one, or the two as a pair."""

    outcome: Outcome
    files: FrameFiles
    sample: Sample | None = None
    truth: str | None = None  # in the model's spelling; None where the class was never taught
    reported: Reported | None = None
    repeats: Box | None = None  # of a duplicate: its object's labelled box

    @property
    def name(self) -> str | None:
        return self.reported.name if self.reported else None

    @property
    def confidence(self) -> float:
        return (self.reported and self.reported.confidence) or 0.0

    @property
    def is_wrong_name(self) -> bool:
        return self.name is not None and self.outcome != "right"


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def fraction(self) -> float | None:
        return self.count / self.total if self.total else None

    def __str__(self) -> str:
        return f"{self.count:,} of {self.total:,}"


@dataclass(frozen=True)
class HandsFree:
    """Add two of them to pool their cases."""

    cases: Sequence[Case] = ()
    skipped: Sequence[str] = ()  # a sentence for each frame that could not be read

    def __add__(self, other: "HandsFree") -> "HandsFree":
        return HandsFree([*self.cases, *other.cases], [*self.skipped, *other.skipped])

    @property
    def samples(self) -> list[Sample]:
        return [case.sample for case in self.cases if case.sample]

    @property
    def recall(self) -> Share:
        """Labelled objects that were found, whatever they were named."""
        return _share(case.reported is not None for case in self.cases if case.sample)

    @property
    def precision(self) -> Share:
        """Reported boxes that are a labelled object."""
        return _share(case.sample is not None for case in self.cases if case.reported)

    @property
    def rightly_named(self) -> Share:
        """Objects of taught classes that were found and given their names."""
        return _share(case.outcome == "right" for case in self.cases if case.truth)

    @property
    def wrong_names(self) -> Share:
        """Of all names given: those on another object, a stranger, a duplicate or a stray box."""
        return _share(case.is_wrong_name for case in self.cases if case.name)

    @property
    def duplicates(self) -> Share:
        return _share(case.outcome == "duplicate" for case in self.cases if case.reported)

    @property
    def strangers_unknown(self) -> Share:
        """Found objects of untaught classes that got no name."""
        strangers = (case for case in self.cases if case.sample and not case.truth)
        return _share(case.name is None for case in strangers if case.reported)

    @property
    def calibration_error(self) -> float | None:
        """The mean gap between the confidence of names and the share of them that is right."""
        if not (named := [case for case in self.cases if case.name]):
            return None
        gaps: defaultdict[int, float] = defaultdict(float)
        for case in named:
            place = min(int(case.confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1)
            gaps[place] += case.confidence - (case.outcome == "right")
        return sum(map(abs, gaps.values())) / len(named)

    @property
    def classes(self) -> dict[str, Counter[Outcome]]:
        """What became of each taught class's objects, in alphabetical order."""
        outcomes: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
        for case in self.cases:
            if case.truth:
                outcomes[case.truth][case.outcome] += 1
        return {name: outcomes[name] for name in sorted(outcomes, key=class_key)}

    @property
    def mistakes(self) -> list[Case]:
        """Wrong names, the most confident first; then what was left out, and needless boxes."""
        wrong = (
            case
            for case in self.cases
            if case.outcome != "right" and (case.outcome != "unknown" or case.truth)
        )
        return sorted(wrong, key=lambda case: (-case.confidence, not case.truth, not case.sample))

    def as_json(self) -> dict[str, Any]:
        shares = {
            "recall": self.recall,
            "precision": self.precision,
            "rightly_named": self.rightly_named,
            "wrong_names": self.wrong_names,
            "duplicates": self.duplicates,
            "strangers_unknown": self.strangers_unknown,
        }
        return {
            "hands_free": True,
            **{name: share.fraction for name, share in shares.items()},
            "calibration_error": self.calibration_error,
            "counts": {name: [share.count, share.total] for name, share in shares.items()},
            "classes": {
                name: {outcome: counts[outcome] for outcome in OF_OBJECTS}
                for name, counts in self.classes.items()
            },
        }


def evaluate_hands_free(
    model: Model,
    engine: Engine,
    samples: Sequence[Sample],
    settings: Settings | None = None,
    progress: Progress = quietly,
) -> HandsFree:
    """Replay each recording of `samples` through a pipeline of its own, as `recognize` would."""
    settings = settings or Settings()
    scene = settings.scene.model_copy(update={"find": True})
    recordings = _recordings(samples)
    cases: list[Case] = []
    skipped: list[str] = []
    done, total = 0, sum(map(len, recordings))
    for recording in recordings:
        pipeline = Pipeline(scene, Recognizer(model, engine, settings.strictness))
        for files, labelled in recording:
            progress("Finding and naming", done, total)
            done += 1
            try:
                frame = files.load()
            except DamagedImage as error:
                skipped.append(str(error))
                continue
            cases += judge(files, labelled, reported_in(pipeline.step(frame)), model.heads.classes)
    return HandsFree(cases, skipped)


def reported_in(result: Result) -> list[Reported]:
    return [
        Reported(track.region.box, naming.label, naming.confidence)
        for track in result.view.tracks
        if (naming := result.namings.get(track.id))
    ]


def judge(
    files: FrameFiles,
    labelled: Sequence[Sample],
    reported: Sequence[Reported],
    taught: Iterable[str],
) -> list[Case]:
    """The cases of one frame."""
    spelling = {class_key(name): name for name in taught}
    truths = [spelling.get(class_key(sample.label)) for sample in labelled]
    boxes = [sample.box or Box(0, 0, 0, 0) for sample in labelled]
    partners = match(list(zip(truths, boxes, strict=True)), reported)
    cases = []
    for row, (sample, truth) in enumerate(zip(labelled, truths, strict=True)):
        partner = reported[partners[row]] if row in partners else None
        cases.append(Case(_outcome(truth, partner), files, sample, truth, partner))
    for place, extra in enumerate(reported):
        if place not in partners.values():
            under = next((boxes[row] for row in partners if extra.box.lies_on(boxes[row])), None)
            outcome: Outcome = "duplicate" if under else "stray"
            cases.append(Case(outcome, files, reported=extra, repeats=under))
    return cases


def match(truths: Sequence[tuple[str | None, Box]], reported: Sequence[Reported]) -> dict[int, int]:
    """As many one-to-one pairs as can be. Among equals, right names win, and then close fits."""
    slight = 1 / (2 * len(truths) + 1)  # so that no sum of preferences outweighs one more pair
    worth = np.zeros((len(truths), len(reported)))
    for row, (name, box) in enumerate(truths):
        for column, each in enumerate(reported):
            if (iou := box.iou(each.box)) >= SAME_BOX_IOU:
                is_right = name is not None and name == each.name
                worth[row, column] = 1 + slight * (is_right + slight * iou)
    pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return {int(row): int(column) for row, column in pairs if worth[row, column]}


def _recordings(samples: Sequence[Sample]) -> list[list[tuple[FrameFiles, list[Sample]]]]:
    """Frames in order of capture. A frame belongs to the group of its first sample."""
    labelled: defaultdict[FrameFiles, list[Sample]] = defaultdict(list)
    for sample in samples:
        labelled[sample.files].append(sample)
    groups: defaultdict[str, list[tuple[FrameFiles, list[Sample]]]] = defaultdict(list)
    for files, own in sorted(labelled.items(), key=lambda each: each[0].index):
        groups[own[0].group].append((files, own))
    return list(groups.values())


def _outcome(truth: str | None, partner: Reported | None) -> Outcome:
    if partner is None:
        return "missed"
    if partner.name is None:
        return "unknown"
    return "right" if partner.name == truth else "misnamed"


def _share(outcomes: Iterable[bool]) -> Share:
    counts = Counter(outcomes)
    return Share(counts[True], counts.total())
