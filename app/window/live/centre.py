"""The middle column: the live views, or the start page while there is no picture."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedLayout, QWidget

from app.window.kit.layouts import column
from app.window.kit.theme import SPACING
from app.window.live.calibration_line import FolderCalibrationLine
from app.window.live.camera_menu import CameraMenu
from app.window.live.guide import Guide
from app.window.live.notice_bar import NoticeBar
from app.window.live.playback_bar import PlaybackBar
from app.window.live.start_page import StartPage
from app.window.state.workbench import Workbench
from app.window.views.view_area import ViewArea
from core.cameras.camera import CameraState


class Centre(QWidget):
    def __init__(self, bench: Workbench, cameras: CameraMenu) -> None:
        super().__init__()
        self._bench, self._cameras = bench, cameras
        self.notice = NoticeBar()
        self.views = ViewArea()
        self.playback = PlaybackBar(self)
        self.calibration = FolderCalibrationLine(bench)
        self.start_page = StartPage(cameras, self.calibration.ask_if_unknown)
        self.guide = Guide(bench, self.notice)

        self._live_page = QWidget()
        parts, gap = (self.notice, self.views, self.playback, self.calibration), SPACING // 2
        layout = column(self._live_page, *parts, tall=self.views, spacing=gap)
        layout.setContentsMargins(0, gap, 0, 0)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(self._live_page)

        cameras.chosen.connect(bench.choose_camera)
        bench.camera.switched.connect(self._follow_camera)
        bench.camera.status_changed.connect(self._explain)
        bench.live.picture.connect(self._turn_page)
        bench.live.settled.connect(lambda: self.playback.hold_at_end(bench.boxes.any_follows()))
        self._follow_camera()
        self._explain()
        if bench.camera.source is None:
            QTimer.singleShot(0, cameras, cameras.refresh)

    def _follow_camera(self) -> None:
        camera = self._bench.camera
        self.playback.set_feed(camera.feed)
        self._cameras.set_current(camera.source.name if camera.source else "")

    def _explain(self) -> None:
        camera = self._bench.camera
        self.start_page.show_status(camera.source.title if camera.source else "", camera.status)
        self._turn_page()

    def _turn_page(self) -> None:
        failed = self._bench.camera.state is CameraState.FAILED
        page = self.start_page if failed or self._bench.live.frame() is None else self._live_page
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            self.views.large.setFocus()
