"""Pause, step, seek and speed for a recording."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtWidgets import QComboBox, QSlider, QStyle, QToolButton, QWidget

from app.window.kit.layouts import column, row
from app.window.kit.theme import icon
from app.window.kit.widgets import plain_label, show_message
from core.cameras.capture.feed import CameraFeed
from core.cameras.capture.stream import describe_skipped

RATES = (0.03, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
REFRESH_MS = 100


class _SeekBar(QSlider):
    """A click moves the handle under the pointer, where it can be dragged on."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self)
            along, span = round(event.position().x() - handle / 2), self.width() - handle
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), along, span))
        super().mousePressEvent(event)


class PlaybackBar(QWidget):
    """Hidden unless its feed is a recording."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._feed: CameraFeed | None = None
        self._icons = {True: icon("play"), False: icon("pause")}
        self._shown_paused: bool | None = None
        self._held = False
        self.back = self._button("step-backward", "Previous frame", ",", lambda f: f.step(-1))
        self.play = self._button("pause", "Play or pause", "P", lambda f: f.pause(not f.paused))
        self.forward = self._button("step-forward", "Next frame", ".", lambda f: f.step(1))
        self.loop = self._button("repeat", "Start again at the end", "", self._set_pace)
        self.loop.setCheckable(True)
        self.loop.setChecked(True)
        self.skipped = self._button("alert-outline", "What was left out", "", self._list_skipped)
        self.skipped.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.slider = _SeekBar(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Position")
        self.slider.valueChanged.connect(lambda index: self._act(lambda feed: feed.seek(index)))
        self.counter = plain_label(muted=True)
        self.counter.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.rate = QComboBox()
        self.rate.setToolTip("Playback speed")
        self.rate.addItems([f"{rate:g}×" for rate in RATES])
        self.rate.setCurrentIndex(RATES.index(1.0))
        self.rate.currentIndexChanged.connect(lambda: self._act(self._set_pace))

        transport = (self.back, self.play, self.forward, self.slider, self.counter)
        column(self, row(*transport, self.rate, self.loop, self.skipped))
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        self.set_feed(None)

    def set_feed(self, feed: CameraFeed | None) -> None:
        self._feed = feed if feed and feed.is_recording else None
        self.setVisible(self._feed is not None)
        self._timer.stop()
        if self._feed:
            self._timer.start()
            self._act(self._set_pace)

    def hold_at_end(self, held: bool) -> None:
        """Do not start again for now, whatever the button says."""
        if held != self._held:
            self._held = held
            self._act(self._set_pace)

    def _button(
        self, icon_name: str, purpose: str, key: str, act: Callable[[CameraFeed], object]
    ) -> QToolButton:
        button = QToolButton(autoRaise=True)
        button.setAccessibleName(purpose)
        button.setIcon(icon(icon_name))
        button.setShortcut(QKeySequence(key))
        button.setToolTip(f"{purpose} ({key})" if key else purpose)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(lambda: self._act(act))
        return button

    def _act(self, act: Callable[[CameraFeed], object]) -> None:
        if self._feed:
            act(self._feed)
            self._refresh()

    def _set_pace(self, feed: CameraFeed) -> None:
        feed.set_rate(RATES[self.rate.currentIndex()])
        feed.looping = self.loop.isChecked() and not self._held

    def _list_skipped(self, feed: CameraFeed) -> None:
        show_message(self, "Skipped frames", describe_skipped(feed.skipped))

    def _refresh(self) -> None:
        feed = self._feed
        assert feed
        length, skipped = feed.length, len(feed.skipped)
        self.setEnabled(length > 0)
        if feed.paused != self._shown_paused:
            self._shown_paused = feed.paused
            self.play.setIcon(self._icons[feed.paused])
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, max(length - 1, 0))
                self.slider.setValue(feed.position)
        self.counter.setText(f"{min(feed.position + 1, length)} / {length}")
        widest = self.counter.fontMetrics().horizontalAdvance(f"0{length} / {length}")
        self.counter.setMinimumWidth(widest)
        self.skipped.setText(f"{skipped} skipped")
        self.skipped.setVisible(skipped > 0)
