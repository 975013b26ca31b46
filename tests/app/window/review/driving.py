"""Using the review's dialogs with the mouse and the keyboard."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QMessageBox, QToolButton

from tests.app.window.user import LEFT, wait_until


def opened(dialog, kind):
    return wait_until(lambda: [each for each in dialog.findChildren(kind) if each.isVisible()])[-1]


def push(dialog, action):
    wait_until(action.isEnabled)
    buttons = dialog.findChildren(QToolButton)
    QTest.mouseClick(next(each for each in buttons if each.defaultAction() is action), LEFT)


def press(dialog, keys):
    dialog.activateWindow()
    wait_until(dialog.isActiveWindow)
    QTest.keySequence(dialog.focusWidget(), QKeySequence(keys))


def answer(dialog, text):
    question = opened(dialog, QInputDialog)
    QTest.keyClicks(question.focusWidget(), text)
    QTest.keyClick(QApplication.activePopupWidget() or question.focusWidget(), Qt.Key.Key_Return)
    wait_until(lambda: not any(each.isVisible() for each in dialog.findChildren(QInputDialog)))


def agree(dialog):
    """Returns the question."""
    box = opened(dialog, QMessageBox)
    text, role = box.text(), QMessageBox.ButtonRole.AcceptRole
    next(each for each in box.buttons() if box.buttonRole(each) == role).click()
    return text


def click_row(view, row, modifier=Qt.KeyboardModifier.NoModifier):
    view.setFocus()
    place = view.visualRect(view.model().index(row, 0)).center()
    QTest.mouseClick(view.viewport(), LEFT, modifier, place)


def drag(view, start, end):
    start, end = (view.viewportTransform().map(QPointF(*at)).toPoint() for at in (start, end))
    view.setFocus()
    QTest.mousePress(view.viewport(), LEFT, pos=start)
    QTest.mouseMove(view.viewport(), end)
    QTest.mouseRelease(view.viewport(), LEFT, pos=end)


def titles(entry_list):
    return [entry.title for entry in entry_list.entries]
