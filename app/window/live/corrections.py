"""The three corrections of the selected object, for the menus and for the object panel."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from app.window.kit.actions import make_action
from app.window.kit.layouts import row
from app.window.kit.widgets import ask_class, menu_text
from app.window.state.collecting import Activity
from app.window.state.workbench import Workbench
from core.project.correcting import IGNORE, Claim
from core.system.wording import shortened


class Corrections(QWidget):
    """A row of buttons. Its `actions()` go into the menu that a right click on a box opens."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._state = bench, bench.correcting
        add = partial(make_action, self)
        tip = "The selected object has the wrong name, and should get none"
        self.deny = add("Not this", self._deny, "close-circle-outline", "X", tip)
        tip = "Give the selected object its right name"
        self.affirm = add("This is…", self._affirm, "check-circle-outline", "Y", tip)
        tip = "Never name the selected object, or things just like it"
        self.ignore = add("Ignore this", self._ignore, "eye-off-outline", "I", tip)
        buttons = []
        for action, text in zip(self.actions(), ("Not this", "This is…", "Ignore"), strict=True):
            action.setIconText(text)
            button = QToolButton()
            button.setDefaultAction(action)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            buttons.append(button)
        self.setLayout(row(*buttons, None, spacing=4))
        bench.changed.connect(self._refresh)
        bench.boxes.changed.connect(self._refresh)
        self._refresh()

    def _deny(self) -> None:
        if (subject := self._state.subject()) and subject.name:
            self._state.correct(subject, Claim(subject.name, holds=False))

    def _ignore(self) -> None:
        if subject := self._state.subject():
            self._state.correct(subject, IGNORE)

    def _affirm(self) -> None:
        if subject := self._state.subject():
            names = dict.fromkeys([*subject.likeliest, *self._bench.projects.overview.class_ids])
            ask_class(
                self.window(),
                "This is…",
                "What is in the box?",
                list(names),
                lambda name: self._state.correct(subject, Claim(name, holds=True)),
            )

    def _refresh(self) -> None:
        is_teaching = self._bench.collecting.activity is Activity.TEACHING
        subject = None if is_teaching else self._state.subject()
        name = subject.name if subject else None
        self.deny.setText(f"This is not “{menu_text(shortened(name))}”" if name else "Not this")
        self.deny.setEnabled(name is not None)
        self.affirm.setEnabled(subject is not None)
        self.ignore.setEnabled(subject is not None)
