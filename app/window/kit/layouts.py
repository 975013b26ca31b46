"""Rows and columns of widgets, with the theme's spacing."""

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from app.window.kit.theme import SPACING

Item = QWidget | QLayout | int | None  # a gap of so many pixels, or None for all the spare room
STYLE_SPACING = -1  # leaves it to the style


def row(*items: Item, wide: Item = None, spacing: int = SPACING) -> QHBoxLayout:
    """`wide` is the item that takes up the spare room."""
    layout = QHBoxLayout()
    _fill(layout, items, wide, spacing)
    return layout


def column(
    owner: QWidget, *items: Item, tall: Item = None, margin: int = 0, spacing: int = SPACING
) -> QVBoxLayout:
    """It becomes the layout of `owner`."""
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(margin, margin, margin, margin)
    _fill(layout, items, tall, spacing)
    return layout


def _fill(layout: QBoxLayout, items: tuple[Item, ...], large: Item, spacing: int) -> None:
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QWidget):
            layout.addWidget(item, int(item is large))
        else:
            layout.addLayout(item, int(item is large))
