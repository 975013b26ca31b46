from PySide6.QtGui import QKeySequence

from app.window.review.dialog import ReviewDialog
from core.cameras.demo import Simulation
from core.project.project import Project
from tests.app.window.review.driving import answer, click_row, press
from tests.app.window.user import wait_until
from tests.core.project.making import counts, record_simulation
from tests.depth_only import depth_only


def test_the_model_puts_a_wrong_label_first_and_the_window_follows_its_fix(open_window, tmp_path):
    project = depth_only(Project(tmp_path / "mislabelled"))
    for seed in range(3):
        simulation = Simulation(seed, kinds=("ball", "box"), size=(320, 240))
        record_simulation(
            project, simulation, 5, lambda _, seen: [(o.kind, o.region) for o in seen]
        )
    wrong = project.listing(project.classes()[0].id)[7]
    project.relabel([wrong.id], "box")

    user = open_window(project.sessions()[0].folder, project.folder)
    user.settle()
    user.choose("Review")
    review = user.dialog(ReviewDialog)
    page = review.classes_page
    wait_until(lambda: "may be mislabelled" in page.state.text(), patience_s=120)
    assert page.gallery.listed[0].id == wrong.id
    click_row(page.gallery, 0)
    press(review, "Ctrl+L")
    answer(review, "globe")
    wait_until(lambda: user.listed("classes") == ["ball", "box", "globe"])
    press(review, QKeySequence.StandardKey.Undo)
    wait_until(lambda: user.listed("classes") == ["ball", "box"])
    assert counts(project) == {"ball": 14, "box": 16}
    review.close()
