import uuid

import pytest

from core.project.outputs import check_output
from core.project.project import Project
from core.system.errors import UserError
from tests.commands import refusal, run
from tests.core.project.making import counts, files_under, record
from training.exports import export_coco


@pytest.fixture
def project(tmp_path):
    record(project := Project(tmp_path / "project"), ["mug"], name="desk")
    return project


def test_no_command_writes_over_a_file(project, tmp_path):
    """The project has no model, so each refusal comes before the work."""
    (tmp_path / "mine.onnx").write_text("mine")
    (tmp_path / "samples.csv").write_text("mine")
    before = files_under(tmp_path)
    for cause, *arguments in [
        ("files of the project", "export", "onnx", project.folder / "project.sqlite"),
        ("already exists", "export", "onnx", tmp_path / "mine.onnx"),
        ("already exists", "evaluate", tmp_path, "--report", tmp_path),
    ]:
        assert cause in refusal(*arguments, "--project", project.folder)
    assert files_under(tmp_path) == before


def test_a_projects_own_places_are_refused_and_the_rest_of_its_folder_is_not(project):
    for name in ("project.sqlite-journal", "sessions/0001/depth/000000.png", "x/../Models/7"):
        with pytest.raises(UserError, match="files of the project"):
            check_output(project.folder / name)
    with pytest.raises(UserError, match="files of the project"):
        export_coco(project, project.folder / "sessions/0002")
    assert export_coco(project, project.folder / "exports/models").frames == 3


def test_an_export_clears_what_a_killed_one_of_the_first_release_left(project, tmp_path):
    (tmp_path / "out" / f".{uuid.uuid4().hex}" / "images").mkdir(parents=True)
    export_coco(project, tmp_path / "out")
    assert not list((tmp_path / "out").glob(".*"))


def test_a_recording_is_undone_redone_and_erased_by_command(project):
    def say(*arguments):
        return run(*arguments, "--project", project.folder).stdout

    assert (say("undo"), counts(project)) == ("Undone: Record “desk”\n", {})
    assert (say("redo"), counts(project)) == ("Redone: Record “desk”\n", {"mug": 3})
    project.undo()
    assert "3 frames  desk" in say("trash")
    assert "Erased 1 session" in say("trash", "--empty")
    assert not list(project.folder.rglob("*.png"))
    assert "nothing to redo" in refusal("redo", "--project", project.folder)
