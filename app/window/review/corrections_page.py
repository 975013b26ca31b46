"""What was said of boxes in the live view, to look through and to take back."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from app.window.kit.layouts import row
from app.window.kit.task_queue import TaskQueue
from app.window.kit.widgets import ElidedLabel, show_problem
from app.window.review import parts
from app.window.review.editor import Editor
from app.window.review.gallery import Gallery
from core.project.contents import Listed
from core.project.correcting import Claim, Correction, corrections
from core.samples import Sample
from core.system.progress import Progress
from core.system.wording import counted

NONE_YET = (
    "When a box has the wrong name, right-click it to correct that. Each correction appears here."
)


class CorrectionsPage(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._corrections: list[Correction] = []
        self._reading = TaskQueue(self)
        self._reading.failed.connect(partial(show_problem, self))
        self.gallery = gallery = Gallery(self._samples)
        gallery.empty_text = NONE_YET
        gallery.selectionModel().selectionChanged.connect(self._show_state)
        delete = QKeySequence.StandardKey.Delete
        self.withdraw = parts.action(gallery, "Take back", self._withdraw, "delete-outline", delete)
        self.state = ElidedLabel()
        parts.fill_page(
            self, row(self.state, parts.button(self.withdraw), wide=self.state), gallery
        )
        editor.changed.connect(lambda: self._reading.add(self._read, self._take))
        self._show_state()

    def _samples(self, ids: Sequence[int]) -> dict[int, Sample]:
        return {c.session_id: c.sample for c in self._corrections if c.session_id in ids}

    def _read(self, _: Progress) -> list[Correction]:
        return corrections(self._editor.project)

    def _take(self, found: list[Correction]) -> None:
        self._corrections = found
        listed = [Listed(each.session_id, each.sample.key, _caption(each.claim)) for each in found]
        self.gallery.show_samples(listed[::-1], {})
        self._show_state()

    def _show_state(self) -> None:
        count = len(self._corrections)
        self.state.setText(f"{counted(count, 'correction')}, the newest first" if count else "")
        self.withdraw.setEnabled(bool(self.gallery.selected_ids()))

    def _withdraw(self) -> None:
        withdraw = self._editor.project.withdraw_corrections
        self._editor.edit(partial(withdraw, self.gallery.selected_ids()))


def _caption(claim: Claim) -> str:
    return "ignore" if claim.name is None else f"{'is' if claim.holds else 'not'} {claim.name}"
