"""The menu that starts and stops what other programs receive."""

import time
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from app.window.kit.actions import make_action
from app.window.kit.file_dialogs import ask_new_file
from app.window.kit.widgets import ask_text
from app.window.state.outputs import OutputState
from app.window.state.preferences import Preferences


class OutputMenu(QMenu):
    def __init__(self, outputs: OutputState, parent: QWidget) -> None:
        super().__init__("O&utput", parent)
        self._outputs, self._owner = outputs, parent
        self._lines = make_action(self, "Write &JSON lines…", self._toggle_lines)
        self._masks = make_action(self, "Include &masks", lambda: None)
        self.addSeparator()
        self._ros2 = make_action(self, "Publish to &ROS 2…", self._toggle_ros2)
        for action in (self._lines, self._masks, self._ros2):
            action.setCheckable(True)
        outputs.changed.connect(self._refresh)
        self._refresh()

    def _toggle_lines(self) -> None:
        if "lines" not in self._outputs.outlets:
            name = time.strftime("objects %Y-%m-%d %H.%M.%S.jsonl")
            start = partial(self._outputs.write_lines, with_masks=self._masks.isChecked())
            ask_new_file(self._owner, "Write JSON lines", "JSON lines (*.jsonl)", name, start)
        self._outputs.stop("lines")

    def _toggle_ros2(self) -> None:
        if "ros2" not in self._outputs.outlets:
            prompt = "The namespace of the detections and markers. Others on the network get them."
            last = Preferences().words("publish") or ["/fusionsight"]
            ask_text(self._owner, "Publish to ROS 2", prompt, self._publish, last[0])
        self._outputs.stop("ros2")

    def _publish(self, address: str) -> None:
        Preferences().keep("publish", [address])
        self._outputs.publish(f"ros2:{address}")

    def _refresh(self) -> None:
        self._lines.setChecked("lines" in self._outputs.outlets)
        self._masks.setEnabled("lines" not in self._outputs.outlets)
        self._ros2.setChecked("ros2" in self._outputs.outlets)
