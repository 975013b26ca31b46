from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog, QMessageBox

from app.window.state.collecting import Activity
from core.cameras.demo import Simulation
from core.project.project import Project
from core.project.recorder import Recorder
from core.project.versions.store import ModelStore
from tests.app.window.user import LEFT, wait_until
from tests.depth_only import depth_only

CONTROL = Qt.KeyboardModifier.ControlModifier


def bars(user):
    return sorted(user.window.object_panel.bars.classes)


def test_the_first_class_works_alone_and_the_next_leaves_it_intact(newcomer, recording):
    mug, box = recording.boxes["mug"], recording.boxes["box"]
    newcomer.teach(mug, "mug")
    wait_until(lambda: bars(newcomer) == [newcomer.name_on(mug)] == ["mug"])
    newcomer.teach(box, "<b>oats</b>")
    wait_until(
        lambda: (
            bars(newcomer)
            == [newcomer.name_on(box), newcomer.name_on(mug)]
            == ["<b>oats</b>", "mug"]
        )
    )
    assert newcomer.listed("classes") == ["<b>oats</b>", "mug"]
    assert newcomer.window.object_panel.title.text() == "<b>oats</b>"
    assert "More would help" in newcomer.notice


def test_a_tapped_space_is_typed_and_a_held_one_teaches(user, recording):
    user.click(recording.boxes["mug"])
    user.type("blue mug")
    assert user.bench.collecting.activity is Activity.WATCHING
    user.hold_space()
    wait_until(lambda: "Teaching “blue mug”: 1 view" in user.notice)
    user.release_space()
    user.settle()
    assert user.listed("classes") == ["blue mug"]


def test_a_key_repeat_that_looks_like_a_release_does_not_end_the_lesson(user, recording):
    def repeat():
        QTest.keyRelease(user.focus(), Qt.Key.Key_Space)
        user.hold_space()
        user.step()

    user.teach(recording.boxes["mug"], "mug", repeat)
    assert user.listed("sessions") == ["mug"]


def test_a_found_box_is_handed_back_but_a_drawn_one_outlasts_its_lesson(user, recording):
    user.click(recording.boxes["mug"])
    wait_until(user.drawn_boxes)
    user.drag((20, 20), (120, 90))
    wait_until(lambda: [box.bottom < 100 for box in user.drawn_boxes()] == [True])
    user.teach(user.drawn_boxes()[0], "picture")
    user.press(Qt.Key.Key_Escape)
    user.step()
    assert len(user.drawn_boxes()) == 1


def test_the_button_teaches_and_known_names_are_completed(user, recording):
    toolbar = user.window.toolbar
    user.click(recording.boxes["can"])
    user.type("fizzy can")
    QTest.mousePress(toolbar.teach, LEFT)
    wait_until(lambda: "1 view" in user.notice)
    QTest.mouseRelease(toolbar.teach, LEFT)
    user.settle()

    user.click(recording.boxes["bottle"])
    assert toolbar.name.text() == ""
    user.type("CA")
    assert toolbar.name.completer().currentCompletion() == "fizzy can"
    toolbar.name.completer().popup().hide()


def test_teaching_says_what_it_lacks(newcomer, recording):
    newcomer.hold_space()
    newcomer.release_space()
    assert "click the object" in newcomer.notice
    newcomer.click(recording.boxes["mug"])
    newcomer.push(newcomer.window.toolbar.teach)
    assert "name first" in newcomer.notice
    assert not newcomer.project.folder.exists()


def test_background_is_not_saved_once_the_object_is_lost(open_window, recording, tmp_path):
    source = Project(tmp_path / "source")
    recorder, full, bare = Recorder(source, "vanishing"), Simulation(), Simulation(kinds=())
    for index in range(7):  # the last is not reached, since it would end the lesson
        recorder.add((full if index < 2 else bare).frame(index / 30), [], wait=True)
    recorder.stop()
    user = open_window(
        source.sessions()[0].folder, depth_only(Project(tmp_path / "project")).folder
    )
    user.pause_at(0)

    def play_on():
        for _ in range(5):
            user.step()
        wait_until(lambda: user.notice.startswith("Lost “mug”"))

    user.teach(recording.boxes["mug"], "mug", play_on)
    assert max(sample.files.time_s for sample in user.project.samples()) < 2 / 30


def test_a_recording_has_every_frame_and_every_named_box(user, recording):
    user.name(recording.boxes["mug"], "mug")
    user.name(recording.boxes["bowl"], "bowl")
    user.press(Qt.Key.Key_R, CONTROL)
    wait_until(lambda: not user.bench.camera.feed.looping)  # a jump would lose the named boxes
    user.push(user.window.centre.playback.play)
    wait_until(lambda: user.listed("classes") == ["bowl", "mug"] and user.is_idle())

    [session] = user.project.sessions()
    assert (session.frames, session.samples) == (recording.length - 1, 2 * (recording.length - 1))
    wait_until(lambda: user.notice == f"Recorded {session.frames} frames; 0 dropped.")
    user.use_entry("sessions", 0, "Replay")
    wait_until(lambda: user.bench.camera.feed.length == session.frames)
    wait_until(lambda: user.bench.camera.feed.looping)


def test_closing_in_mid_lesson_loses_nothing(user, recording, open_window):
    folder = user.project.folder
    user.name(recording.boxes["mug"], "mug")
    user.hold_space()
    wait_until(lambda: "1 view" in user.notice)
    user.quit()
    user = open_window(recording.folder, folder)
    wait_until(lambda: "mug" in user.names())


def test_a_project_that_cannot_be_written_stops_the_lesson_with_a_message(newcomer, recording):
    newcomer.project.folder.write_text("in the way")
    newcomer.name(recording.boxes["mug"], "mug")
    newcomer.hold_space()
    assert "is a file" in newcomer.dialog(QMessageBox).text()
    wait_until(lambda: newcomer.bench.collecting.activity is Activity.WATCHING)


def test_edits_reach_the_live_names_and_can_be_undone(user, recording):
    user.teach(recording.boxes["mug"], "mug")
    user.teach(recording.boxes["ball"], "ball")
    user.use_entry("classes", 1, "Rename")
    dialog = user.dialog(QInputDialog)
    dialog.setTextValue("茶碗")
    dialog.accept()
    wait_until(lambda: user.names() == ["ball", "茶碗"])

    user.activate()
    user.use_entry("classes", 0, "Delete")
    wait_until(lambda: user.names() == user.listed("classes") == ["茶碗"])
    user.press(Qt.Key.Key_Z, CONTROL)
    wait_until(lambda: user.names() == user.listed("classes") == ["ball", "茶碗"])
    user.choose("Redo Delete the class")
    wait_until(lambda: user.names() == ["茶碗"])


def test_any_version_can_be_made_active_from_inside_or_outside(user, recording):
    user.teach(recording.boxes["mug"], "mug")
    user.teach(recording.boxes["ball"], "ball")
    user.use_entry("versions", 1, "Use")
    wait_until(lambda: bars(user) == ["mug"] and "does not know “ball”" in user.notice)
    ModelStore(user.project).activate(2)
    wait_until(lambda: bars(user) == ["ball", "mug"])


def test_a_damaged_model_is_explained_and_another_can_be_used(user, recording, open_window):
    user.teach(recording.boxes["mug"], "mug")
    user.teach(recording.boxes["ball"], "ball")
    folder = user.project.folder
    user.quit()
    (folder / "models/2/heads.safetensors").write_bytes(b"junk")
    user = open_window(recording.folder, folder)
    wait_until(lambda: "heads.safetensors is damaged" in user.notice and user.listed("versions"))
    user.use_entry("versions", 1, "Use")
    wait_until(lambda: "mug" in user.names())


def test_two_windows_share_a_project(user, recording, open_window):
    other = open_window(recording.folder, user.project.folder)
    other.pause_at(0)
    other.settle()
    other.teach(recording.boxes["mug"], "mug")
    wait_until(lambda: user.listed("classes") == ["mug"] and "mug" in user.names())


def test_a_lesson_is_undone_in_one_step_even_before_it_is_on_disk(user, recording):
    user.teach(recording.boxes["mug"], "mug")
    user.name(recording.boxes["ball"], "ball")
    user.hold_space()
    wait_until(lambda: user.bench.collecting.current.lesson.views)
    user.release_space()
    user.press(Qt.Key.Key_Z, CONTROL)
    wait_until(lambda: user.notice == "Undone: Teach “ball”" and user.is_idle())
    assert user.listed("classes") == [*user.bench.models.model.heads.classes] == ["mug"]
    user.choose("Redo Teach “ball”")
    wait_until(lambda: user.names() == user.listed("classes") == ["ball", "mug"])
    user.press(Qt.Key.Key_Z, CONTROL)
    user.press(Qt.Key.Key_Z, CONTROL)
    wait_until(lambda: user.bench.models.model is None and not user.listed("classes"))
