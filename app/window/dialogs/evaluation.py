"""Evaluating a model in the app: what `evaluate` does, with the report on screen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QPushButton,
    QWidget,
)

from app.window.dialogs.calibration import asking_for_calibration
from app.window.dialogs.evaluation_view import EvaluationView
from app.window.kit.file_dialogs import ask_folder, ask_new_folder
from app.window.kit.layouts import column, row
from app.window.kit.progress import run_task, run_with_dialog
from app.window.kit.theme import MARGIN, icon
from app.window.kit.widgets import confirm, plain_label, size_within_screen, to_qimage
from core.cameras.camera import Calibration
from core.models.model import ModelCard
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.progress import Progress
from core.system.wording import shortened
from training.evaluation.report import MISTAKES_SHOWN, Report, thumbnail
from training.evaluation.report_files import write_report
from training.evaluation.running import EvaluationSet, dataset_samples, project_samples, report_on
from training.versions.opening import open_model

INVITATION = (
    "Choose labelled data to score the model on.\n"
    "A dataset that the model has not trained on tells the most."
)
NO_MODEL = "There is no model yet. Teach an object, or train on an imported dataset."


class EvaluationDialog(QDialog):
    def __init__(
        self,
        project: Project,
        device: str,
        parent: QWidget | None = None,
        model_id: int | None = None,
    ) -> None:
        super().__init__(parent)
        self._project, self._device = project, device
        self._data: EvaluationSet | None = None
        self.report: Report | None = None
        self.setWindowTitle("Evaluate a model")

        self.models = QComboBox()
        self.models.setAccessibleName("Model")
        self.models.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.models.activated.connect(lambda: self._data and self._score(self._data))
        self.dataset_button = QPushButton(icon("folder-outline"), "On a &dataset…")
        self.dataset_button.clicked.connect(
            lambda: ask_folder(self, "A labelled dataset", self.evaluate_on)
        )
        self.own_button = QPushButton(icon("image-multiple-outline"), "On this &project's samples")
        self.own_button.clicked.connect(
            lambda: run_task(self, lambda _: project_samples(project), self._score)
        )
        self.save_button = QPushButton(icon("content-save-outline"), "&Save the report…")
        self.save_button.setToolTip("An HTML page that stands alone, with JSON and CSV beside it.")
        self.save_button.clicked.connect(self._ask_where_to_save)
        self.body: QWidget = QWidget()
        self.calibration = plain_label(wrap=True, muted=True)
        self._lay_out()
        run_task(self, lambda _: _list_models(project, model_id), self._offer)

    def evaluate_on(self, folder: Path) -> None:
        with_dataset(self, folder, self._score)

    def save(self, folder: Path) -> None:
        if report := self.report:
            run_with_dialog(
                self, "Saving", lambda _: write_report(report, folder), self._offer_to_open
            )

    def _ask_where_to_save(self) -> None:
        if self.report:
            name = f"model-{self.report.card.id}-report"
            ask_new_folder(self, "Save the report as", name, self.save)

    def _lay_out(self) -> None:
        choices = self.models, self.dataset_button, self.own_button
        for widget in (*choices, self.save_button):
            widget.setEnabled(False)
        bottom = QDialogButtonBox()
        bottom.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        bottom.addButton(self.save_button, QDialogButtonBox.ButtonRole.ActionRole)
        bottom.rejected.connect(self.reject)
        items = row(*choices, None), self.body, self.calibration, bottom
        self._layout = column(self, *items, tall=self.body, margin=MARGIN)
        size_within_screen(self, 820, 660)

    def _offer(self, listed: tuple[list[ModelCard], int | None]) -> None:
        cards, chosen = listed
        for card in cards:
            self.models.addItem(f"Model {card.id} ({shortened(card.recipe)})", card.id)
        self.models.setCurrentIndex(max(0, self.models.findData(chosen)))
        self.models.setVisible(bool(cards))
        for widget in (self.models, self.dataset_button, self.own_button):
            widget.setEnabled(bool(cards))
        hint = plain_label(INVITATION if cards else NO_MODEL, muted=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._set_body(hint)

    def _score(self, data: EvaluationSet) -> None:
        self._data = data
        work = partial(_report, self._project, self.models.currentData(), data, self._device)
        task = run_with_dialog(self, "Evaluating", work, self._show)
        task.succeeded.connect(lambda _: self.calibration.setText("\n".join(data.calibrations)))
        task.finished.connect(self._name_the_model_shown)

    def _show(self, result: tuple[Report, list[QImage]]) -> None:
        self.report = result[0]
        self._name_the_model_shown()
        self._set_body(EvaluationView(*result))
        self.save_button.setEnabled(True)

    def _name_the_model_shown(self) -> None:
        """After a failure too, the scores on screen must not pass for another model's."""
        if self.report:
            self.models.setCurrentIndex(self.models.findData(self.report.card.id))

    def _set_body(self, body: QWidget) -> None:
        self._layout.replaceWidget(self.body, body)
        self.body.hide()
        self.body.deleteLater()
        self.body = body
        body.show()  # at once: left to the layout, the dialog is drawn empty first

    def _offer_to_open(self, page: Path) -> None:
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(page))
        confirm(self, f"The report is in {page.parent}", "Open it", show)


def with_dataset(
    parent: QWidget,
    folder: Path,
    then: Callable[[EvaluationSet], object],
    calibration: Calibration | None = None,
) -> None:
    """Read a dataset, asking for its depth scale and intrinsics where it does not tell them."""
    read = partial(dataset_samples, folder, calibration)
    again = partial(with_dataset, parent, folder, then)
    steps = asking_for_calibration(parent, folder, calibration, read, then, again)
    run_with_dialog(parent, "Reading the dataset", *steps)


def _list_models(project: Project, model_id: int | None) -> tuple[list[ModelCard], int | None]:
    store = ModelStore(project)
    return store.cards(), model_id or store.active_id()


def _report(
    project: Project, model_id: int, data: EvaluationSet, device: str, progress: Progress
) -> tuple[Report, list[QImage]]:
    notes: list[str] = []
    model = open_model(project, model_id, device, progress, notes.append)
    report = replace(report_on(project, model, data, device, progress), notes=notes)
    worst = report.evaluation.mistakes[:MISTAKES_SHOWN]
    return report, [to_qimage(thumbnail(mistake.sample)) for mistake in worst]
