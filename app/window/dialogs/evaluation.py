"""Evaluating a model in the app: what `evaluate` does, with the report on screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QWidget,
)

from app.window.dialogs.calibration import asking_for_calibration
from app.window.dialogs.evaluation_view import EvaluationView
from app.window.dialogs.label_mapping import LabelMappingDialog
from app.window.kit.actions import push_button
from app.window.kit.file_dialogs import ask_folder, ask_new_folder
from app.window.kit.layouts import column, row
from app.window.kit.progress import run_task, run_with_dialog
from app.window.kit.theme import MARGIN
from app.window.kit.widgets import confirm, plain_label, size_within_screen, to_qimage
from core.cameras.camera import Calibration
from core.models.model import ModelCard
from core.project.names import class_key
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.progress import Progress
from core.system.wording import shortened
from training.evaluation.hands_free_report import HandsFreeReport
from training.evaluation.held_out import held_out_report
from training.evaluation.mistakes import MISTAKES_SHOWN
from training.evaluation.report import Report
from training.evaluation.report_files import write_report
from training.evaluation.running import (
    EvaluationSet,
    dataset_samples,
    hands_free_report_on,
    project_samples,
    report_on,
)
from training.versions.opening import open_model

INVITATION = (
    "Choose labelled data to score the model on.\n"
    "A dataset that the model has not trained on tells the most."
)
NO_MODEL = "There is no model yet. Teach an object, or train on an imported dataset."


@dataclass(frozen=True)
class _Shown:
    report: Report
    pictures: list[QImage]  # of its worst mistakes
    data: EvaluationSet | None = None  # None for held-out samples, which cannot be scored afresh
    classes: Sequence[str] = ()  # the model's, by the names that they have now

    def unmatched_labels(self) -> list[str]:
        known = set(map(class_key, self.classes))
        return (
            [each for each in self.data.labels if class_key(each) not in known] if self.data else []
        )


class EvaluationDialog(QDialog):
    def __init__(
        self,
        project: Project,
        device: str,
        parent: QWidget | None = None,
        model_id: int | None = None,
        held_out: bool = False,
    ) -> None:
        """With `held_out`, it opens on the samples that the model's training held out."""
        super().__init__(parent)
        self._project, self._device = project, device
        self._shown: _Shown | None = None
        self._validated: set[int] = set()
        self._mapping: dict[str, str] = {}
        self.setWindowTitle("Evaluate a model")

        self.models = QComboBox()
        self.models.setAccessibleName("Model")
        self.models.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.models.activated.connect(self._score_again)
        choose = partial(ask_folder, self, "A labelled dataset", self.evaluate_on)
        self.dataset_button = push_button("On a &dataset…", choose, "folder-outline")
        own = partial(run_task, self, lambda _: project_samples(project), self._score)
        self.own_button = push_button("On this &project's samples", own, "image-multiple-outline")
        tip = "What the model made of these, before it learnt them too."
        self.held_out_button = push_button(
            "On its &held-out samples", self._recall, "flask-outline", tip
        )
        self.hands_free = QCheckBox("Hands-&free: find the objects too")
        self.hands_free.setToolTip("As in live use, the model is given no boxes.")
        self.hands_free.clicked.connect(self._score_again)
        tip = "Say which classes the data's other labels stand for."
        self.map_button = push_button("Map la&bels…", self._map_labels, "tag-outline", tip)
        tip, save = (
            "An HTML page that stands alone, with JSON and CSV beside it.",
            self._ask_where_to_save,
        )
        self.save_button = push_button("&Save the report…", save, "content-save-outline", tip)
        self.body: QWidget = QWidget()
        self.calibration = plain_label(wrap=True, muted=True)
        self._lay_out()
        run_task(self, lambda _: _list_models(project, model_id), partial(self._offer, held_out))

    @property
    def report(self) -> Report | None:
        return self._shown.report if self._shown else None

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
        sources = self.models, self.dataset_button, self.own_button, self.held_out_button
        bottom = QDialogButtonBox()
        bottom.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        bottom.addButton(self.save_button, QDialogButtonBox.ButtonRole.ActionRole)
        bottom.rejected.connect(self.reject)
        options = row(self.hands_free, None, self.map_button)
        items = row(*sources, None), options, self.body, self.calibration, bottom
        self._layout = column(self, *items, tall=self.body, margin=MARGIN)
        self._show_choices()
        size_within_screen(self, 860, 700)

    def _offer(self, held_out: bool, listed: tuple[list[ModelCard], int | None]) -> None:
        cards, chosen = listed
        self._validated = {card.id for card in cards if card.score is not None}
        for card in cards:
            self.models.addItem(f"Model {card.id} ({shortened(card.recipe)})", card.id)
        self.models.setCurrentIndex(max(0, self.models.findData(chosen)))
        self.models.setVisible(bool(cards))
        hint = plain_label(INVITATION if cards else NO_MODEL, muted=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._set_body(hint)
        self._show_choices()
        if held_out and chosen in self._validated:
            self._recall()

    def _map_labels(self) -> None:
        def take() -> None:
            self._mapping = dialog.mapping()
            self._score_again()

        if shown := self._shown:
            dialog = LabelMappingDialog(
                shown.unmatched_labels(), shown.classes, self._mapping, self
            )
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.accepted.connect(take)
            dialog.open()

    def _score_again(self) -> None:
        if self._shown is None:
            self._show_choices()
        elif self._shown.data:
            self._score(self._shown.data)
        else:
            self._recall()

    def _score(self, data: EvaluationSet) -> None:
        project, device, mapping = self._project, self._device, self._mapping
        model_id = self.models.currentData()
        score = hands_free_report_on if self.hands_free.isChecked() else report_on

        def work(progress: Progress) -> _Shown:
            notes: list[str] = []
            model = open_model(project, model_id, device, progress, notes.append)
            report = score(project, model, data.mapped(mapping), device, progress)
            return _Shown(
                replace(report, notes=notes), _pictures(report), data, model.heads.classes
            )

        self._run(work)

    def _recall(self) -> None:
        project, model_id = self._project, self.models.currentData()

        def work(_: Progress) -> _Shown:
            report = held_out_report(project, model_id)
            return _Shown(report, _pictures(report))

        self._run(work)

    def _run(self, work: Callable[[Progress], _Shown]) -> None:
        run_with_dialog(self, "Evaluating", work, self._show).finished.connect(self._show_choices)

    def _show(self, shown: _Shown) -> None:
        self._shown = shown
        self._set_body(EvaluationView(shown.report, shown.pictures))
        self.calibration.setText("\n".join(shown.data.calibrations) if shown.data else "")
        self._show_choices()

    def _show_choices(self) -> None:
        """After a failure too, the scores on screen must not pass for those of other choices."""
        if shown := self._shown:
            self.models.setCurrentIndex(self.models.findData(shown.report.card.id))
            self.hands_free.setChecked(isinstance(shown.report, HandsFreeReport))
        for widget in (self.models, self.dataset_button, self.own_button):
            widget.setEnabled(self.models.count() > 0)
        self.held_out_button.setEnabled(self.models.currentData() in self._validated)
        self.hands_free.setEnabled(self.models.count() > 0 and not (shown and shown.data is None))
        self.map_button.setEnabled(bool(shown and shown.unmatched_labels()))
        self.save_button.setEnabled(shown is not None)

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


def _pictures(report: Report) -> list[QImage]:
    return [to_qimage(mistake.thumbnail()) for mistake in report.mistakes[:MISTAKES_SHOWN]]
