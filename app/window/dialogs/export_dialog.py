"""Exporting the labels as COCO or YOLO, or the active model as ONNX."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QButtonGroup, QComboBox, QLineEdit, QPushButton, QRadioButton, QWidget

from app.window.dialogs.work_dialog import WorkDialog
from app.window.kit.file_dialogs import ask_folder
from app.window.kit.layouts import column, row
from app.window.kit.theme import SPACING, icon
from app.window.kit.widgets import plain_label
from core.project.project import Project
from core.system.processes import run_module
from core.system.progress import Progress
from training.exports import LABEL_FORMATS
from training.exports.frames import Partial

KINDS = {
    "coco": ("&COCO", "Images, depth, boxes and masks. For CVAT, Label Studio or another project."),
    "yolo": ("&YOLO", "Images, depth and boxes, split into training and validation."),
    "onnx": ("&ONNX", "The active model, with its class names and preprocessing settings."),
}
PARTIAL: dict[Partial, str] = {
    "complete": "Add model-labelled boxes",
    "skip": "Leave those frames out",
    "keep": "Leave them unlabelled",
}
INDENT = 22  # a description starts under its radio button's text


class ExportDialog(WorkDialog):
    def __init__(
        self, project: Project, parent: QWidget | None = None, device: str = "auto"
    ) -> None:
        super().__init__("Export", "Export", parent)
        self._project, self._device = project, device
        self.kinds = QButtonGroup(self)
        layout = column(self.form)
        for number, (title, description) in enumerate(KINDS.values()):
            self.kinds.addButton(QRadioButton(title), number)
            explanation = plain_label(description, muted=True)
            explanation.setContentsMargins(INDENT, 0, 0, SPACING)
            layout.addWidget(self.kinds.button(number))
            layout.addWidget(explanation)
        self.kinds.button(0).setChecked(True)
        self.partial = QComboBox()
        self.partial.addItems(list(PARTIAL.values()))
        self.partial.setToolTip(
            "<p>A lesson labels one object, though others that you have taught may be in view. "
            "A detector would learn those as background.</p>"
        )
        question = plain_label("Taught objects without a &label")
        question.setBuddy(self.partial)
        layout.addLayout(row(question, self.partial, None))
        self.kinds.idClicked.connect(lambda: self.partial.setEnabled(self._kind() in LABEL_FORMATS))
        self.target = QLineEdit()
        label = plain_label("&Write to")
        label.setBuddy(self.target)
        choose = QPushButton(icon("folder-open-outline"), "Choose &folder…", autoDefault=False)
        choose.clicked.connect(lambda: ask_folder(self, "Export into", self._suggest))
        layout.addLayout(row(label, self.target, choose, wide=self.target))
        layout.addStretch()
        self.kinds.idClicked.connect(lambda: self._suggest(Path(self.target.text()).parent))
        self.target.textChanged.connect(lambda: self.go.setEnabled(self.can_go()))
        self.go.clicked.connect(self._export)
        self._suggest(Path.home())

    def can_go(self) -> bool:
        return bool(self.target.text().strip())

    def _kind(self) -> str:
        return list(KINDS)[self.kinds.checkedId()]

    def _suggest(self, folder: Path) -> None:
        ending = ".onnx" if self._kind() == "onnx" else f"-{self._kind()}"
        self.target.setText(str(folder / f"{self._project.folder.absolute().name}{ending}"))

    def _export(self) -> None:
        target = Path(self.target.text().strip()).expanduser().absolute()
        choice = list(PARTIAL)[self.partial.currentIndex()]
        work = partial(_write, self._project, self._kind(), target, choice, self._device)
        self.run(work, self.message.setText, if_cancelled="Cancelled. Nothing was written.")


def _write(
    project: Project, kind: str, target: Path, choice: Partial, device: str, progress: Progress
) -> str:
    if kind in LABEL_FORMATS:
        return LABEL_FORMATS[kind](project, target, progress, choice, device).summary()
    arguments = ("export", kind, target, "--project", project.folder)
    # In a process of its own, because converting needs PyTorch and its memory.
    return run_module("app", *arguments, activity="Converting the networks", progress=progress)
