"""The top row: camera, name, Teach, Record and Train."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from app.window.kit.actions import make_action
from app.window.kit.theme import SPACING, icon
from app.window.kit.widgets import menu_text
from app.window.live.name_field import NameField, SpaceBar
from app.window.state.collecting import Activity
from app.window.state.workbench import Workbench
from core.project.names import clean_name
from core.system.errors import UserError
from core.system.wording import shortened

RECORD_RED = "#e5484d"


class ToolBar(QToolBar):
    refused = Signal(str)  # why what was asked for cannot start

    def __init__(self, bench: Workbench, cameras: QMenu, view: QWidget) -> None:
        super().__init__("Toolbar", movable=False)
        self._bench, self._view = bench, view
        self.setIconSize(QSize(22, 22))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setContentsMargins(SPACING // 2, 2, SPACING // 2, 2)
        self.toggleViewAction().setVisible(False)

        self.camera = _button("Camera ▾", "camera-outline", "Choose a camera or a recording")
        self.cameras = cameras
        self.camera.clicked.connect(
            lambda: cameras.popup(self.camera.mapToGlobal(self.camera.rect().bottomLeft()))
        )
        self.name = NameField()
        self.teach = _button(
            "Hold to teach",
            "school-outline",
            "Hold this, or Space, while you turn the selected object",
        )
        self._record_icons = {True: icon("stop", RECORD_RED), False: icon("record", RECORD_RED)}
        self.record = make_action(
            self, "Record", self._toggle_recording, "", "Ctrl+R", "Save every frame and named box"
        )
        self.record.setIcon(self._record_icons[False])
        tip = "Save every frame with each object that has a name, marked as model-labelled"
        record = partial(self._toggle_recording, recognised=True)
        self.record_recognised = make_action(
            self, "Record recognised", record, "record-circle-outline", "Ctrl+Shift+R", tip
        )
        self.addWidget(self.camera)
        self.addSeparator()
        self.addWidget(self.name)
        self.addWidget(QWidget(minimumWidth=SPACING))
        self.addWidget(self.teach)
        self.add(self.record)
        self.add(self.record_recognised)

        self.space = space = SpaceBar(self.name)
        for start in (self.teach.pressed, space.held):
            start.connect(self._start_teaching)
        for stop in (self.teach.released, space.released):
            stop.connect(self._stop_teaching)
        self.name.returnPressed.connect(self._finish_typing)
        self.name.delete_pressed.connect(bench.boxes.remove_selected)
        self._named_id: int | None = None
        bench.boxes.selected.connect(self._follow_selection)
        bench.correcting.noted.connect(self.name.clear)  # the model's name may still be in it
        bench.changed.connect(self._refresh)
        bench.camera.switched.connect(self._show_camera)
        self._show_camera()
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Leaves out Fusion's gradient and rules, which glare in the dark theme."""

    def add(self, action: QAction, with_text: bool = True) -> None:
        self.addAction(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if not with_text:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def add_gap(self) -> None:
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)

    def start_typing(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def take_name(self, name: str) -> None:
        if not self.name.isReadOnly():
            self.name.setText(name)

    def _follow_selection(self, to_name: bool) -> None:
        """The field takes the new object's name, lest the last one's be taught to it."""
        boxes = self._bench.boxes
        if self._named_id not in (None, boxes.selected_id) or boxes.selected_id in boxes.names:
            self.name.setText(boxes.names.get(boxes.selected_id or 0, ""))
        if not self.name.text():
            self.name.setText(self._recognised_name())
        self._named_id = boxes.selected_id
        if to_name:
            self.start_typing()

    def _recognised_name(self) -> str:
        return self._bench.live.snapshot.label(self._bench.boxes.selected_id) or ""

    def _typed_name(self) -> str | None:
        try:
            return clean_name(self.name.text())
        except UserError as error:
            self.refused.emit(str(error) if self.name.text().strip() else "Type its name first.")
            self.start_typing()
            return None

    def _finish_typing(self) -> None:
        boxes = self._bench.boxes
        if (track := boxes.subject()) is None:
            self._view.setFocus()
        elif not self.name.text().strip():
            boxes.unname(track.id)
            self._view.setFocus()
        elif name := self._typed_name():
            boxes.name(track.id, name)
            self._view.setFocus()

    def _start_teaching(self) -> None:
        if self._bench.collecting.activity is not Activity.WATCHING:
            return
        if (track := self._bench.boxes.subject()) is None:
            self.refused.emit("First click the object to teach, or drag a box around it.")
        elif track.lost:
            self.refused.emit("The box has lost its object. Drag it back onto it.")
        elif name := self._typed_name():
            self._bench.collecting.teach(track.id, name)

    def _stop_teaching(self) -> None:
        if self._bench.collecting.activity is Activity.TEACHING:
            self._bench.collecting.stop()
            self._view.setFocus()

    def _toggle_recording(self, recognised: bool = False) -> None:
        if self._bench.collecting.activity is Activity.RECORDING:
            self._bench.collecting.stop()
            return
        # A name that was only filled in is still the model's.
        is_models = recognised and self.name.text() == self._recognised_name()
        if self.name.hasFocus() and self.name.text().strip() and not is_models:
            self._finish_typing()
        self._bench.collecting.record(recognised)

    def _show_camera(self) -> None:
        if source := self._bench.camera.source:
            self.camera.setText(f"{menu_text(shortened(source.title, 24))} ▾")

    def _refresh(self) -> None:
        activity, has_picture = self._bench.collecting.activity, bool(self._bench.live.frame())
        recording = activity is Activity.RECORDING
        self.teach.setEnabled(has_picture and not recording)
        self.record.setEnabled(recording or (has_picture and activity is Activity.WATCHING))
        can_name = self._bench.models.model is not None
        self.record_recognised.setEnabled(self.record.isEnabled() and can_name and not recording)
        self.record.setText("Stop recording" if recording else "Record")
        if self.record.icon().cacheKey() != self._record_icons[recording].cacheKey():
            self.record.setIcon(self._record_icons[recording])
        self.name.setReadOnly(activity is Activity.TEACHING)
        self.name.complete_from([*self._bench.projects.overview.class_ids])


def _button(text: str, icon_name: str, tip: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setText(text)
    button.setToolTip(tip)
    button.setIcon(icon(icon_name))
    button.setIconSize(QSize(22, 22))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
