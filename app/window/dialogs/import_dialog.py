"""Importing a dataset: first a summary of what it holds, and only then adding it."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QPushButton, QWidget

from app.window.dialogs.calibration import CalibrationLine, ask_calibration, asking_for_calibration
from app.window.dialogs.work_dialog import WorkDialog
from app.window.kit.file_dialogs import ask_file, ask_folder
from app.window.kit.layouts import column, row
from app.window.kit.tables import FigureTable
from app.window.kit.theme import icon
from app.window.kit.widgets import ElidedLabel, plain_label, size_within_screen
from core.cameras.camera import Calibration
from core.project.project import Project
from core.system.progress import Progress
from core.system.wording import counted
from training.datasets.importing import import_dataset
from training.datasets.planning import ImportPlan, plan_import
from training.datasets.reading import read_dataset

SKIPPED_SHOWN = 1000
LABEL_FILES = "Labels (*.json *.yaml *.yml *.mat)"
LAYOUTS = (
    "Choose a COCO, YOLO, Pascal VOC, BOP or Washington dataset with depth, a folder that has a "
    "folder of colour and depth pairs for each class, or an export whose labels you have corrected "
    "in another tool. You see what it holds before anything is added."
)


class ImportDialog(WorkDialog):
    imported = Signal()

    def __init__(self, project: Project, parent: QWidget | None = None) -> None:
        super().__init__("Import a dataset", "Import", parent)
        size_within_screen(self, 620, 520)
        self._project = project
        self._plan: ImportPlan | None = None
        choose = QPushButton(icon("folder-open-outline"), "Choose &folder…", autoDefault=False)
        choose.clicked.connect(lambda: ask_folder(self, "Choose a dataset", self.read))
        one_file = QPushButton(icon("file-outline"), "Choose f&ile…", autoDefault=False)
        one_file.clicked.connect(lambda: ask_file(self, "Choose labels", LABEL_FILES, self.read))
        self.replace = QCheckBox("&Take the dataset's labels even where the project's may be newer")
        self.replace.clicked.connect(self._plan_again)
        self._path = ElidedLabel()
        self.summary = plain_label(wrap=True)
        self.calibration = CalibrationLine()
        self.calibration.change.clicked.connect(self._recalibrate)
        self._source: tuple[Path, Calibration | None] = Path(), None
        self.classes = FigureTable(["Class", "Found", "New"], figures=[1, 2])
        self._skipped_title = plain_label()
        self.skipped = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.skipped.setMaximumHeight(110)
        self.skipped.setAccessibleName("Skipped")
        found = self.summary, self.replace, self.calibration, self.classes
        source = row(choose, one_file, self._path, wide=self._path)
        column(self.form, source, *found, self._skipped_title, self.skipped)
        self.go.clicked.connect(self._import)
        self._show_plan(None)

    def read(self, path: Path, calibration: Calibration | None = None) -> None:
        def work(progress: Progress) -> ImportPlan:
            dataset = read_dataset(path, calibration, progress, project=self._project)
            return plan_import(self._project, dataset, progress)

        self._source = path, calibration
        self._path.setText(str(path))
        self.replace.setChecked(False)
        self._show_plan(None)
        again = partial(self.read, path)
        steps = asking_for_calibration(self, path, calibration, work, self._show_plan, again)
        self.run(*steps, if_cancelled="")

    def _plan_again(self, replace: bool) -> None:
        if self._plan:
            work = partial(plan_import, self._project, self._plan.dataset, replace_labels=replace)
            self.run(work, self._show_plan, if_cancelled="")

    def _recalibrate(self) -> None:
        if self._plan:
            path, given = self._source
            in_use = self._plan.dataset.calibrations[0].as_question()
            ask_calibration(self, path, in_use, partial(self.read, path), given)

    def can_go(self) -> bool:
        return self._plan is not None and self._plan.changes_something()

    def _show_plan(self, plan: ImportPlan | None) -> None:
        self._plan = plan
        self.go.setEnabled(self.can_go())
        lines = plan and [plan.found(), *plan.left_out(), *plan.corrections("Import corrects")]
        if lines and plan and plan.contested:
            lines.append(plan.contest())
        self.summary.setText("\n".join(lines) if lines else LAYOUTS)
        self.replace.setVisible(bool(plan and (plan.contested or self.replace.isChecked())))
        self.calibration.show_note("\n".join(plan.dataset.calibration_notes()) if plan else "")
        found = Counter(sample.label for sample in plan.dataset.samples) if plan else Counter()
        new = plan.classes() if plan else Counter()
        self.classes.set_rows(
            [(name, f"{found[name]:,}", f"{new[name]:,}") for name in sorted(found)]
        )
        skipped = plan.dataset.skipped if plan else []
        first = f", of which the first {SKIPPED_SHOWN:,}" if len(skipped) > SKIPPED_SHOWN else ""
        self._skipped_title.setText(f"Skipped {counted(len(skipped), 'unusable item')}{first}:")
        self.skipped.setPlainText("\n".join(skipped[:SKIPPED_SHOWN]))
        for widget in (self._skipped_title, self.skipped):
            widget.setVisible(bool(skipped))

    def _import(self) -> None:
        if self._plan is not None:
            dataset, replace = self._plan.dataset, self.replace.isChecked()
            work = partial(import_dataset, self._project, dataset, replace_labels=replace)
            stopped = "Stopped. What was copied is kept; Import adds the rest."
            self.run(work, self._show_added, stopped).finished.connect(self.imported)

    def _show_added(self, done: ImportPlan) -> None:
        self._plan = None
        self.go.setEnabled(False)
        added = f"Added {counted(done.classes().total(), 'sample')} to the project."
        frames = {match.stored.id for _, match in done.corrected}
        frames |= {revision.frame_id for revision in done.revisions}
        corrected = f"Corrected {counted(len(frames), 'frame')}."
        self.message.setText(f"{corrected} {added}" if frames else added)
