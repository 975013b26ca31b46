"""The first page: what there is to learn from, and what is held out to check the result."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QWizardPage

from app.window.kit.layouts import column
from app.window.kit.tables import Bar, FigureTable
from app.window.kit.tasks import Task
from app.window.kit.theme import MARGIN
from app.window.kit.widgets import heading, plain_label
from app.window.wizard.plan import Plan
from core.project.contents import learnable
from core.project.project import Project
from core.samples import Sample
from core.system.wording import counted, natural_key, shortened
from training.evaluation.held_out import validation_split

NOTABLE_IMBALANCE = 3


@dataclass(frozen=True)
class SampleCounts:
    samples: Sequence[Sample]
    sizes: Counter[str]
    groups: dict[str, set[str]]
    held_out: Counter[str]
    split: str
    unreviewed: int  # model-labelled ones that are left out


class DataPage(QWizardPage):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self.setTitle("Your data")
        self.summary = heading("")
        self.notes = plain_label(wrap=True)
        self.table = FigureTable(["Class", "Samples", "", "Sessions", "Held out"], [1, 3, 4])
        column(self, self.summary, self.notes, self.table, margin=MARGIN, spacing=MARGIN)

    def initializePage(self) -> None:
        project = self._plan.project
        self._plan.samples = ()
        self.summary.setText("Counting the samples…")
        task = Task(lambda _: _count_samples(project), self)
        task.succeeded.connect(self._show)
        task.failed.connect(self._show_failure)

    def isComplete(self) -> bool:
        return bool(self._plan.samples)

    def _show_failure(self, message: str) -> None:
        self.summary.setText("The project cannot be read")
        self.notes.setText(message)

    def _show(self, counts: SampleCounts | None) -> None:
        if counts is None:
            self.summary.setText("There is nothing to train on yet")
            self.notes.setText(
                "Close this wizard, click an object in the picture and hold Teach while you turn "
                "it. Or import a labelled dataset."
            )
            self.table.set_rows([])
            return
        self._plan.samples = counts.samples
        sizes = counts.sizes
        self.summary.setText(
            f"{counted(len(counts.samples), 'sample')} of {counted(len(sizes), 'class')}"
        )
        self.notes.setText("\n".join(_notes(counts)))
        largest = max(sizes.values())
        self.table.set_rows(
            [
                (
                    name,
                    f"{sizes[name]:,}",
                    Bar(sizes[name] / largest),
                    f"{len(counts.groups[name]):,}",
                    f"{counts.held_out[name]:,}",
                )
                for name in sorted(sizes, key=natural_key)
            ]
        )
        self.completeChanged.emit()


def _count_samples(project: Project) -> SampleCounts | None:
    stored = project.samples()
    samples = learnable(stored)
    if not samples:
        return None
    split = validation_split(samples)
    groups = defaultdict(set)
    for sample in samples:
        groups[sample.label].add(sample.group)
    sizes = Counter(sample.label for sample in samples)
    held_out = Counter(samples[index].label for index in split.validation)
    return SampleCounts(
        samples, sizes, groups, held_out, split.description, len(stored) - len(samples)
    )


def _notes(counts: SampleCounts) -> list[str]:
    held_out = counts.held_out.total()
    notes = [
        f"{held_out:,} are held out to check the result: {counts.split}."
        if held_out
        else "There are too few to hold any out, so the result cannot be checked."
    ]
    if len(counts.sizes) == 1:
        notes = ["One class cannot be mistaken for another, so teach a second before you train."]
    if counts.unreviewed:
        notes.append(f"{counts.unreviewed:,} more are model-labelled, and wait for you in Review.")
    ranked = counts.sizes.most_common()
    (most, largest), (least, smallest) = ranked[0], ranked[-1]
    if largest >= NOTABLE_IMBALANCE * smallest:
        notes.append(
            f"The classes are uneven: “{shortened(most)}” has {largest / smallest:.0f} times the "
            f"samples of “{shortened(least)}”. More views of the small classes will help most."
        )
    return notes
