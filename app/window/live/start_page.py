"""What takes the pictures' place while there are none: why not, and what to do next."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QScrollArea, QWidget

from app.window.kit.layouts import column, row
from app.window.kit.theme import MARGIN, SPACING, icon
from app.window.kit.widgets import heading, menu_text, plain_label
from app.window.live.camera_menu import CameraMenu
from core.cameras.camera import CameraState, NeedsCalibration
from core.cameras.capture.connection import FeedStatus
from core.cameras.capture.discovery import Availability
from core.cameras.diagnosis import Unavailable
from core.system.wording import shortened

COLUMN_WIDTH = 660


class StartPage(QScrollArea):
    def __init__(self, cameras: CameraMenu, calibrate: Callable[[], object]) -> None:
        super().__init__(widgetResizable=True)
        self._choose = cameras.chosen.emit
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.title = heading("", 1.6, wrap=True)
        self.message = plain_label(wrap=True, selectable=True)  # remedies hold commands to copy
        self.calibrate = _button("tune", "Enter the calibration…", "Depth scale and intrinsics")
        self.demo = _button("cube-outline", "Try the demo", "A simulated table of objects")
        self.replay = _button("folder-play-outline", "Open a recording…", "A folder of frames")
        self.again = _button("refresh", "Look again", "Search for cameras that are plugged in")
        self.calibrate.clicked.connect(calibrate)
        self.demo.clicked.connect(lambda: self._choose("demo"))
        self.replay.clicked.connect(cameras.open_folder)
        self.again.clicked.connect(cameras.refresh)
        cameras.discovered.connect(self.show_devices)
        self._devices = QWidget()

        buttons = row(self.calibrate, self.demo, self.replay, self.again, None, spacing=MARGIN)
        page, middle = QWidget(), QWidget(maximumWidth=COLUMN_WIDTH)
        items = self.title, self.message, buttons, self._devices
        self._column = column(middle, *items, margin=MARGIN, spacing=MARGIN)
        self._column.insertStretch(0, 1)
        self._column.addStretch(2)
        QHBoxLayout(page).addWidget(middle)
        self.setWidget(page)

    def show_status(self, camera: str, status: FeedStatus | None) -> None:
        if status is None:
            title = "Choose a camera"
            message = "Plug in a Kinect or a RealSense, or try everything without one. "
            message += "You can also drop a folder of frames or a recording here."
        elif status.message:
            title, message = f"{shortened(camera, 40)} is not ready", status.message
            if isinstance(status.error, Unavailable):
                message += "\n\nFusionSight keeps trying, and starts once the camera is ready."
        else:
            title, message = f"Opening {shortened(camera, 40)}…", ""
        self.title.setText(title)
        self.message.setText(message)
        self.calibrate.setVisible(status is not None and isinstance(status.error, NeedsCalibration))
        for button in (self.demo, self.replay):
            button.setVisible(status is None or status.state is CameraState.FAILED)
        self.again.setVisible(status is None)
        self._devices.setVisible(status is None)

    def show_devices(self, devices: Sequence[Availability]) -> None:
        listing = QWidget()
        layout = column(listing, spacing=2)
        layout.setContentsMargins(0, MARGIN, 0, 0)
        for device in sorted(devices, key=lambda device: not device.ready):
            if device.ready:
                use = _button("camera", f"Use {device.title}", "It is plugged in and ready")
                use.clicked.connect(lambda _=False, name=device.camera: self._choose(name))
                layout.addWidget(use, alignment=Qt.AlignmentFlag.AlignLeft)
            else:
                layout.addWidget(heading(device.title))
            if device.problem:
                advice = f"{device.problem} {device.remedy}"
                layout.addWidget(plain_label(advice, wrap=True, muted=True, selectable=True))
            layout.addSpacing(SPACING)
        self._column.replaceWidget(self._devices, listing)
        listing.setHidden(self._devices.isHidden())
        self._devices.hide()
        self._devices.deleteLater()
        self._devices = listing


def _button(icon_name: str, text: str, tip: str) -> QPushButton:
    button = QPushButton(icon(icon_name), f" {menu_text(text)} ")
    button.setToolTip(tip)
    button.setIconSize(QSize(20, 20))
    button.setMinimumHeight(36)
    return button
