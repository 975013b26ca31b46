import pytest
from PySide6.QtTest import QTest

from app.window.review.dialog import ReviewDialog
from core.project.project import Project
from tests.app.window.user import wait_until
from tests.core.project.making import record


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    record(project, ["mug", "<b>cap</b>"], frames=4, name="both")
    record(project, ["mug"], frames=2, first=10, name="mug alone")
    return project


@pytest.fixture
def show(qtbot):
    def show(dialog):
        qtbot.addWidget(dialog)
        dialog.show()
        dialog.activateWindow()
        assert QTest.qWaitForWindowActive(dialog)
        return dialog

    return show


@pytest.fixture
def review(show, project):
    dialog = show(ReviewDialog(project))
    wait_until(lambda: dialog.classes_page.gallery.listed)
    return dialog
