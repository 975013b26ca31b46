"""The look that every screen shares: light and dark palettes, icons, class colours, spacing."""

import functools
from dataclasses import dataclass

import qtawesome
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

SPACING = 8
MARGIN = 12

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
CLASS_COLORS = ("#56b4e9", "#e69f00", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#0072b2")
UNKNOWN_COLOR = "#b4b8bf"
STREAM_COLORS = {"fused": "#3b82e0", "color": "#e69f00", "depth": "#009e73"}


@dataclass(frozen=True)
class Colors:
    window: str
    base: str  # behind lists and text fields
    button: str
    border: str
    text: str
    muted: str
    accent: str
    good: str
    warning: str
    danger: str


LIGHT = Colors(
    window="#f3f4f6",
    base="#ffffff",
    button="#fbfbfc",
    border="#d3d7de",
    text="#1c2128",
    muted="#5d6673",
    accent="#1f6bd0",
    good="#00795a",
    warning="#975a00",
    danger="#c23616",
)
DARK = Colors(
    window="#22252b",
    base="#191b20",
    button="#30343c",
    border="#3d424c",
    text="#e6e8ec",
    muted="#9ba3b0",
    accent="#3b82e0",
    good="#3cc79c",
    warning="#f0b343",
    danger="#ff7b5c",
)


def colors() -> Colors:
    """The colours in force. Ask while painting, so that a change of theme shows at once."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def icon(name: str, color: str | None = None) -> QIcon:
    """A Material Design icon, such as "camera". Without a colour it follows the theme."""
    return QIcon(_ThemedIcon(name, color))


class _ThemedIcon(QIconEngine):
    """qtawesome fixes an icon's colour when it is made; this chooses it when it is painted."""

    def __init__(self, name: str, color: str | None) -> None:
        super().__init__()
        self._name, self._color = name, color

    def _current(self) -> QIcon:
        return _glyph(self._name, self._color or colors().text, colors().muted)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        self._current().paint(painter, rect, Qt.AlignmentFlag.AlignCenter, mode, state)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return self._current().pixmap(size, 1.0, mode, state)

    def clone(self) -> "_ThemedIcon":
        return _ThemedIcon(self._name, self._color)


@functools.cache
def _glyph(name: str, color: str, muted: str) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=color, color_disabled=(muted, 150))


def class_color(class_id: int | None) -> QColor:
    """A class keeps its colour for good, even when it is renamed. "Unknown" is grey."""
    if class_id is None:
        return QColor(UNKNOWN_COLOR)
    return QColor(CLASS_COLORS[class_id % len(CLASS_COLORS)])


def follow_system_theme(app: QApplication) -> None:
    hints = app.styleHints()
    app.setStyle("Fusion")
    apply_theme(dark=hints.colorScheme() == Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.connect(lambda scheme: apply_theme(scheme == Qt.ColorScheme.Dark))


def apply_theme(dark: bool) -> None:
    scheme = DARK if dark else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(scheme.button), QColor(scheme.window))
    for roles, color in (
        ((role.Base, role.ToolTipBase), scheme.base),
        ((role.AlternateBase,), scheme.window),
        ((role.Mid,), scheme.border),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), scheme.text),
        ((role.PlaceholderText,), scheme.muted),
        ((role.Highlight, role.Accent, role.Link), scheme.accent),
        ((role.HighlightedText,), "#ffffff"),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    faded = QColor(scheme.muted)
    faded.setAlpha(150)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
    QApplication.setPalette(palette)
    # Fusion outlines these in a darker shade of the window, which vanishes on a dark one.
    palette.setColor(role.Window, QColor(scheme.muted if dark else scheme.window))
    for kind in ("QCheckBox", "QRadioButton"):
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]  # the stub says bytes
