"""Correcting names in place, and recording what the model knows."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from app.window.dialogs.scope import ScopeDialog
from app.window.review.classes_page import TO_REVIEW
from app.window.review.dialog import ReviewDialog
from core.project.versions.staleness import is_out_of_date
from tests.app.window.user import wait_until
from tests.app.window.wizard.driving import press
from tests.commands import run

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def user(open_window, recording, small_project):
    """The model knows everything on the table but the duck."""
    user = open_window(recording.folder, small_project.folder)
    user.pause_at(0)
    user.settle()
    wait_until(lambda: user.name_on(recording.boxes["mug"]) == "mug")
    return user


def right_click(user, box):
    track_id = next(mark.id for mark in user.marks() if mark.box.iou(box) > 0.5)
    user.bench.boxes.select(track_id, to_name=False)


def test_corrections_take_effect_everywhere_and_are_taken_back(qtbot, user, recording):
    mug, can, duck = (recording.boxes[each] for each in ("mug", "can", "duck"))
    right_click(user, duck)
    assert not user.action("Not this").isEnabled()
    user.choose("This is…")
    question = user.dialog(QInputDialog)
    question.setTextValue("ball")
    question.accept()
    wait_until(lambda: user.name_on(duck) == "ball")
    right_click(user, mug)
    user.choose("This is not “mug”")
    wait_until(lambda: user.name_on(mug) == "")
    assert user.window.toolbar.name.text() == ""
    right_click(user, can)
    press(qtbot, user.window.object_panel, "Ignore")
    wait_until(lambda: user.name_on(can) == "" and user.notice.startswith("Noted: ignore this"))
    assert (user.name_on(recording.boxes["bowl"]), user.listed("sessions")) == ("bowl", ["table"])

    options = "--frames", 1, "--device", "cpu", "--project", user.project.folder
    line = json.loads(run("recognize", "--camera", recording.folder, *options).stdout)
    assert {each["label"] for each in line["objects"]} & {"mug", "can", "bowl"} == {"bowl"}

    user.choose("Undo Ignore this")
    wait_until(lambda: user.name_on(can) == "can")
    user.choose("Review")
    page = user.dialog(ReviewDialog).corrections_page
    wait_until(lambda: [each.label for each in page.gallery.listed] == ["not mug", "is ball"])
    page.gallery.selectAll()
    page.withdraw.trigger()
    wait_until(lambda: (user.name_on(mug), user.name_on(duck)) == ("mug", ""))


def test_recording_uses_what_is_known(qtbot, user, recording):
    user.click(recording.boxes["mug"])
    assert user.window.toolbar.name.text() == "mug"
    user.name(recording.boxes["bowl"], "dish")
    user.click(recording.boxes["can"])
    user.press(Qt.Key.Key_R, CONTROL | SHIFT)
    for _ in range(3):
        user.step()
    user.choose("Stop recording")
    user.settle()

    session = user.project.sessions()[-1]
    marks = {(each.label, each.model_labelled) for each in user.project.samples(session.id)}
    assert {("dish", False), ("mug", True), ("can", True)} <= marks
    assert not {("bowl", True), ("can", False)} & marks
    assert (session.frames, session.model_labelled) == (3, session.samples - 3)

    user.choose("Review")
    page = user.dialog(ReviewDialog).classes_page
    page.show_class(TO_REVIEW)
    wait_until(lambda: len(page.gallery.listed) == session.model_labelled)
    everything = len(user.project.samples())
    assert user.bench.models.model.card.samples == everything - session.model_labelled
    page.gallery.selectAll()
    page.confirm.trigger()
    wait_until(lambda: user.bench.models.model.card.samples == everything)

    before = wait_until(lambda: user.is_idle() and user.bench.models.model)
    user.use_entry("classes", user.listed("classes").index("mug"), "This object, or its kind")
    press(qtbot, user.dialog(ScopeDialog), "Things of this kind", "OK")
    wait_until(lambda: user.bench.models.model.card.id > before.card.id)
    assert user.project.advice().scopes == {"mug": "kind"}
    assert is_out_of_date(before, user.project)
    assert not is_out_of_date(user.bench.models.model, user.project)
