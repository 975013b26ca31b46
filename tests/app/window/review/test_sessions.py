from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from app.window.review.dialog import ReviewDialog
from core.cameras.demo import Simulation
from core.frame import Box, Region
from core.project.project import Project
from tests.app.window.review.driving import agree, answer, click_row, drag, press, push, titles
from tests.app.window.user import LEFT, wait_until
from tests.core.project.making import counts, record_simulation, small_region


def at_frame(player, place):
    wait_until(lambda: player.frames and player.shown is player.frames[place])


def test_a_sample_opens_in_its_session_which_plays_steps_and_seeks(review):
    player = review.sessions_page.player
    click_row(review.classes_page.gallery, 3)
    push(review, review.classes_page.open)
    wait_until(lambda: player.selected)
    assert (player.timeline.value(), player.selected.box) == (1, small_region(1).box)
    press(review, "Space")
    at_frame(player, 3)
    assert player.selected.sample.label == "<b>cap</b>"
    press(review, ",")
    at_frame(player, 2)
    QTest.mouseClick(player.timeline, LEFT, pos=QPoint(6, 10))
    at_frame(player, 0)


def test_add_relabel_and_delete_a_box(review, project):
    page, player = review.sessions_page, review.sessions_page.player
    review.show_session(2)
    at_frame(player, 0)
    drag(player.view, (40, 10), (60, 40))
    answer(review, "bowl")
    assert wait_until(lambda: player.selected).box == Box(40, 10, 60, 40)
    push(review, page.relabel)
    answer(review, "dish")
    wait_until(lambda: player.selected.sample.label == "dish")
    press(review, "N")
    press(review, "Del")
    wait_until(lambda: [mark.text for mark in player.view.marks] == ["dish"])
    assert counts(project) == {"<b>cap</b>": 4, "dish": 1, "mug": 5}


def test_fix_a_box_carry_it_forward_and_undo(show, tmp_path):
    project, simulation = Project(tmp_path / "drifted"), Simulation(kinds=("box",))
    true = simulation.render(0)[1][0].box
    wrong = Box(20, 20, 20 + true.width, 20 + true.height)
    truth = record_simulation(project, simulation, 5, lambda *_: [("box", Region(wrong))])
    review = show(ReviewDialog(project))
    page, player = review.sessions_page, review.sessions_page.player
    review.show_session(1)
    at_frame(player, 0)
    drag(player.view, (40, 40), (true.left + 20, true.top + 20))
    wait_until(lambda: player.selected and player.selected.box.iou(true) > 0.9)
    push(review, page.carry)
    wait_until(lambda: review.history.text() == "Last edit: Fix 4 boxes", patience_s=120)
    for frame, (seen,) in zip(project.frames(1), truth, strict=True):
        assert [box.box.iou(seen.box) > 0.6 for box in frame.boxes] == [True]
    press(review, QKeySequence.StandardKey.Undo)
    wait_until(lambda: review.history.text() == "Last edit: Fix 1 box")
    assert [sample.box for sample in project.samples()[1:]] == [wrong] * 4


def test_rename_trash_restore_and_erase_a_session(review, project):
    page, trash, folder = review.sessions_page, review.trash_page, project.sessions()[1].folder
    review.show_session(2)
    push(review, page.rename)
    answer(review, "CON")
    wait_until(lambda: titles(page.sessions) == ["CON", "both"])
    push(review, page.remove)
    wait_until(lambda: len(page.player.frames) == 4)
    review.tabs.setCurrentWidget(trash)
    click_row(trash.sessions.list, 0)
    push(review, trash.restore)
    wait_until(lambda: not titles(trash.sessions))
    push(review, review.undo)
    push(review, trash.empty)
    assert agree(review) == "Erase 1 session with 2 frames? This cannot be undone."
    wait_until(lambda: not folder.exists() and not titles(trash.sessions))
    assert counts(project) == {"<b>cap</b>": 4, "mug": 4}
