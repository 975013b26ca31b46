import threading

import pytest
from PySide6.QtWidgets import QMessageBox

from core.models import definition
from core.project.versions.store import ModelStore
from tests.app.window.user import wait_until
from tests.core.models.pinning import released_project
from tests.depth_only import depth_only
from tests.training.teaching import class_ids, teach
from training.versions.opening import open_model


@pytest.fixture
def project(tmp_path):
    return depth_only(released_project(tmp_path / "released"))


def test_the_window_catches_up_at_its_start_and_while_it_is_open(open_window, recording, project):
    open_model(project, None, "cpu")  # refitted for this release, it knows the mug
    project.delete_class(class_ids(project)["mug"])
    user = open_window(recording.folder, project.folder)
    user.pause_at(0)
    wait_until(lambda: user.listed("versions") == ["2 · without mug", "1 · quick"])
    wait_until(lambda: "can" in user.names())
    assert ModelStore(project).load().heads.classes == ("bowl", "can")
    assert "mug" not in user.names()

    teach(project, "duck")
    wait_until(lambda: "duck" in user.names())


def test_a_refit_for_this_release_is_announced(open_window, recording, project, monkeypatch):
    monkeypatch.setitem(definition.REVISIONS, "heads", definition.REVISIONS["heads"] + 1)
    user = open_window(recording.folder, project.folder)
    user.pause_at(0)
    wait_until(lambda: "heads were refitted from 9 samples" in user.notice)
    wait_until(lambda: "mug" in user.names())
    assert user.listed("versions") == ["1 · quick"]
    wait_until(lambda: "Not validated" in user.window.project_panel.versions.entries[0].more)


def test_an_activation_elsewhere_is_followed_even_if_the_model_was_busy(user, recording):
    user.teach(recording.boxes["mug"], "mug")
    user.teach(recording.boxes["ball"], "ball")
    models, may_end = user.bench.models, threading.Event()
    models.work.add(lambda _: may_end.wait(60))
    ModelStore(user.project).activate(1)
    wait_until(lambda: models.versions.active_id == 1)
    may_end.set()
    wait_until(lambda: user.names() == ["mug"], 20)


def test_any_version_but_the_active_one_can_be_deleted(user, recording):
    user.teach(recording.boxes["mug"], "mug")
    user.teach(recording.boxes["ball"], "ball")
    wait_until(lambda: user.listed("versions") == ["2 · with ball", "1 · quick + taught"])
    user.use_entry("versions", 0, "Delete")
    refusal = user.dialog(QMessageBox)
    assert "in use" in refusal.text()
    refusal.accept()

    user.use_entry("versions", 1, "Delete")
    user.push(next(b for b in user.dialog(QMessageBox).buttons() if b.text() == "Delete"))
    wait_until(lambda: user.listed("versions") == ["2 · quick + taught"])
    assert ModelStore(user.project).ids() == [2]
