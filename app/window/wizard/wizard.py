"""The wizard itself. It starts and watches jobs, and never trains or activates anything."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QWidget, QWizard

from app.window.kit.layouts import column
from app.window.kit.theme import MARGIN
from app.window.kit.widgets import plain_label, size_within_screen
from app.window.wizard.data_page import DataPage
from app.window.wizard.job_watcher import JobWatcher
from app.window.wizard.noise_page import NoisePage
from app.window.wizard.plan import Plan
from app.window.wizard.progress_page import ProgressPage
from app.window.wizard.recipe_page import RecipePage
from app.window.wizard.results_page import ResultsPage
from core.project.project import Project
from training.jobs.queue import JobQueue

STEPS = ("Data", "Recipe", "Noise", "Progress", "Results")
PROGRESS = STEPS.index("Progress")
STEPS_WIDTH = 130


class TrainingWizard(QWizard):
    """Given a job's id, it opens on that job's progress."""

    model_chosen = Signal(int)

    def __init__(
        self,
        project: Project,
        device: str,
        parent: QWidget | None = None,
        job_id: str | None = None,
    ) -> None:
        super().__init__(parent)
        self._plan = plan = Plan(project, device, JobQueue(project))
        self.setWindowTitle("Train a model")
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setTitleFormat(Qt.TextFormat.PlainText)
        self.setOption(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.setOption(QWizard.WizardOption.NoCancelButton, False)
        self.setOption(QWizard.WizardOption.NoCancelButtonOnLastPage)
        self.setButtonText(QWizard.WizardButton.CommitButton, "&Start training")
        self.setButtonText(QWizard.WizardButton.CancelButton, "Close")
        self.setButtonText(QWizard.WizardButton.FinishButton, "Close")
        self._steps = _Steps()
        self.setSideWidget(self._steps)

        self.data_page = DataPage(plan)
        self.recipe_page = RecipePage(plan)
        self.noise_page = NoisePage(plan)
        self.progress_page = ProgressPage(plan)
        self.results_page = ResultsPage(plan)
        for page in (
            self.data_page,
            self.recipe_page,
            self.noise_page,
            self.progress_page,
            self.results_page,
        ):
            self.addPage(page)
        self.currentIdChanged.connect(self._enter)
        self.finished.connect(self.recipe_page.stop_measuring)
        for watcher in self.findChildren(JobWatcher):
            self.finished.connect(watcher.close)
        self.progress_page.restart_requested.connect(self._start_over)
        self.results_page.chosen.connect(self._choose)

        plan.job = plan.queue.find(job_id) if job_id else None
        if plan.job:
            self.setStartId(PROGRESS)
        size_within_screen(self, 900, 620)

    def _enter(self, page_id: int) -> None:
        self._steps.mark(page_id)
        if page_id == PROGRESS:
            self.recipe_page.stop_measuring()

    def _start_over(self) -> None:
        self._plan.job = None
        self.setStartId(0)
        self.restart()

    def _choose(self, model_id: int) -> None:
        self.model_chosen.emit(model_id)
        self.accept()


class _Steps(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(STEPS_WIDTH)
        self._labels = [plain_label(f"{place}  {step}") for place, step in enumerate(STEPS, 1)]
        column(self, *self._labels, None, margin=MARGIN, spacing=MARGIN)

    def mark(self, current: int) -> None:
        for place, label in enumerate(self._labels):
            font = label.font()
            font.setBold(place == current)
            label.setFont(font)
            role = QPalette.ColorRole
            label.setForegroundRole(role.Accent if place == current else role.PlaceholderText)
