from tests.app.window.walk import Walk, check_consistent


def test_a_random_walk_raises_nothing_and_leaves_sound_projects(user, recording, tmp_path):
    folders = [user.project.folder, tmp_path / "other"]
    user.teach(recording.boxes["mug"], "mug")
    cameras = [recording.folder, "demo:hand", recording.folder, "nowhere"]
    assert Walk(user, cameras, folders, seed=1).take(250) == []
    for folder in folders:
        check_consistent(folder)
