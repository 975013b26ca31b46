"""The third page: depth noise, shown on the user's own samples."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QLabel,
    QWizardPage,
)

from app.window.kit.actions import push_button
from app.window.kit.file_dialogs import ask_folder
from app.window.kit.layouts import column, row
from app.window.kit.progress import run_task
from app.window.kit.tasks import Task
from app.window.kit.theme import MARGIN, SPACING
from app.window.kit.widgets import ElidedLabel, plain_label, to_qimage
from app.window.wizard.job_watcher import JobWatcher
from app.window.wizard.plan import Plan
from core.images import DamagedImage
from core.models.inputs import canvas
from core.system.progress import Progress
from core.system.wording import shortened
from training.noise.augmentation import noisy_canvas, preview_bank

EXAMPLES = 5
SIDE = 104
ROW_TITLES = ("Colour", "Depth", "With noise")
PURPOSE = (
    "Depth cameras miss shiny, dark and thin parts. Adding such gaps to some of the training "
    "samples teaches the model to cope with them. Your recordings stay as they are."
)
NO_USE = "This recipe does not train the depth network, so noise plays no part in it."

Example = tuple[str, list[QImage]]  # a class, and a picture for each row


class NoisePage(QWizardPage):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._round = 0
        self._watcher = JobWatcher(plan.queue, self)
        self._watcher.updated.connect(self._show_build)
        self.setTitle("Depth noise")
        self.setCommitPage(True)

        self.purpose = plain_label(wrap=True)
        self.use_noise = QCheckBox("&Add noise while training")
        self.names = [ElidedLabel() for _ in range(EXAMPLES)]
        self.pictures = [[QLabel() for _ in ROW_TITLES] for _ in range(EXAMPLES)]
        self.source = plain_label(wrap=True, muted=True)
        self.build_state = plain_label(wrap=True)
        self.shuffle_button = push_button("Other &examples", self._preview, "shuffle-variant")
        tip = "Collect patterns of gaps from this project's recordings."
        own = partial(self.build, [])
        self.rebuild_button = push_button("Build from &my sessions", own, "camera-outline", tip)
        tip = "Collect them from depth frames, such as a TUM sequence."
        other = partial(ask_folder, self, "Depth frames", lambda folder: self.build([folder]))
        self.folder_button = push_button("Build from a &folder…", other, "folder-outline", tip)
        self._lay_out()

    def initializePage(self) -> None:
        recipe = self._plan.recipe
        useful = any("depth" in stage.streams for stage in recipe.stages.values())
        self.purpose.setText(PURPOSE if useful else NO_USE)
        self.use_noise.setEnabled(useful)
        self.use_noise.setChecked(recipe.augmentation.noise > 0)
        self._preview()

    def validatePage(self) -> bool:
        self._plan.use_noise = self.use_noise.isChecked()
        return True

    def build(self, folders: Sequence[Path]) -> None:
        queue = self._plan.queue
        self._allow_building(False)
        task = run_task(self, lambda _: queue.build_noise(folders), self._watcher.watch)
        task.failed.connect(lambda: self._allow_building(True))

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setSpacing(SPACING // 2)
        grid.setColumnStretch(EXAMPLES + 1, 1)
        for y, title in enumerate(ROW_TITLES, 1):
            grid.addWidget(plain_label(f"{title} ", muted=True), y, 0)
        for x, (name, pictures) in enumerate(zip(self.names, self.pictures, strict=True), 1):
            name.setFixedWidth(SIDE)
            name.setAlignment(Qt.AlignmentFlag.AlignCenter)
            grid.addWidget(name, 0, x)
            for y, picture in enumerate(pictures, 1):
                picture.setFixedSize(SIDE, SIDE)
                picture.setScaledContents(True)
                grid.addWidget(picture, y, x)
        buttons = row(self.shuffle_button, self.rebuild_button, self.folder_button, None)
        items = self.purpose, self.use_noise, grid, self.source, self.build_state
        column(self, *items, None, buttons, margin=MARGIN)

    def _allow_building(self, allowed: bool) -> None:
        self.rebuild_button.setEnabled(allowed)
        self.folder_button.setEnabled(allowed)

    def _show_build(self) -> None:
        job = self._watcher.job
        self._allow_building(not (job and job.state.ongoing))
        if job is None:
            self.build_state.clear()
        elif job.state.succeeded:
            self.build_state.setText("The new patterns are ready.")
            self._preview()
        elif job.state.ongoing:
            self.build_state.setText(f"{job.status_text}. You need not wait: training will follow.")
        else:
            self.build_state.setText(f"{job.status_text}. {shortened(job.status.message, 300)}")
            self._plan.queue.mark_seen(job)

    def _preview(self) -> None:
        self._round += 1
        self.source.setText("Making examples…")
        self.shuffle_button.setEnabled(False)
        task = Task(partial(_examples, self._plan, self._round), self)
        task.finished.connect(lambda: self.shuffle_button.setEnabled(True))
        task.succeeded.connect(partial(self._show_examples, self._round))
        task.failed.connect(self.source.setText)

    def _show_examples(self, asked_in: int, result: tuple[str, list[Example]]) -> None:
        if asked_in != self._round:
            return
        source, examples = result
        self.source.setText(f"Noise patterns: {shortened(source, 300)}")
        blank: Example = ("", [QImage()] * len(ROW_TITLES))
        for place, (label, images) in enumerate(examples + [blank] * (EXAMPLES - len(examples))):
            self.names[place].setText(label)
            for picture, image in zip(self.pictures[place], images, strict=True):
                picture.setPixmap(QPixmap.fromImage(image))


def _examples(plan: Plan, seed: int, progress: Progress) -> tuple[str, list[Example]]:
    """Exactly what the networks will be shown. Also says where the noise comes from."""
    samples, streams = plan.samples, plan.recipe.architecture
    bank = preview_bank(plan.project, progress)
    rng = np.random.default_rng(seed)
    examples = []
    for index in rng.choice(len(samples), min(EXAMPLES, len(samples)), replace=False):
        with suppress(DamagedImage):  # Training reports it; here another example will do.
            frame = samples[index].files.load()
            region = samples[index].region(frame)
            pictures = (
                canvas(frame, region, streams.color),
                canvas(frame, region, streams.depth),
                noisy_canvas(frame, region, streams.depth, bank, rng),
            )
            images = [to_qimage(each[..., :3]) for each in pictures]  # without any focus channel
            examples.append((samples[index].label, images))
    return bank.source, examples
