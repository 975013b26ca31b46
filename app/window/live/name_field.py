"""Where an object's name is typed, and the Space bar that teaches it."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

HOLD_MS = 400  # longer than a typed space stays down
LET_GO_MS = 60  # X11 repeats a held key as a release and a press, which Qt does not always flag


class NameField(QLineEdit):
    """While it is empty, the keys that would do nothing in it act on the selected box."""

    delete_pressed = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Name of the object", clearButtonEnabled=True)
        self.setAccessibleName("Name of the object")
        self.setToolTip("A new name makes a new class. Enter puts the name on the selected box.")
        self.setFixedWidth(220)
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)

    def complete_from(self, names: Sequence[str]) -> None:
        if names != self._names.stringList():
            self._names.setStringList(names)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and not self.text():
            if not event.isAutoRepeat():  # erasing a name must not run on into its box
                self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)


class SpaceBar(QObject):
    """Reports Space being held in watched widgets, or in the name field, where a tap types."""

    held = Signal()
    released = Signal()

    def __init__(self, field: NameField) -> None:
        super().__init__(field)
        completer = field.completer()
        self._field = field
        self._popup = completer.popup() if completer else None
        self._wait = QTimer(self, singleShot=True, interval=HOLD_MS)
        self._wait.timeout.connect(self._held_in_field)
        self._is_held = False
        self._letting_go = QTimer(self, singleShot=True, interval=LET_GO_MS)
        self._letting_go.timeout.connect(self._release)
        self.watch(*filter(None, (field, self._popup)))

    def watch(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowDeactivate:  # the release would go elsewhere
            self._release()
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.ShortcutOverride:
            return False
        pressed = event.type() == QEvent.Type.KeyPress
        if event.key() != Qt.Key.Key_Space:
            if pressed:
                self._wait.stop()
            return False
        if event.isAutoRepeat():
            return True
        if not pressed:
            self._wait.stop()
            self._letting_go.start()
            return True
        self._letting_go.stop()
        if watched in (self._field, self._popup) and not self._is_held:
            self._wait.start()
            self._field.deselect()
            return False
        self._hold()
        return True

    def _held_in_field(self) -> None:
        position = self._field.cursorPosition()
        if self._field.text()[position - 1 : position] == " ":
            self._field.backspace()
        if self._popup is not None:
            self._popup.hide()
        self._hold()

    def _hold(self) -> None:
        if not self._is_held:
            self._is_held = True
            self.held.emit()

    def _release(self) -> None:
        self._wait.stop()
        if self._is_held:
            self._is_held = False
            self.released.emit()
