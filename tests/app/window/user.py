"""Someone at the window, with a mouse and a keyboard. The tests and the benchmarks share them."""

import threading
import time

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QToolButton

from app.window.launch import open_window
from core.cameras.camera import CameraState
from tests.app.window.leaks import spin

PATIENCE_S = 240  # the very first use of a model compiles it
LEFT = Qt.MouseButton.LeftButton


def wait_until(condition, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while spin() or not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {condition}"
        time.sleep(0.004)
    return result


def pause(seconds):
    end = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > end, seconds + PATIENCE_S)


def is_looking():
    return any(thread.name == "close look" for thread in threading.enumerate())


class User:
    def __init__(self, camera=None, project=None):
        self.window = open_window(camera and str(camera), None, project, "cpu")
        self.bench = self.window.bench
        self.view = self.window.views.large
        self.window.resize(1366, 740)
        self.window.activateWindow()
        wait_until(QApplication.activeWindow)

    def activate(self):
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow)

    def quit(self):
        self.window.close()
        self.window.deleteLater()
        spin()

    @property
    def notice(self):
        return self.window.centre.notice.notice.text

    @property
    def project(self):
        return self.bench.projects.project

    def marks(self):
        return list(self.view.marks)

    def names(self):
        return sorted({mark.text for mark in self.marks() if mark.text})

    def name_on(self, box):
        return next((mark.text for mark in self.marks() if mark.box.iou(box) > 0.5), None)

    def drawn_boxes(self):
        return [mark.box for mark in self.marks() if mark.editable]

    def listed(self, section):
        return [entry.title for entry in getattr(self.window.project_panel, section).entries]

    def is_idle(self):
        bench = self.bench
        queues = (
            bench.collecting.saving,
            bench.models.work,
            bench.models.listing,
            bench.projects.work,
            bench.segmenter.work,
        )
        return bench.models.started and not any(queue.busy for queue in queues)

    def settle(self):
        wait_until(self.is_idle)
        assert not self.bench.models.failure
        assert not self.bench.segmenter.failure

    def await_close_look(self):
        """At a paused picture. One look may lead to another."""
        self.settle()
        while True:
            wait_until(lambda: not is_looking())
            self._ask_tracking(lambda _: True)
            if not is_looking():
                return self.bench.live.settle()

    def pause_at(self, index):
        wait_until(self.bench.live.frame)
        wait_until(self.window.centre.playback.isEnabled)
        if not self.bench.camera.feed.paused:
            self.push(self.window.centre.playback.play)
        before = self.bench.live.snapshot.captured.number
        self.bench.camera.feed.seek(index)
        wait_until(lambda: self.bench.camera.state is CameraState.PAUSED)
        self._await_frame(index, before)

    def step(self):
        shown = self.bench.live.snapshot.captured
        self.push(self.window.centre.playback.forward)
        self._await_frame(shown.frame.index + 1, shown.number)

    def _await_frame(self, index, after):
        """Tracking may still be at an earlier showing of this frame, whose boxes a jump clears."""

        def is_it(captured):
            return captured.frame.index == index and captured.number > after

        wait_until(lambda: is_it(self.bench.live.snapshot.captured))
        wait_until(lambda: self._ask_tracking(is_it))

    def _ask_tracking(self, question):
        answers = []
        self.bench.live.edit(lambda _, now: question(now.captured), answers.append)
        return wait_until(lambda: answers)[0]

    def on_screen(self, x, y):
        return self.view.viewportTransform().map(QPointF(x, y)).toPoint()

    def click(self, box):
        middle = self.on_screen((box.left + box.right) / 2, (box.top + box.bottom) / 2)
        self.view.setFocus()
        QTest.mouseClick(self.view.viewport(), LEFT, pos=middle)

    def drag(self, start, end):
        viewport = self.view.viewport()
        QTest.mousePress(viewport, LEFT, pos=self.on_screen(*start))
        QTest.mouseMove(viewport, self.on_screen(*end))
        QTest.mouseRelease(viewport, LEFT, pos=self.on_screen(*end))

    def push(self, button):
        QTest.mouseClick(button, LEFT)

    def focus(self):
        return self.window.focusWidget() or self.window

    def type(self, text):
        QTest.keyClicks(self.focus(), text)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self.focus(), key, modifier)

    def name(self, box, name):
        self.click(box)
        self.type(name)
        self.window.toolbar.name.completer().popup().hide()
        spin()
        self.activate()  # off screen, the list of completions takes the focus and keeps it
        self.press(Qt.Key.Key_Return)

    def hold_space(self):
        QTest.keyPress(self.focus(), Qt.Key.Key_Space)

    def release_space(self):
        QTest.keyRelease(self.focus(), Qt.Key.Key_Space)
        wait_until(lambda: self.bench.collecting.current is None)

    def teach(self, box, name, meanwhile=lambda: None, views=1):
        self.name(box, name)
        self.hold_space()
        lesson = self.bench.collecting.current.lesson
        meanwhile()
        wait_until(lambda: lesson.views >= views)
        self.release_space()
        self.settle()

    def action(self, text):
        """The menu entry that starts with this text."""
        menus = self.window.findChildren(QMenu)
        actions = (action for menu in menus for action in menu.actions() if not action.menu())
        return next(each for each in actions if each.text().replace("&", "").startswith(text))

    def choose(self, text):
        self.action(text).trigger()

    def use_entry(self, section, row, tip):
        """Click a row of the project panel, and then one of the buttons above it."""
        section = getattr(self.window.project_panel, section)
        item = section.list.item(row)
        section.list.scrollToItem(item)
        place = section.list.visualItemRect(item).center()
        QTest.mouseClick(section.list.viewport(), LEFT, pos=place)
        buttons = section.findChildren(QToolButton)
        self.push(next(button for button in buttons if button.text().startswith(tip)))

    def dialogs(self, kind):
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def dialog(self, kind):
        return wait_until(lambda: self.dialogs(kind))[-1]

    def pick_folder(self, folder):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(folder))
        dialog.accept()
