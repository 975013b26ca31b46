"""The report on finding and naming together."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from core.project.names import class_key
from core.samples import Sample
from core.system.wording import percent
from training.evaluation.hands_free import Case, HandsFree, Share
from training.evaluation.mistakes import Mistake
from training.evaluation.report import Figure, Report, Row
from training.evaluation.scoring import ClassScore

# No class can have these names, as a name's spaces are plain ones.
NOT_FOUND, NO_NAME = "(not\N{NO-BREAK SPACE}found)", "(no\N{NO-BREAK SPACE}name)"


@dataclass(frozen=True, kw_only=True)
class HandsFreeReport(Report):
    evaluation: HandsFree

    explanation = (
        "No box was given. An object counts as found if a reported box overlaps its own by half "
        "(IoU), and objects that the data leaves unlabelled lower the precision. In the pictures, "
        "white is the labelled box and orange the reported one."
    )
    recall_title = "Rightly named"

    @property
    def title(self) -> str:
        return f"{super().title}, hands-free"

    @property
    def samples(self) -> list[Sample]:
        return self.evaluation.samples

    @property
    def figures(self) -> list[Figure]:
        scores = self.evaluation
        return [
            _figure("Rightly named", scores.rightly_named, "taught"),
            _figure("Wrong names", scores.wrong_names, "names"),
            _figure("Recall", scores.recall, "objects"),
            _figure("Precision", scores.precision, "boxes"),
            _figure("Duplicates", scores.duplicates, "boxes"),
            _figure("Untaught rejected", scores.strangers_unknown, "found"),
        ]

    @property
    def classes(self) -> list[ClassScore]:
        named: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for case in self.evaluation.cases:
            if case.truth:
                named[case.truth][case.name or (NO_NAME if case.reported else NOT_FOUND)] += 1
        return [ClassScore(name, named[name]) for name in sorted(named, key=class_key)]

    @property
    def mistakes(self) -> list[Mistake]:
        """The kinds take turns, so that the first few show all that goes wrong."""
        kinds: defaultdict[object, list[Case]] = defaultdict(list)
        for case in self.evaluation.mistakes:
            kinds[case.outcome].append(case)
        return [_mistake(case) for case in chain(*zip_longest(*kinds.values())) if case]

    def sample_rows(self) -> Iterator[Row]:
        yield (
            *("file", "box", "label", "taught", "trained_on"),
            *("outcome", "reported_box", "name", "confidence"),
        )
        for case in self.evaluation.cases:
            sample, reported = case.sample, case.reported
            box, found = (
                " ".join(map(str, (each and each.box) or ())) for each in (sample, reported)
            )
            yield (
                *(str(case.files.depth), box, sample and sample.label, case.truth is not None),
                *(sample is not None and sample.key in self.trained_on, case.outcome, found),
                *(case.name, case.name and round(case.confidence, 6)),
            )

    def scores(self) -> dict[str, Any]:
        return self.evaluation.as_json()


def _figure(title: str, share: Share, what: str) -> Figure:
    return Figure(title, percent(share.fraction), f"{share} {what}" if share.total else "none")


def _mistake(case: Case) -> Mistake:
    if case.sample:
        subject = case.truth or f"{case.sample.label} (untaught)"
    else:
        subject = "A second box" if case.outcome == "duplicate" else "No labelled object"
    if case.name:
        fault = f"named {case.name}, {percent(case.confidence)} sure"
    else:
        fault = "shown as unknown" if case.reported else "not found"
    labelled = case.sample.box if case.sample else case.repeats
    return Mistake(
        subject, fault, case.files, labelled, case.reported.box if case.reported else None
    )
