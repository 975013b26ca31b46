"""A seeded random walk through the window: anything, in any order, without waiting for it."""

import random
import sqlite3
import sys
import threading
from contextlib import closing

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QInputDialog, QWizard

from core.project.project import Project
from core.project.versions.store import ModelStore
from tests.app.window.leaks import spin
from tests.app.window.user import pause, wait_until
from tests.app.window.wizard.driving import button
from tests.training.jobs.benches import end_all

NAMES = ("mug", "Mug ", "../x", "<b>cup</b>", "=1+1", "CON", "a & b", "long " * 19)
KEYS = [
    getattr(Qt.Key, f"Key_{key}")
    for key in ["N", "B", "F", "Delete", "Left", "Down", "Escape", "P", "0", "1", "3", "5"]
]
KEYS += [Qt.Key.Key_Period, Qt.Key.Key_Comma, Qt.Key.Key_F9, Qt.Key.Key_F10]
COMMANDS = ("Undo", "Redo", "Undo", "Refit", "Remove all", "Review", "Finding", "Train", "Export")
LIST_BUTTONS = {
    "classes": ("Review", "Rename", "Delete"),
    "sessions": ("Review", "Replay", "Rename", "Move"),
    "versions": ("Use", "Use", "Evaluate"),
}


class Walk:
    def __init__(self, user, cameras, folders, seed):
        self.user, self.cameras, self.folders = user, cameras, folders
        self.random = random.Random(seed)
        self.weights = {
            self.click: 6,
            self.drag: 5,
            self.press_key: 10,
            self.teach: 8,
            self.let_go: 8,
            self.record: 2,
            self.command: 5,
            self.use_list: 6,
            self.answer_dialog: 10,
            self.slide: 1,
            self.switch_camera: 1,
            self.switch_project: 0.5,
            self.train: 0.2,
            self.cancel_jobs: 0.5,
        }

    def take(self, steps):
        """Returns the exceptions that reached the top of any thread."""
        errors, hooks = [], (sys.excepthook, threading.excepthook)
        sys.excepthook = lambda kind, error, trace: errors.append(error)
        threading.excepthook = lambda caught: errors.append(caught.exc_value)
        try:
            for act in self.random.choices([*self.weights], [*self.weights.values()], k=steps):
                act()
                pause(self.random.choice((0, 0, 0.01, 0.05)))
            self._come_to_rest()
        finally:
            sys.excepthook, threading.excepthook = hooks
        return errors

    def click(self):
        if marks := self.user.marks():
            self.user.click(self.random.choice(marks).box)

    def drag(self):
        start, end = ((self.random.uniform(-30, 670), self.random.uniform(0, 480)) for _ in "xy")
        self.user.drag(start, end)

    def press_key(self):
        self.user.view.setFocus()
        self.user.press(self.random.choice(KEYS))

    def teach(self):
        self.click()
        self.user.window.toolbar.take_name(self.random.choice(NAMES))
        QTest.keyPress(self.user.view, Qt.Key.Key_Space)

    def let_go(self):
        QTest.keyRelease(self.user.view, Qt.Key.Key_Space)

    def record(self):
        self.user.window.toolbar.record.trigger()

    def command(self):
        self.user.choose(self.random.choice(COMMANDS))

    def use_list(self):
        section, tips = self.random.choice([*LIST_BUTTONS.items()])
        if rows := len(self.user.listed(section)):
            self.user.use_entry(section, self.random.randrange(rows), self.random.choice(tips))

    def answer_dialog(self):
        for dialog in self.user.dialogs(QDialog):
            if isinstance(dialog, QInputDialog):
                dialog.setTextValue(self.random.choice((*NAMES, "")))
                dialog.accept()
            else:
                dialog.close()
        self.user.window.activateWindow()

    def slide(self):
        self.user.window.object_panel.strictness.setValue(self.random.randrange(101))
        self.user.window.centre.playback.slider.setValue(self.random.randrange(12))

    def switch_camera(self):
        self.user.window.cameras.chosen.emit(str(self.random.choice(self.cameras)))

    def switch_project(self):
        self.user.bench.open_project(self.random.choice(self.folders))

    def train(self):
        self.user.choose("Train")
        wizard = self.user.dialog(QWizard)
        for _ in range(12):
            pause(0.05)
            if onward := button(wizard, "Next") or button(wizard, "Start"):
                onward.click()

    def cancel_jobs(self):
        for folder in self.folders:
            end_all(Project(folder))

    def _come_to_rest(self):
        self.let_go()
        self.user.bench.collecting.stop()
        self.cancel_jobs()
        self.user.window.cameras.chosen.emit(str(self.cameras[0]))
        wait_until(self.user.is_idle)
        self.answer_dialog()
        self.user.quit()
        spin()
        assert not [each for each in QApplication.topLevelWidgets() if each.isVisible()]


def check_consistent(folder):
    """Returns how many samples the project holds."""
    project = Project(folder)
    samples = project.samples()
    assert sum(each.count for each in project.classes()) == len(samples)
    assert sum(each.samples for each in project.sessions()) == len(samples)
    for sample in samples:
        sample.region(sample.files.load())
    store = ModelStore(project)
    for model_id in store.ids():
        store.load(model_id)
    assert store.active_id() in (None, *store.ids())
    if samples:
        with closing(sqlite3.connect(folder / "project.sqlite")) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert not db.execute("PRAGMA foreign_key_check").fetchall()
    return len(samples)
