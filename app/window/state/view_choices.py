"""What the user has chosen to see of the objects. It changes no result."""

from typing import Literal

from PySide6.QtCore import QObject, Signal

from app.window.state.preferences import Preferences

Choice = Literal["3d boxes", "hide unknown"]


class ViewChoices(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._chosen = set(Preferences().words("shown"))

    def __contains__(self, choice: Choice) -> bool:
        return choice in self._chosen

    def toggle(self, choice: Choice) -> None:
        self._chosen ^= {choice}
        Preferences().keep("shown", sorted(self._chosen))
        self.changed.emit()
