"""What the window remembers about itself. What changes results is kept in the project."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from core.system.folders import home_folder

RECENT_PROJECTS = 8


class Preferences:
    def __init__(self) -> None:
        self._file = QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)

    def layout(self, key: str) -> QByteArray:
        stored = self._file.value(key)
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def words(self, key: str) -> list[str]:
        stored = self._file.value(key) or []  # a list of one comes back as a plain string
        return list(map(str, stored if isinstance(stored, list) else [stored]))

    def keep(self, key: str, value: QByteArray | Sequence[str]) -> None:
        self._file.setValue(key, value if isinstance(value, QByteArray) else list(value))
        self._file.sync()

    def recent_projects(self) -> list[Path]:
        return [Path(folder) for folder in self.words("recent")]

    def note_project(self, folder: Path) -> None:
        recent = dict.fromkeys([str(folder.absolute()), *self.words("recent")])
        self.keep("recent", list(recent)[:RECENT_PROJECTS])
