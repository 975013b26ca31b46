"""The second page: how to train, and how long that will take here."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QGridLayout, QRadioButton, QWizardPage

from app.window.kit.actions import push_button
from app.window.kit.file_dialogs import ask_file
from app.window.kit.layouts import column, row
from app.window.kit.progress import run_task
from app.window.kit.tasks import Task
from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import heading, menu_text, plain_label
from app.window.wizard.encodings_dialog import EncodingsDialog
from app.window.wizard.plan import Plan
from app.window.wizard.stage_editor import StageEditor
from core.system.errors import UserError
from core.system.wording import duration, shortened
from training.recipes.files import changed, dump_recipe, load_recipe, recipe_names
from training.recipes.recipe import Recipe
from training.runs.estimate import estimate_seconds

RECOMMENDED = "finetune"
FALLBACK = "quick"  # where there is one class, and so nothing for a network to tell apart
ESTIMATE_DELAY_MS = 700


class RecipePage(QWizardPage):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._recipes: list[Recipe] = []
        self._usable = False
        self._estimates: dict[str, float] = {}  # by the recipe's text
        self._timing: Task | None = None
        self.setTitle("How to train")

        self.choices = QButtonGroup(self)
        self.choices.idToggled.connect(self._choose)
        self._list = QGridLayout()
        self._list.setColumnStretch(1, 1)
        self._list.setHorizontalSpacing(2 * SPACING)
        self.editor = StageEditor()
        self.editor.hide()
        self.editor.edited.connect(self._check)
        self.advanced = QCheckBox("&Edit the stages")
        self.advanced.toggled.connect(self.editor.setVisible)
        choose = partial(ask_file, self, "Recipe", "TOML (*.toml)", self.open_file)
        open_file = push_button("&Open a recipe file…", choose, "file-outline")
        compare = push_button("&Compare depth encodings…", self._compare_encodings, "table")
        self.estimate = heading("", wrap=True)
        self._delay = QTimer(self, singleShot=True, interval=ESTIMATE_DELAY_MS)
        self._delay.timeout.connect(self._measure)

        advice = plain_label("If in doubt, keep what is chosen and go on.", muted=True)
        tools = row(self.advanced, compare, open_file, wide=self.advanced, spacing=2 * SPACING)
        items = advice, self._list, tools, self.editor, self.estimate
        column(self, *items, None, margin=MARGIN, spacing=2 * SPACING)

    def initializePage(self) -> None:
        if self._recipes:
            self._check()
        else:
            self.estimate.setText("Reading the recipes…")
            run_task(self, lambda _: [load_recipe(name) for name in recipe_names()], self._offer)

    def isComplete(self) -> bool:
        return self._usable

    def open_file(self, path: Path) -> None:
        run_task(self, lambda _: load_recipe(path), self._offer_own)

    def stop_measuring(self) -> None:
        self._delay.stop()
        if self._timing:
            self._timing.cancel()

    def _compare_encodings(self) -> None:
        dialog = EncodingsDialog(self._plan.project, self._plan.device, self)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _offer(self, recipes: list[Recipe]) -> None:
        best = RECOMMENDED if self._class_count() > 1 else FALLBACK
        for recipe in recipes:
            button = self._add(recipe, " (recommended)" if recipe.name == best else "")
            button.setChecked(recipe.name == best)

    def _offer_own(self, recipe: Recipe) -> None:
        """One row stands for the file that was opened last."""
        if len(self._recipes) > len(recipe_names()):
            self._recipes.pop()
            self.choices.removeButton(self.choices.button(len(self._recipes)))
            for _ in range(self._list.columnCount()):
                item = self._list.takeAt(self._list.count() - 1)
                if item and (widget := item.widget()):
                    widget.deleteLater()
        self._add(recipe, " (your file)").setChecked(True)

    def _add(self, recipe: Recipe, remark: str) -> QRadioButton:
        place = len(self._recipes)
        self._recipes.append(recipe)
        button = QRadioButton(menu_text(shortened(recipe.name, 20)) + remark)
        self.choices.addButton(button, place)
        self._list.addWidget(button, place, 0)
        self._list.addWidget(plain_label(shortened(recipe.summary, 160), wrap=True), place, 1)
        return button

    def _choose(self, place: int, checked: bool) -> None:
        if checked:
            self.editor.show_recipe(self._recipes[place])
            self._check()

    def _check(self) -> None:
        self.stop_measuring()
        try:
            self._plan.recipe = self._edited_recipe()
        except UserError as error:
            self._usable = False
            self.estimate.setText(str(error))
        else:
            self._usable = True
            self._show_estimate()
        self.completeChanged.emit()

    def _edited_recipe(self) -> Recipe:
        recipe = changed(self._recipes[self.choices.checkedId()], self.editor.changes())
        if recipe.stages and self._class_count() < 2:
            raise UserError(f"This recipe needs two classes. Teach another, or choose {FALLBACK}.")
        return recipe

    def _class_count(self) -> int:
        return len({sample.label for sample in self._plan.samples})

    def _show_estimate(self) -> None:
        seconds = self._estimates.get(dump_recipe(self._plan.recipe))
        if seconds is None:
            self.estimate.setText("Timing a few steps on this computer… You need not wait.")
            self._delay.start()
        else:
            self.estimate.setText(f"About {duration(seconds)}, as measured on this computer.")

    def _measure(self) -> None:
        plan = self._plan
        text = dump_recipe(plan.recipe)

        def remember(seconds: float) -> None:
            self._estimates[text] = seconds
            if self._usable and text == dump_recipe(self._plan.recipe):
                self._show_estimate()

        self._timing = Task(partial(estimate_seconds, plan.project, plan.recipe, plan.device), self)
        self._timing.succeeded.connect(remember)
        self._timing.failed.connect(lambda why: self.estimate.setText(f"No estimate. {why}"))
