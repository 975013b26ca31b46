import random
import shutil

import pytest

from core.frame import Box, Region
from core.project import history
from core.project.lesson import Lesson
from core.project.project import Fix, Project
from core.system.errors import UserError
from tests.core.project.editing import random_edit
from tests.core.project.making import class_id, counts, record, small_frame, small_region, snapshot


@pytest.fixture
def project(project):
    record(project, ["mug", "cap"], name="both", undoable=False)
    record(project, ["mug"], frames=2, first=10, name="mug alone", undoable=False)
    return project


def test_renaming_keeps_the_id_and_the_keys(project):
    mug, keys = class_id(project, "mug"), [sample.key for sample in project.samples()]
    project.rename_class(mug, " Tea cup ")
    assert counts(project) == {"cap": 3, "Tea cup": 5}
    assert class_id(project, "Tea cup") == mug
    assert [sample.key for sample in project.samples()] == keys


def test_renaming_onto_another_class_merges(project):
    project.rename_class(class_id(project, "cap"), "MUG")
    assert counts(project) == {"mug": 8}
    assert project.undo() == "Merge “cap” into “mug”"
    assert counts(project) == {"cap": 3, "mug": 5}


def test_a_merge_reaches_into_the_trash(project):
    project.delete_session(2)
    project.merge_classes(class_id(project, "mug"), class_id(project, "cap"))
    project.restore_session(2)
    assert counts(project) == {"cap": 8}


def test_undoing_a_rename_spares_a_class_that_took_the_old_name(project):
    project.rename_class(class_id(project, "mug"), "cup")
    record(project, ["mug"], frames=1, first=20, undoable=False)
    project.undo()
    assert counts(project) == {"cap": 3, "mug": 5, "mug (2)": 1}
    project.redo()
    assert counts(project) == {"cap": 3, "cup": 5, "mug": 1}


def test_deleting_a_class_trashes_only_its_own_sessions(project):
    project.delete_class(class_id(project, "mug"))
    assert counts(project) == {"cap": 3}
    assert [session.name for session in project.trash()] == ["mug alone"]


def test_a_fixed_box_has_a_new_key_and_a_relabelled_one_does_not(project):
    mug, cap = project.frames(1)[0].boxes
    project.fix_boxes([Fix(mug.frame_id, "mug", Region(Box(1, 2, 30, 40)), mug.id)])
    project.relabel([cap.id], "hat")
    hat, fixed = project.frames(1)[0].boxes
    assert (hat.sample.label, hat.sample.key) == ("hat", cap.sample.key)
    assert fixed.box == Box(1, 2, 30, 40)
    assert fixed.sample.key != mug.sample.key


@pytest.mark.parametrize("box", [Box(5, 5, 5, 9), Box(9, 9, 2, 2), Box(50, 5, 70, 20)])
def test_a_refused_edit_changes_nothing(project, box):
    before, frame = snapshot(project), project.frames(1)[0]
    good = Fix(frame.id, "new", Region(Box(0, 0, 9, 9)))
    with pytest.raises(UserError, match="inside its frame"):
        project.fix_boxes([good, Fix(frame.id, "mug", Region(box))])
    assert (snapshot(project), project.next_undo()) == (before, None)


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_can_be_undone_and_redone_after_reopening(project, seed):
    rng, states = random.Random(seed), [snapshot(project)]
    for _ in range(25):
        revision = project.revision()
        random_edit(project, rng)
        if project.revision() != revision:
            states.append(snapshot(project))
    assert len(states) > 10
    reopened = Project(project.folder)
    for state in states[-2::-1]:
        assert reopened.next_undo() == reopened.undo()
        assert snapshot(reopened) == state
    assert reopened.undo() is None
    for state in states[1:]:
        assert reopened.next_redo() == reopened.redo()
        assert snapshot(reopened) == state
    assert reopened.redo() is None


def test_a_new_edit_ends_redo_and_the_history_is_bounded(project, monkeypatch):
    monkeypatch.setattr(history, "MAX_EDITS", 2)
    for name in "abc":
        project.rename_session(1, name)
    project.undo()
    project.rename_session(1, "d")
    assert project.redo() is None
    assert [project.undo() for _ in range(3)] == ["Rename “b” to “d”", "Rename “a” to “b”", None]


def test_files_stay_until_the_trash_is_emptied(project):
    folder = project.sessions()[1].folder
    project.rename_class(class_id(project, "cap"), "hat")
    project.delete_boxes([project.frames(2)[0].boxes[0].id])
    project.delete_session(2)
    assert len(list(folder.rglob("*.png"))) == 2
    project.empty_trash()
    assert not folder.exists()
    assert project.trash() == []
    assert project.undo() == "Rename “cap” to “hat”"
    assert counts(project) == {"cap": 3, "mug": 3}
    assert record(project, ["mug"]) == 3


def teach(project, name):
    lesson = Lesson(project, name)
    for number in range(100, 140):  # several batches
        lesson.offer(small_frame(number), small_region(), wait=True)
    return lesson.stop().saved


@pytest.mark.parametrize("name", ["mug", "bowl"])
def test_a_lesson_is_one_step_and_spares_the_edit_before_it(project, name):
    project.rename_class(class_id(project, "cap"), "hat")
    before = project.samples(), project.classes()
    assert teach(project, name) == 40
    after = snapshot(project)
    assert project.undo() == f"Teach “{name}”"
    assert (project.samples(), project.classes()) == before
    assert project.redo() == f"Teach “{name}”"
    assert snapshot(project) == after


def test_an_undone_lesson_leaves_no_spelling_behind(project):
    teach(project, "bOWL")
    project.undo()
    teach(project, "Bowl")
    assert counts(project) == {"Bowl": 40, "cap": 3, "mug": 5}


def test_a_session_whose_erasing_was_cut_short_stays_in_the_trash(project, monkeypatch):
    project.delete_session(2)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            project.empty_trash()
    [left] = project.trash()
    with pytest.raises(UserError, match="partly erased"):
        project.restore_session(left.id)
    project.empty_trash()
    assert not left.folder.exists()
