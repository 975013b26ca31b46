import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.project.contents import Advice
from core.project.project import Project
from core.project.settings import Settings
from core.system.errors import UserError
from tests.core.project.making import class_id, contents, counts, files_under, record, snapshot

# Made from the demo camera by the first release. It is never made again.
FORMAT_1 = Path(__file__).with_name("format-1")
# That project, after corrections, a choice of scope and a model-labelled recording.
FORMAT_2 = Path(__file__).with_name("format-2")


@pytest.fixture
def released(project):
    shutil.copytree(FORMAT_1, project.folder)
    return project


def tamper(project, script):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as db, db:
        db.executescript(script)


def test_a_project_of_format_1_opens_with_its_history(released):
    assert counts(released) == {"bowl": 1, "茶碗": 2}
    assert [(s.name, s.kind, s.frames) for s in released.sessions()] == [("table", "recorded", 2)]
    assert [(s.name, s.kind) for s in released.trash()] == [("ball", "taught")]
    assert (released.settings().strictness, released.settings().scene.far_m) == (0.75, 1.5)
    for sample in released.samples():
        frame = sample.files.load()
        region = sample.region(frame)
        assert 500 < frame.depth_mm[region.box.slices][region.mask].max() < 1500
    assert released.redo() == "Relabel 1 sample as “dish”"
    while released.undo():
        pass
    record(released, ["mug"], frames=1)
    assert counts(released) == {"ball": 1, "bowl": 2, "mug": 3}


def format_of(project):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_format_1_is_upgraded_whole_by_the_first_edit_that_succeeds(released):
    before = snapshot(released), released.next_undo(), released.next_redo()
    with pytest.raises(UserError, match="no longer"):
        released.set_scope(99, "kind")
    assert (format_of(released), released.advice()) == (1, Advice())
    released.save_settings(released.settings())
    assert format_of(released) == 2
    assert (snapshot(released), released.next_undo(), released.next_redo()) == before
    released.set_scope(class_id(released, "bowl"), "kind")
    assert released.advice().scopes == {"bowl": "kind"}


def test_a_project_of_format_2_opens_with_its_history(project):
    shutil.copytree(FORMAT_2, project.folder)
    assert counts(project) == {"bowl": 4, "茶碗": 2}
    advice = project.advice()
    assert advice.scopes == {"茶碗": "object"}
    assert [each.denied for each in advice.counter_examples] == ["bowl", None]
    for sample in (each.sample for each in advice.counter_examples):
        assert sample.region(sample.files.load()).mask.any()
    assert [each.model_labelled for each in project.samples()[-2:]] == [False, True]
    assert project.undo() == "Confirm 1 label"
    assert project.sessions()[-1].model_labelled == 2
    while project.undo():
        pass
    assert (counts(project), project.advice()) == ({"ball": 1, "bowl": 2, "mug": 2}, Advice())


def test_reading_creates_and_changes_nothing(released, tmp_path):
    before, absent = files_under(tmp_path), Project(tmp_path / "absent")
    snapshot(released)
    assert snapshot(absent) == ([], [], [], [], Advice())
    assert (absent.settings(), absent.revision(), absent.next_undo()) == (Settings(), 0, None)
    assert files_under(tmp_path) == before
    assert not absent.folder.exists()


def test_a_moved_project_is_whole(project, tmp_path):
    record(project, ["mug"])
    project.save_settings(Settings(strictness=0.1))
    before = contents(project.samples())
    moved = Project(project.folder.rename(tmp_path / "ailleurs é"))
    assert contents(moved.samples()) == before
    assert moved.settings().strictness == 0.1


def test_a_retired_setting_is_passed_over_and_an_impossible_one_is_not(released):
    before = released.settings()
    tamper(released, "UPDATE project SET settings = json_set(settings, '$.scene.retired', 1)")
    assert released.settings() == before
    tamper(released, "UPDATE project SET settings = json_set(settings, '$.strictness', 7)")
    with pytest.raises(UserError, match="strictness"):
        released.settings()


def test_a_newer_format_is_refused_untouched(released):
    tamper(released, "PRAGMA user_version = 3; ALTER TABLE boxes ADD COLUMN angle REAL")
    before = files_under(released.folder)
    writes = (released.ensure_created, released.undo, lambda: released.save_settings(Settings()))
    for use in (released.samples, released.empty_trash, *writes):
        with pytest.raises(UserError, match="newer FusionSight"):
            use()
    assert files_under(released.folder) == before


@pytest.mark.parametrize("size", [0, 10, 5000])
def test_a_truncated_database_is_explained_and_not_replaced(released, size):
    database = released.folder / "project.sqlite"
    database.write_bytes(database.read_bytes()[:size])
    for use in (released.samples, released.ensure_created):
        with pytest.raises(UserError, match=r"project\.sqlite is damaged"):
            use()
    assert database.stat().st_size == size


def test_an_older_copy_of_the_database_overwrites_no_session(project):
    record(project, ["mug"])
    database = project.folder / "project.sqlite"
    backup = database.read_bytes()
    record(project, ["cap"], first=10)
    later = files_under(project.sessions()[1].folder)
    database.write_bytes(backup)
    assert record(project, ["bowl"], first=20) == 3
    assert files_under(project.folder / "sessions/0002") == later


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE frames SET color_suffix = '/../../../../secret.png'",
        "UPDATE frames SET fx = 0",
        "PRAGMA user_version = 2",
        "UPDATE frames SET width = 1000000",
        "UPDATE boxes SET class_id = 99",
        "CREATE TRIGGER t AFTER UPDATE ON project BEGIN DELETE FROM boxes; END",
        "ALTER TABLE classes RENAME TO c; CREATE VIEW classes AS SELECT * FROM c",
    ],
)
def test_forged_rows_and_tables_are_refused(released, script):
    tamper(released, script)
    with pytest.raises(UserError, match="damaged"):
        released.frames(1)


def test_a_forged_history_is_not_run(released):
    tamper(released, "UPDATE changes SET field = 'frames.color_suffix'")
    before = snapshot(released)
    with pytest.raises(UserError, match="damaged"):
        released.undo()
    assert snapshot(released) == before


def test_a_journal_that_names_another_file_is_refused(released):
    journal = released.folder / "project.sqlite-journal"
    journal.write_bytes(bytes(600) + bytes.fromhex("d9d505f920a163d7"))
    with pytest.raises(UserError, match="journal"):
        released.samples()


@pytest.mark.parametrize(
    "name", ["project.sqlite", "sessions", "sessions/0001", "sessions/0001/color/000000.jpg"]
)
def test_links_out_of_the_folder_are_not_followed(released, tmp_path, name):
    outside = (released.folder / name).rename(tmp_path / "outside")
    (released.folder / name).symlink_to(outside)
    for use in (released.samples, lambda: released.frames(1), lambda: released.boxes(range(9))):
        with pytest.raises(UserError, match="is a link"):
            use()


def test_emptying_the_trash_deletes_nothing_outside(released, tmp_path):
    folder = released.trash()[0].folder
    outside = folder.rename(tmp_path / "outside")
    folder.symlink_to(outside)
    before = files_under(outside)
    with pytest.raises(UserError, match="is a link"):
        released.empty_trash()
    assert files_under(outside) == before


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True))
def test_a_scrambled_database_gives_a_message_or_paths_inside_the_project(released, rng):
    content = bytearray((FORMAT_1 / "project.sqlite").read_bytes())
    for place in rng.sample([place for place, byte in enumerate(content) if byte], 2):
        content[place] = rng.randrange(256)
    (released.folder / "project.sqlite").write_bytes(content)
    for use in (released.classes, released.sessions, released.settings, released.undo):
        with suppress(UserError):
            use()
    with suppress(UserError):
        for sample in released.samples():
            assert sample.files.depth.resolve().is_relative_to(released.folder)
