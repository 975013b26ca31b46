"""A slider over a session's frames that shows where each class is labelled."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from app.window.kit.theme import class_color, colors
from core.project.contents import StoredFrame

HEIGHT = 40
INSET = 4


class Timeline(QAbstractSlider):
    """A lane for each class. A gap in a lane is where its box was lost or is missing."""

    def __init__(self) -> None:
        super().__init__(orientation=Qt.Orientation.Horizontal, maximum=0)
        self._runs: dict[int, list[list[int]]] = {}  # for each class: [first, past the last]
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAccessibleName("Timeline")
        self.setToolTip("A lane for each class; a gap is where it has no box. Arrow keys step.")

    def sizeHint(self) -> QSize:
        return QSize(200, HEIGHT)

    def show_frames(self, frames: Sequence[StoredFrame]) -> None:
        runs: dict[int, list[list[int]]] = defaultdict(list)
        for place, frame in enumerate(frames):
            for class_id in {box.class_id for box in frame.boxes}:
                if runs[class_id] and runs[class_id][-1][1] == place:
                    runs[class_id][-1][1] += 1
                else:
                    runs[class_id].append([place, place + 1])
        self._runs = dict(sorted(runs.items()))
        self.setMaximum(max(len(frames) - 1, 0))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scheme, track = colors(), self._track()
        step = track.width() / (self.maximum() + 1)
        lane = track.height() / max(len(self._runs), 3)
        top = track.center().y() - lane * len(self._runs) / 2
        with QPainter(self) as painter:
            painter.setPen(scheme.accent if self.hasFocus() else scheme.border)
            painter.setBrush(self.palette().base())
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            for number, (class_id, runs) in enumerate(self._runs.items()):
                for first, end in runs:
                    left, width = track.left() + first * step, max((end - first) * step, 1)
                    bar = QRectF(left, top + number * lane, width, max(lane - 1, 1))
                    painter.fillRect(bar, class_color(class_id))
            if self.isEnabled():
                x = track.left() + (self.value() + 0.5) * step
                for pen in (QPen(self.palette().base(), 5), QPen(self.palette().text(), 3)):
                    painter.setPen(pen)
                    painter.drawLine(QPointF(x, 3), QPointF(x, self.height() - 4))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        track = self._track()
        fraction = (event.position().x() - track.left()) / track.width()
        self.setValue(int(fraction * (self.maximum() + 1)))

    def _track(self) -> QRectF:
        return QRectF(self.rect()).adjusted(INSET, INSET, -INSET, -INSET)
