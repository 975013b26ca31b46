"""The last page: the new model beside the active one, and the choice between them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWizardPage

from app.window.dialogs.evaluation import EvaluationDialog, with_dataset
from app.window.kit.actions import push_button
from app.window.kit.file_dialogs import ask_folder
from app.window.kit.layouts import column, row
from app.window.kit.progress import run_task, run_with_dialog
from app.window.kit.tables import FigureTable
from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import confirm, embolden, heading, plain_label
from app.window.wizard.plan import Plan
from core.models.model import ModelCard
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.errors import UserError
from core.system.wording import counted, percent, shortened
from training.evaluation.comparison import compare_on_unseen
from training.evaluation.naming_report import STREAM_TITLES
from training.evaluation.running import EvaluationSet, project_samples
from training.evaluation.wording import share_range, validated_as, worth
from training.monitoring.reporter import Comparison

NO_FAIR_DATA = (
    "There is no data that neither model trained on, so they cannot be compared fairly. "
    "Record another session, or compare them on a labelled dataset."
)
COLUMNS = ["Score", "New model", "Active model", "Change", "Likely range"]
SCORE_TITLES = {"named": "Named, not unknown", **STREAM_TITLES}
VERDICTS = {
    "better": "Model {} is better than the active model",
    "worse": "Model {} is worse than the active model",
    "unclear": "No clear difference between model {} and the active model",
}
KEPT = "Classes taught since the job began are kept, and the Models list can take you back."


class ResultsPage(QWizardPage):
    chosen = Signal(int)

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._card: ModelCard | None = None
        self._active_id: int | None = None
        self._comparison: Comparison | None = None
        self.setTitle("Results")

        self.verdict = heading("", 1.15)
        self.table = FigureTable(COLUMNS, range(1, len(COLUMNS)))
        self.table.horizontalHeader().setDefaultSectionSize(135)
        self.basis = plain_label(wrap=True)
        self.notes = plain_label(wrap=True, muted=True)
        choose = partial(ask_folder, self, "A labelled dataset", self.compare_on)
        self.compare_button = push_button("Compare on a &dataset…", choose, "compare-horizontal")
        detail = "&Evaluate in detail…"
        self.evaluate_button = push_button(detail, self._evaluate, "chart-box-outline")
        self.use_button = push_button("&Use this model", self._ask_to_use, "check")
        embolden(self.use_button)

        buttons = row(self.use_button, None, self.compare_button, self.evaluate_button)
        items = self.verdict, self.table, self.basis, buttons, self.notes
        column(self, *items, None, margin=MARGIN, spacing=2 * SPACING)

    def initializePage(self) -> None:
        assert self._plan.job, "the progress page comes first"
        status = self._plan.job.status
        self._card, self._comparison = None, status.comparison
        self._show()
        self.verdict.setText("Reading the results…")
        task = run_task(self, lambda _: _look_up(self._plan.project, status.model_id), self._begin)
        task.failed.connect(self.verdict.clear)

    def compare_on(self, folder: Path) -> None:
        with_dataset(self, folder, self._compare)

    def _begin(self, found: tuple[ModelCard, int | None]) -> None:
        self._card, self._active_id = found
        self._show()
        if self._can_compare() and not self._comparison:
            project = self._plan.project
            run_task(self, lambda _: project_samples(project), self._compare)

    def _can_compare(self) -> bool:
        return self._card is not None and self._active_id not in (None, self._card.id)

    def _compare(self, data: EvaluationSet) -> None:
        if self._card:
            plan = self._plan
            work = partial(compare_on_unseen, plan.project, self._card.id, data, plan.device)
            run_with_dialog(self, "Comparing the models", work, self._take_comparison)

    def _take_comparison(self, comparison: Comparison | None) -> None:
        self._comparison = comparison or self._comparison
        self._show()
        if comparison is None and self._comparison:
            self.notes.setText("That dataset has nothing that both know and neither trained on.")

    def _show(self) -> None:
        card, comparison = self._card, self._comparison
        self.use_button.setEnabled(card is not None and card.id != self._active_id)
        self.evaluate_button.setEnabled(card is not None)
        self.compare_button.setEnabled(self._can_compare())
        if card is None:
            self.table.hide()
            self.basis.clear()
            self.notes.clear()
            return
        self.verdict.setText(self._verdict(card))
        self.notes.setText("Shortened run: training was cut short.\n" * card.shortened + KEPT)
        self.table.set_rows(_compared(comparison) if comparison else _validated(card))
        self.table.fit_height()
        self.table.setVisible(self.table.rowCount() > 0)
        for place in (2, 3):
            self.table.setColumnHidden(place, comparison is None)
        if comparison:
            self.basis.setText(self._basis_of(comparison))
        else:
            self.basis.setText(_own_basis(card) + f"\n\n{NO_FAIR_DATA}" * self._can_compare())

    def _verdict(self, card: ModelCard) -> str:
        if card.id == self._active_id:
            return f"Model {card.id} is the active model"
        if self._comparison is None:
            return f"Model {card.id} is ready"
        return VERDICTS[self._comparison.finding].format(card.id)

    def _basis_of(self, comparison: Comparison) -> str:
        basis = (
            f"Both were scored on {counted(comparison.samples, 'sample')} that neither trained "
            f"on: {shortened(comparison.split, 400)}. {worth(comparison.tests)}"
        )
        if comparison.active_id != self._active_id:
            basis += f"\n\n“Active” is model {comparison.active_id}, as it was then."
        return basis

    def _ask_to_use(self) -> None:
        if self._card is None:
            return
        use = partial(self.chosen.emit, self._card.id)
        if self._comparison and self._comparison.is_worse:
            confirm(self, "This model scored lower than the active one.", "Use it anyway", use)
        else:
            use()

    def _evaluate(self) -> None:
        if self._card:
            dialog = EvaluationDialog(
                self._plan.project, self._plan.device, self, self._card.id, held_out=True
            )
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.open()


def _look_up(project: Project, model_id: int | None) -> tuple[ModelCard, int | None]:
    """The job's model, and the id of the active one."""
    store = ModelStore(project)
    for card in store.cards():
        if card.id == model_id:
            return card, store.active_id()
    raise UserError("The model that this job made is no longer in the project.")


def _compared(comparison: Comparison) -> list[Sequence[str]]:
    rows: list[Sequence[str]] = []
    for score, title in SCORE_TITLES.items():
        new, active = comparison.new.get(score), comparison.active.get(score)
        change = likely = "–"
        if new is not None and active is not None:
            change = f"{100 * (new - active):+.1f} points"
        if score in comparison.change:
            likely = "{:+.0f} to {:+.0f} points".format(
                *(100 * x for x in comparison.change[score])
            )
        if new is not None or active is not None:
            rows.append((title, percent(new), percent(active), change, likely))
    return rows


def _validated(card: ModelCard) -> list[Sequence[str]]:
    if card.validation is None or card.score is None:
        return []
    accuracy, tests = card.validation.accuracy, card.validation.tests
    return [
        (title, percent(share), "", "", share_range(share, tests) if tests else "–")
        for stream, title in STREAM_TITLES.items()
        if (share := accuracy.get(stream)) is not None
    ]


def _own_basis(card: ModelCard) -> str:
    if card.validation is None or card.score is None:
        return validated_as(card)
    held_out = counted(card.validation.samples, "held-out sample")
    split = shortened(card.validation.split, 400)
    return f"Scored on {held_out}: {split}. {worth(card.validation.tests)}"
