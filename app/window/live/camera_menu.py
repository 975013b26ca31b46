"""The menu of cameras and recordings, with the remedy for each camera that cannot be used."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from app.window.kit.actions import make_action
from app.window.kit.file_dialogs import ask_file, ask_folder
from app.window.kit.task_queue import TaskQueue
from app.window.kit.theme import icon
from app.window.kit.widgets import ask_text, menu_text, plain_tooltip, show_message
from app.window.state.preferences import Preferences
from core.cameras.bags.bag import RECORDING_SUFFIXES
from core.cameras.capture.discovery import Availability, discover
from core.cameras.capture.sources import DEMOS
from core.cameras.diagnosis import Cause


class CameraMenu(QMenu):
    """It looks for cameras again, in the background, each time that it opens."""

    chosen = Signal(str)  # a name for `make_camera`
    settings_requested = Signal()
    discovered = Signal(list)  # of Availability

    def __init__(self, parent: QWidget) -> None:
        super().__init__("&Camera", parent)
        self.setToolTipsVisible(True)
        self._owner = parent
        self._choices = QActionGroup(self)
        self._choices.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        self._current = ""
        self._looking = TaskQueue(self)
        self._looking.failed.connect(self._show_failure)
        self._devices: list[Availability] = []
        self._hardware = [self.addAction("Looking for cameras…")]
        self._hardware[0].setEnabled(False)
        self._after_hardware = self.addSeparator()
        self._demos = {name: self._choice(name, title) for name, title in DEMOS.items()}
        self.addActions(list(self._demos.values()))
        self.addSeparator()
        make_action(self, "Open a &folder of frames…", self.open_folder, "folder-open-outline")
        make_action(self, "Open a RealSense or ROS &recording…", self.open_recording, "filmstrip")
        make_action(self, "Read a ROS &2 camera…", self._ask_for_topics, "robot-industrial")
        self.addSeparator()
        make_action(self, "Camera &settings…", self.settings_requested.emit, "tune-variant")
        self.aboutToShow.connect(self.refresh)

    def refresh(self) -> None:
        if not self._looking.busy:
            self._looking.add(discover, self._take_devices)

    def set_current(self, name: str) -> None:
        self._current = name
        for demo, action in self._demos.items():
            action.setChecked(demo == name)
        if self._devices:
            self._show_hardware(list(map(self._entry, self._devices)))

    def open_folder(self) -> None:
        ask_folder(self._owner, "Open a folder of frames", self._choose_path)

    def open_recording(self) -> None:
        kinds = f"Recordings ({' '.join(f'*{end}' for end in RECORDING_SUFFIXES)})"
        ask_file(self._owner, "Open a recording", kinds, self._choose_path)

    def _ask_for_topics(self) -> None:
        def choose(address: str) -> None:
            Preferences().keep("ros2", [address])
            self.chosen.emit(f"ros2:{address}")

        prompt = "Its namespace, and any topics that differ, as in /wrist,depth=depth/image_raw"
        last = Preferences().words("ros2") or ["/camera/camera"]
        ask_text(self._owner, "Read a ROS 2 camera", prompt, choose, last[0])

    def _choose_path(self, path: Path) -> None:
        self.chosen.emit(str(path))

    def _take_devices(self, devices: list[Availability]) -> None:
        if devices != self._devices:  # rebuilding would take the entry from under the mouse
            self._devices = devices
            self._show_hardware(list(map(self._entry, devices)))
        self.discovered.emit(devices)

    def _show_failure(self, message: str) -> None:
        self._devices = []
        self._show_hardware([self._explanation("Could not look for cameras", message)])

    def _show_hardware(self, actions: list[QAction]) -> None:
        for action in self._hardware:
            self.removeAction(action)
            self._choices.removeAction(action)
            action.deleteLater()
        self._hardware = actions
        self.insertActions(self._after_hardware, actions)

    def _entry(self, device: Availability) -> QAction:
        title = f"{device.title} {device.camera.partition(':')[2]}".strip()
        advice = f"{device.problem} {device.remedy}".strip()
        is_current = self._is_current(device)
        if device.cause is Cause.BUSY and is_current:  # this window is what keeps it busy
            return self._choice(device.camera, title, is_current)
        if not device.ready:
            return self._explanation(f"{title}: {device.cause}", advice)
        text = f"{title} ({device.cause})" if device.cause else title
        action = self._choice(device.camera, text, is_current)
        action.setToolTip(plain_tooltip(advice))
        return action

    def _is_current(self, device: Availability) -> bool:
        """A loose name, such as kinect or realsense, means the first such camera that is there."""
        present = (other for other in self._devices if other.ready or other.cause is Cause.BUSY)
        meant = (other for other in present if other.camera.startswith(self._current))
        return bool(self._current) and device == next(meant, None)

    def _choice(self, name: str, text: str, checked: bool = False) -> QAction:
        action = QAction(menu_text(text), self, checkable=True)
        self._choices.addAction(action).setChecked(checked)
        action.triggered.connect(partial(self._choose, name))
        return action

    def _choose(self, name: str, _checked: bool = False) -> None:
        self.set_current(name)
        self.chosen.emit(name)

    def _explanation(self, title: str, advice: str) -> QAction:
        action = QAction(icon("help-circle-outline"), menu_text(f"{title}…"), self)
        action.setToolTip(plain_tooltip(advice))
        action.triggered.connect(lambda: show_message(self._owner, title, advice))
        return action
