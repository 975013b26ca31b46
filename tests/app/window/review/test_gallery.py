from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMessageBox

from app.window.review.dialog import ReviewDialog
from core.project.project import Project
from core.system.errors import UserError
from tests.app.window.review.driving import agree, answer, click_row, opened, press, push, titles
from tests.app.window.user import wait_until
from tests.core.project.making import counts, record, small_frame

CAP = "<b>cap</b>"
UNDO, REDO = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


def labels(review):
    return [listed.label for listed in review.classes_page.gallery.listed]


def test_a_class_shows_its_own_samples_as_pictures(review, project):
    page = review.classes_page
    assert titles(page.classes) == ["All classes", CAP, "mug"]
    project.samples()[-1].files.color.unlink()
    click_row(page.classes.list, 2)
    wait_until(lambda: labels(review) == ["mug"] * 6)
    first = wait_until(lambda: page.gallery.thumbnails.get(page.gallery.listed[0].id))
    shown = first.image.pixelColor(9, 9).getRgb()[:3]
    assert abs(small_frame(0).rgb[0, 0].astype(int) - shown).max() <= 2


def test_a_missing_picture_is_named(show, project):
    gone = project.samples()[0].files.color
    gone.unlink()
    gallery = show(ReviewDialog(project)).classes_page.gallery
    assert str(gone) in wait_until(lambda: gallery.thumbnails.get(1)).problem


def test_relabel_delete_undo_and_redo_by_keyboard(review, project):
    gallery, edits = review.classes_page.gallery, []
    review.edited.connect(lambda: edits.append(counts(project)))
    click_row(gallery, 0)
    click_row(gallery, 2, Qt.KeyboardModifier.ControlModifier)
    press(review, "Ctrl+L")
    answer(review, "bowl")
    wait_until(lambda: labels(review)[:3] == ["bowl", CAP, "bowl"])
    press(review, "Del")
    wait_until(lambda: len(labels(review)) == 8)
    assert review.history.text() == "Last edit: Delete 2 samples"
    press(review, UNDO)
    press(review, UNDO)
    wait_until(lambda: labels(review)[:3] == ["mug", CAP, "mug"] and len(labels(review)) == 10)
    press(review, REDO)
    wait_until(lambda: len(edits) == 5)
    assert edits[-1] == {"bowl": 2, CAP: 4, "mug": 4}


def test_a_new_name_may_be_the_start_of_an_old_one(review, project):
    click_row(review.classes_page.gallery, 1)
    press(review, "Ctrl+L")
    answer(review, "mu")
    wait_until(lambda: labels(review)[1] == "mu")


def test_rename_merge_and_delete_a_class(review, project):
    page = review.classes_page
    assert not page.remove.isEnabled()
    click_row(page.classes.list, 1)
    push(review, page.rename)
    answer(review, "zebra")
    wait_until(lambda: titles(page.classes)[1:] == ["mug", "zebra"])
    assert page.classes.current().title == "zebra"
    push(review, page.rename)
    answer(review, "MUG")
    assert "Merge" in agree(review)
    wait_until(lambda: titles(page.classes)[1:] == ["mug"])
    push(review, review.undo)
    wait_until(lambda: len(titles(page.classes)) == 3)
    click_row(page.classes.list, 1)
    push(review, page.merge)
    answer(review, "zebra")
    wait_until(lambda: labels(review) == ["zebra"] * 10)
    push(review, page.remove)
    wait_until(lambda: not labels(review))
    assert (counts(project), len(project.trash())) == ({}, 2)


def test_suspects_come_first_and_the_selection_stays(show, project):
    listed, doubts = project.listing(), {}
    page = show(ReviewDialog(project, None, lambda progress: dict(doubts))).classes_page
    wait_until(lambda: page.gallery.listed)
    click_row(page.gallery, 1)
    doubts.update({listed[7].key: 0.7, listed[4].key: 0.9, listed[2].key: 0.1})
    page.check_labels()
    wait_until(lambda: list(page.gallery.listed[:3]) == [listed[4], listed[7], listed[0]])
    assert page.gallery.selected_ids() == [listed[1].id]
    wait_until(lambda: "2 may be mislabelled" in page.state.text())


def test_the_gallery_works_when_the_labels_cannot_be_checked(show, project):
    def offline(progress):
        raise UserError("There are no weights.")

    page = show(ReviewDialog(project, None, offline)).classes_page
    wait_until(lambda: "There are no weights." in page.state.text())
    assert len(page.gallery.listed) == 10


def test_a_refused_edit_is_explained(review, project):
    click_row(review.classes_page.gallery, 0)
    push(review, review.classes_page.relabel)
    answer(review, " ")
    problem = opened(review, QMessageBox)
    assert "empty" in problem.text()
    problem.close()
    assert project.next_undo() == "Record “mug alone”"


def test_closing_at_once_loses_no_edit(review, project):
    gallery = review.classes_page.gallery
    for row in range(3):
        click_row(gallery, row)
        review.classes_page.delete.trigger()
    review.close()
    wait_until(review.isHidden)
    assert len(project.listing()) == 7


def test_an_empty_project_fills_as_another_program_writes_it(show, tmp_path):
    project = Project(tmp_path / "new")
    review = show(ReviewDialog(project))
    assert "Teach" in wait_until(lambda: review.classes_page.gallery.empty_text)
    assert not project.folder.exists()
    record(project, ["mug"])
    wait_until(lambda: labels(review) == ["mug"] * 3)
