"""Working the wizard and its dialogs with the mouse and the keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QMessageBox

from app.window.wizard.wizard import TrainingWizard
from tests.training.jobs.benches import PATIENCE_S


def wait(qtbot, condition):
    qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_S * 1000)


def open_wizard(qtbot, project, job_id=None):
    wizard = TrainingWizard(project, "cpu", job_id=job_id)
    qtbot.addWidget(wizard)
    wizard.show()
    return wizard


def button(window, text):
    """The visible, enabled button whose text starts so, or None."""
    for each in window.findChildren(QAbstractButton):
        if each.isVisible() and each.isEnabled() and each.text().replace("&", "").startswith(text):
            return each
    return None


def press(qtbot, window, *texts):
    for text in texts:
        wait(qtbot, lambda text=text: button(window, text))
        target = button(window, text)
        near_its_start = target.rect().center()
        near_its_start.setX(8)
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=near_its_start)


def type_into(field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)


def message(window):
    boxes = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    return boxes[0] if boxes else None


def cells(table):
    return [
        [table.item(row, column).text() for column in range(table.columnCount())]
        for row in range(table.rowCount())
    ]
