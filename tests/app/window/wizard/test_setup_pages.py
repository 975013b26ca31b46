import subprocess
import sys

import pytest

from core.project.project import Project
from core.system.processes import child_environment
from tests.app.window.wizard.driving import button, cells, open_wizard, press, type_into, wait
from tests.training.jobs.benches import record, train_quickly
from training.noise.augmentation import bank_path


def test_an_empty_project_is_told_what_to_do(qtbot, tmp_path):
    wizard = open_wizard(qtbot, Project(tmp_path / "new"))
    wait(qtbot, lambda: "Teach" in wizard.data_page.notes.text())
    assert not button(wizard, "Next")
    assert not (tmp_path / "new").exists()


def test_the_data_page_shows_counts_imbalance_and_what_is_held_out(qtbot, project):
    record(project, ("can",), seed=2, frames=2)
    project.rename_class(project.classes()[1].id, "<b>can</b>")
    wizard = open_wizard(qtbot, project)
    page = wizard.data_page
    wait(qtbot, page.isComplete)

    assert page.summary.text() == "26 samples of 3 classes"
    assert cells(page.table) == [
        ["<b>can</b>", "2", "", "1", "0"],
        ["ball", "12", "", "2", "6"],
        ["mug", "12", "", "2", "6"],
    ]
    assert "12 are held out" in page.notes.text()
    assert "6 times the samples of “<b>can</b>”" in page.notes.text()


def test_one_class_is_steered_to_the_recipe_that_suits_it(qtbot, tmp_path):
    wizard = open_wizard(qtbot, record(Project(tmp_path), ("mug",)))
    press(qtbot, wizard, "Next")
    wait(qtbot, lambda: button(wizard, "Next"))
    assert wizard.recipe_page.choices.checkedButton().text() == "quick (recommended)"

    press(qtbot, wizard, "finetune")
    assert "two classes" in wizard.recipe_page.estimate.text()
    assert not button(wizard, "Next")


def test_a_wrong_value_is_named_and_blocks_the_way(qtbot, project, tmp_path):
    wizard = open_wizard(qtbot, project)
    page = wizard.recipe_page
    press(qtbot, wizard, "Next", "eitel2015", "Edit the stages")
    rate = page.editor.fields["color"]["learning_rate"]

    type_into(rate, "-1")
    assert "stages.color.learning_rate" in page.estimate.text()
    assert not button(wizard, "Next")
    type_into(rate, "1e-3")
    assert button(wizard, "Next")

    for name in ("first", "second"):
        (tmp_path / f"{name}.toml").write_text('based_on = "quick"')
        page.open_file(tmp_path / f"{name}.toml")
        wait(qtbot, lambda name=name: button(wizard, f"{name} (your file)"))
    assert button(wizard, "second").isChecked()
    wait(qtbot, lambda: not button(wizard, "first"))
    wait(qtbot, lambda: "as measured on this computer" in page.estimate.text())


def test_noise_is_previewed_and_a_bad_source_is_explained(qtbot, project, tmp_path):
    wizard = open_wizard(qtbot, project)
    page = wizard.noise_page
    press(qtbot, wizard, "Next", "Next")
    wait(qtbot, lambda: page.names[0].text())

    assert (page.use_noise.isEnabled(), page.use_noise.isChecked()) == (True, False)
    assert {name.text() for name in page.names} <= {"mug", "ball"}
    assert any(
        clean.pixmap().toImage() != noisy.pixmap().toImage() for _, clean, noisy in page.pictures
    )

    (tmp_path / "holiday").mkdir()
    page.build([tmp_path / "holiday"])
    wait(qtbot, lambda: page.build_state.text().startswith("Failed"))
    assert "holiday" in page.build_state.text()
    assert not bank_path(project).exists()

    press(qtbot, wizard, "< Back", "quick", "Next")
    assert (page.use_noise.isEnabled(), page.use_noise.isChecked()) == (False, False)


WITHOUT_TORCH = """
import pathlib, sys, time
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from app.window.dialogs.evaluation import EvaluationDialog
from app.window.wizard.wizard import TrainingWizard
from core.project.project import Project

def until(condition):
    while not condition():
        QTest.qWait(1)
        time.sleep(0.01)

app, project = QApplication(), Project(pathlib.Path(sys.argv[1]))
wizard, dialog = TrainingWizard(project, "cpu"), EvaluationDialog(project, "cpu")
wizard.show()
until(wizard.data_page.isComplete)
wizard.next()
until(wizard.recipe_page.isComplete)
until(lambda: "Timing" not in wizard.recipe_page.estimate.text())
wizard.next()
until(wizard.noise_page.names[0].text)
dialog.own_button.click()
until(lambda: dialog.report)
print(wizard.recipe_page.estimate.text(), "torch" in sys.modules)
"""


@pytest.mark.slow
def test_estimating_previewing_and_evaluating_never_import_torch(project):
    train_quickly(project)
    command = [sys.executable, "-c", WITHOUT_TORCH, project.folder]
    printed = subprocess.check_output(command, env=child_environment(), text=True, timeout=280)
    assert printed.endswith("as measured on this computer. False\n")
