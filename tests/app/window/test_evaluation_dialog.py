import json

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QFileDialog, QLineEdit

from app.window.dialogs.evaluation import NO_MODEL, EvaluationDialog
from app.window.dialogs.evaluation_view import ConfusionMatrix
from app.window.dialogs.label_mapping import LabelMappingDialog
from core.project.project import Project
from tests.app.window.wizard.driving import button, cells, message, press, wait
from tests.depth_only import depth_only
from tests.training.jobs.benches import dataset, record, train_quickly
from tests.training.verdicts import report_of


def shown(qtbot, widget):
    qtbot.addWidget(widget)
    widget.show()
    return widget


def choose_folder(dialog, folder):
    (chooser,) = [each for each in dialog.findChildren(QFileDialog) if each.isVisible()]
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(folder))
    chooser.accept()


def test_a_model_is_scored_and_its_report_saved(qtbot, tmp_path):
    project = record(depth_only(Project(tmp_path / "project")))
    train_quickly(project)
    dialog = shown(qtbot, EvaluationDialog(project, "cpu"))

    press(qtbot, dialog, "On this project")
    wait(qtbot, lambda: dialog.report)
    assert "trained on 12 of these 12" in dialog.report.cautions[0]

    press(qtbot, dialog, "On a dataset")
    choose_folder(dialog, dataset(tmp_path, ("mug", "can")))
    wait(qtbot, lambda: dialog.report.sources == ["other table"])
    assert [row[:2] for row in cells(dialog.body.classes)] == [["mug", "6"]]

    (tmp_path / "model-1-report").mkdir()
    press(qtbot, dialog, "Save the report")
    choose_folder(dialog, tmp_path / "new")
    wait(qtbot, lambda: message(dialog))
    message(dialog).close()
    saved = json.loads((tmp_path / "new" / "report.json").read_text())
    assert saved["untaught_samples"] == 6

    press(qtbot, dialog, "Map labels")
    mapping = dialog.findChild(LabelMappingDialog)
    assert list(mapping.choices) == ["can"]
    mapping.choices["can"].setCurrentText("ball")
    press(qtbot, mapping, "OK")
    wait(qtbot, lambda: len(dialog.report.classes) == 2)
    press(qtbot, dialog, "Hands-free")
    wait(qtbot, lambda: "hands-free" in dialog.report.title)
    assert cells(dialog.body.classes)[0][:2] == ["ball", "6"]
    assert dialog.body.mistakes.count() == len(dialog.report.mistakes) > 0

    dialog.evaluate_on(tmp_path / "model-1-report")
    wait(qtbot, lambda: message(dialog))
    assert "model-1-report" in message(dialog).text()
    message(dialog).close()


def test_without_a_model_it_says_what_to_do(qtbot, tmp_path):
    dialog = shown(qtbot, EvaluationDialog(Project(tmp_path), "cpu"))
    wait(qtbot, lambda: getattr(dialog.body, "text", str)() == NO_MODEL)
    assert not button(dialog, "On a dataset")


def test_pointing_at_the_matrix_names_its_cells(qtbot, tmp_path):
    report = report_of(tmp_path, [("bowl", "bowl"), ("mug", "bowl"), ("mug", "cap")])
    matrix = shown(qtbot, ConfusionMatrix(report))
    matrix.resize(400, 400)
    points = (QPointF(x, y) for x in range(0, 400, 20) for y in range(0, 400, 20))
    assert set(map(matrix.describe, points)) == {
        "",
        "bowl named bowl: 1 of 1",
        "bowl named mug: 0 of 1",
        "bowl named cap: 0 of 1",
        "mug named bowl: 1 of 2",
        "mug named mug: 0 of 2",
        "mug named cap: 1 of 2",
    }
