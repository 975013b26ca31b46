import threading
import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QPushButton, QWidget

from app.window.kit.progress import ProgressDialog, run_task, run_with_dialog
from app.window.kit.tasks import Task
from core.system.errors import UserError


@pytest.fixture
def parent(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    widget.show()
    return widget


def endless(progress):
    while True:
        progress("Counting", 2**40, 2**41)
        time.sleep(0.005)


def test_work_runs_elsewhere_and_its_result_arrives_on_the_gui_thread(qtbot, parent):
    seen = []
    run_task(
        parent,
        lambda progress: threading.current_thread(),
        lambda worker: seen.extend([worker, threading.current_thread()]),
    )
    qtbot.waitUntil(lambda: bool(seen))
    assert seen[0] is not threading.main_thread()
    assert seen[1] is threading.main_thread()


def test_an_expected_failure_is_shown_as_plain_text(qtbot, parent):
    def fail(progress):
        raise UserError("<b>mug</b> is gone")

    run_task(parent, fail)
    qtbot.waitUntil(lambda: parent.findChild(QMessageBox) is not None)
    box = parent.findChild(QMessageBox)
    assert (box.text(), box.textFormat()) == ("<b>mug</b> is gone", Qt.TextFormat.PlainText)
    box.close()


def test_an_unexpected_failure_is_raised_on_the_gui_thread(qtbot, parent):
    with qtbot.captureExceptions() as caught:
        Task(lambda progress: 1 / 0, parent)
        qtbot.waitUntil(lambda: bool(caught))
    assert caught[0][0] is ZeroDivisionError


def test_the_dialog_cancels_slow_work(qtbot, parent):
    task = run_with_dialog(parent, "Slow", endless)
    dialog = parent.findChild(ProgressDialog)
    qtbot.waitUntil(dialog.isVisible)
    with qtbot.waitSignal(task.cancelled):
        qtbot.mouseClick(dialog.findChild(QPushButton), Qt.MouseButton.LeftButton)


def test_deleting_the_parent_stops_the_work(qtbot):
    parent, threads = QWidget(), set(threading.enumerate())
    Task(endless, parent)
    parent.deleteLater()
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= threads)
