"""Corrections, scopes and model-labelled boxes, as a project keeps them."""

import pytest

from core.cameras.demo import Simulation
from core.frame import Box, Region
from core.project.boxes import NewBox
from core.project.contents import Advice
from core.project.correcting import IGNORE, Claim, correct, corrections
from core.project.history import Addition
from core.project.lesson import Lesson
from core.project.project import Fix
from core.project.recalibration import correct_sessions
from core.project.recorder import Recorder
from core.system.errors import UserError
from core.system.progress import quietly
from tests.core.project.making import class_id, counts, record, small_frame, small_region, snapshot


@pytest.fixture
def project(project):
    record(project, ["mug", "cap"], undoable=False)
    return project


def denied(project):
    return [each.denied for each in project.advice().counter_examples]


def test_each_correction_is_one_step_of_undo_and_adds_no_false_sample(project):
    before, view = snapshot(project)[:3], (small_frame(7), small_region())
    correct(project, *view, Claim("MUG", holds=False))
    correct(project, *view, IGNORE)
    correct(project, small_frame(8), small_region(), Claim("cap", holds=True))
    assert (counts(project), denied(project)) == ({"cap": 4, "mug": 3}, ["mug", None])
    sample = project.counter_examples()[0].sample
    frame = sample.files.load()
    assert (frame.depth_mm == view[0].depth_mm).all()
    assert (sample.region(frame).mask == view[1].mask).all()
    steps = ["This is “cap”", "Ignore this", "This is not “MUG”"]
    assert [project.undo() for _ in steps] == steps
    assert (snapshot(project)[:3], denied(project)) == (before, [])
    project.redo()
    project.empty_trash()
    assert (denied(project), project.next_redo()) == (["mug"], None)


def test_the_last_word_on_a_view_wins(project):
    def say(claim, index, thing=0):
        frame, things = table.render(index / 30)
        correct(project, frame, things[thing].region, claim)
        return [str(each.claim) for each in corrections(project)]

    table = Simulation(moving=False, size=(320, 240))
    say(Claim("mug", holds=False), 0)
    say(IGNORE, 1, thing=1)
    say(Claim("hat", holds=True), 2)
    kept = ["This is not “mug”", "Ignore this"]
    assert say(Claim("cap", holds=True), 3) == [*kept, "This is “cap”"]
    assert say(IGNORE, 4) == [*kept, "Ignore this"]

    lesson, (frame, things) = Lesson(project, "mug"), table.render(5 / 30)
    lesson.offer(frame, things[0].region, wait=True)
    assert (lesson.stop().error, denied(project)) == (None, [None])
    assert (project.undo(), denied(project)) == ("Teach “mug”", ["mug", None, None])


def test_a_correction_needs_a_usable_name(project):
    before = snapshot(project)
    with pytest.raises(UserError, match="empty"):
        correct(project, small_frame(0), small_region(), Claim(" ", holds=True))
    assert snapshot(project) == before


def test_advice_goes_with_its_class_and_no_new_class_inherits_it(project):
    mug, cap = class_id(project, "mug"), class_id(project, "cap")
    correct(project, small_frame(7), small_region(), Claim("mug", holds=False))
    project.set_scope(cap, "kind")
    project.rename_class(mug, "cup")
    assert denied(project) == ["cup"]
    project.merge_classes(mug, cap)
    assert (denied(project), project.advice().scopes) == (["cap"], {"cap": "kind"})
    project.delete_class(cap)
    record(project, ["cap"], undoable=False)
    assert project.advice() == Advice()
    project.undo()
    assert (denied(project), project.advice().scopes) == (["cap"], {"cap": "kind"})


def test_a_box_is_model_labelled_until_the_user_confirms_relabels_or_fixes_it(project):
    recorder = Recorder(project, "recognised")
    for number in range(4):
        guessed = [("mug", small_region(1))]
        recorder.add(small_frame(number), [("cap", small_region())], guessed, wait=True)
    recorder.stop()
    first, second, third, last = (each.id for each in project.listing() if each.model_labelled)
    correct_sessions(project, {recorder.session_id: {}}, Addition("Copy"), quietly)
    assert sum(each.model_labelled for each in project.listing()) == 4
    project.undo()
    project.confirm([first])
    project.relabel([second], "mug")
    frame_id = project.boxes([third])[0].frame_id
    project.fix_boxes([Fix(frame_id, "mug", Region(Box(0, 0, 9, 9)), third)])
    project.merge_classes(class_id(project, "mug"), class_id(project, "cap"))
    assert [each.id for each in project.listing() if each.model_labelled] == [last]
    assert sum(each.model_labelled for each in project.samples()) == 1
    for _ in range(4):
        project.undo()
    assert [each.model_labelled for each in project.sessions()] == [0, 4]


def test_revised_boxes_are_one_step_of_undo(project):
    before, frame, step = snapshot(project), project.frames(1)[0], Addition("Revise")
    mug, cap = (each.id for each in frame.boxes)
    project.revise_boxes([mug], {cap: "hat"}, [], step)
    project.revise_boxes([], {}, [(frame.id, NewBox.of("bowl", small_region(3)))], step)
    assert [each.sample.label for each in project.frames(1)[0].boxes] == ["hat", "bowl"]
    assert (project.undo(), snapshot(project)) == ("Revise", before)
