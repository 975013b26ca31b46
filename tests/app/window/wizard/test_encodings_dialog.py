import pytest

from app.window.wizard.encodings_dialog import EncodingsDialog
from core.depth.encodings import ENCODINGS
from core.project.project import Project
from tests.app.window.wizard.driving import cells, open_wizard, press, wait
from tests.training.jobs.benches import record


@pytest.mark.slow
def test_the_wizard_compares_every_encoding_and_saves_nothing(qtbot, tmp_path):
    project = record(record(Project(tmp_path / "project"), frames=2), seed=1, frames=2)
    wizard = open_wizard(qtbot, project)
    press(qtbot, wizard, "Next", "Compare depth encodings")
    wizard.recipe_page.stop_measuring()
    dialog = wizard.findChild(EncodingsDialog)
    press(qtbot, dialog, "Compare")
    wait(qtbot, lambda: not dialog.busy)
    rows = cells(dialog.table)
    assert sorted(row[0] for row in rows) == sorted(ENCODINGS)
    assert float(rows[0][2].partition("%")[0]) > 75
    assert "no measures of size or shape" in dialog.method.text()
    assert "whole sessions" in dialog.method.text()
    assert not list(project.folder.glob("models/[0-9]*"))
