"""The line above the picture that says what is happening, or what to do next."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from app.window.kit.layouts import STYLE_SPACING, row
from app.window.kit.progress import show_progress
from app.window.kit.theme import MARGIN, SPACING, colors, icon
from app.window.kit.widgets import plain_label

Tone = Literal["muted", "accent", "good", "warning", "danger"]  # each is a colour of the theme

ICON_SIDE = 20


@dataclass(frozen=True)
class Notice:
    text: str
    icon: str = "lightbulb-on-outline"
    tone: Tone = "muted"
    progress: tuple[int, int] | None = None
    offer: tuple[str, Callable[[], object]] | None = None  # a button's text and effect


class NoticeBar(QWidget):
    """At least two lines tall, so that the picture under it seldom has to move."""

    def __init__(self) -> None:
        super().__init__()
        self.notice = Notice("")
        self._text = plain_label(wrap=True, selectable=True)
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._text.setMinimumSize(1, 2 * self.fontMetrics().lineSpacing() + SPACING)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(140, 8)
        self.button = QPushButton()
        self.button.clicked.connect(self._take_offer)
        layout = row(self._text, self._bar, self.button, wide=self._text, spacing=STYLE_SPACING)
        layout.setContentsMargins(MARGIN + ICON_SIDE + SPACING, 0, SPACING, 0)
        self.setLayout(layout)
        self._bar.hide()
        self.button.hide()

    def show_notice(self, notice: Notice) -> None:
        if notice == self.notice:
            return
        self.notice = notice
        self._text.setText(" ".join(notice.text.split()))
        self._bar.setVisible(notice.progress is not None)
        show_progress(self._bar, *(notice.progress or (0, 1)))
        self.button.setVisible(notice.offer is not None)
        self.button.setText(notice.offer[0] if notice.offer else "")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        color = getattr(colors(), self.notice.tone)
        tint = QColor(color)
        tint.setAlpha(32)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint)
            painter.drawRoundedRect(self.rect(), 4, 4)
            top = (self.height() - ICON_SIDE) // 2
            icon(self.notice.icon, color).paint(painter, MARGIN, top, ICON_SIDE, ICON_SIDE)

    def _take_offer(self) -> None:
        if self.notice.offer is not None:
            self.notice.offer[1]()
