import pytest

from tests.app.window.walk import Walk, check_consistent


@pytest.mark.slow
def test_a_random_walk_raises_nothing_and_leaves_sound_projects(newcomer, recording, tmp_path):
    folders = [newcomer.project.folder, tmp_path / "other"]
    newcomer.teach(recording.boxes["mug"], "mug")
    cameras = [recording.folder, "demo:hand", recording.folder, "nowhere"]
    assert Walk(newcomer, cameras, folders, seed=1).take(250) == []
    for folder in folders:
        check_consistent(folder)
