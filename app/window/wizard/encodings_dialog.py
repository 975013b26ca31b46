"""Comparing the depth encodings on the project's own samples."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.window.dialogs.work_dialog import WorkDialog
from app.window.kit.layouts import column
from app.window.kit.tables import FigureTable
from app.window.kit.widgets import heading, plain_label
from core.project.project import Project
from core.system.processes import run_module
from core.system.progress import Progress

EXPLANATION = (
    "The depth network sees depth as a colour picture. This tries each way of making one on your "
    "samples, without colour or measures of size. It changes nothing in the project."
)


class EncodingsDialog(WorkDialog):
    def __init__(self, project: Project, device: str, parent: QWidget | None = None) -> None:
        super().__init__("Compare depth encodings", "Compare", parent)
        self.title = heading("Which depth encoding suits your objects?", wrap=True)
        self.method = plain_label(EXPLANATION, muted=True, wrap=True, selectable=True)
        self.table = FigureTable(["Encoding", "Against the best", "Accuracy"], figures=[2])
        self.table.hide()
        column(self.form, self.title, self.method, self.table, None)
        work = partial(_compare, project, device)
        self.go.clicked.connect(lambda: self.run(work, self._show, if_cancelled="Cancelled."))

    def _show(self, result: tuple[str, str, list[tuple[str, str, str]]]) -> None:
        title, method, rows = result
        self.title.setText(title)
        self.method.setText(method)
        self.table.set_rows(rows)
        self.table.fit_height()
        self.table.show()
        self.adjustSize()


def _compare(
    project: Project, device: str, progress: Progress
) -> tuple[str, str, list[tuple[str, str, str]]]:
    from training.crossval.encodings import EncodingTable

    # In a process of its own, because it needs PyTorch and its memory.
    arguments = "encodings", "--json", "--project", project.folder, "--device", device
    printed = run_module("app", *arguments, activity="Trying each encoding", progress=progress)
    table = EncodingTable.model_validate_json(printed)
    return table.title, table.method, table.rows()
