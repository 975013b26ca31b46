from PySide6.QtWidgets import QMessageBox

from app.window.camera_dialogs import CalibrationDialog
from app.window.review.export_dialog import ExportDialog
from app.window.review.import_dialog import ImportDialog
from core.project.project import Project
from tests.app.window.review.driving import opened
from tests.app.window.user import wait_until
from tests.core.project.making import counts
from tests.training.datasets.making import write_pair


def test_an_export_is_summarised_before_it_is_imported(show, project, tmp_path):
    export = show(ExportDialog(project))
    export.target.setText(str(tmp_path / "out"))
    export.go.click()
    wait_until(lambda: export.message.text().startswith("Wrote 10 samples in 6 frames"))
    next((tmp_path / "out/images").glob("0002*")).write_bytes(b"")

    other = Project(tmp_path / "other")
    dialog, imported = show(ImportDialog(other)), []
    dialog.imported.connect(lambda: imported.append(counts(other)))
    dialog.read(tmp_path / "out")
    wait_until(dialog.go.isEnabled)
    assert dialog.summary.text().startswith("Found 9 samples of 2 classes")
    assert "is empty" in dialog.skipped.toPlainText()
    assert not other.folder.exists()
    dialog.go.click()
    assert wait_until(lambda: imported) == [{"<b>cap</b>": 4, "mug": 5}]
    assert not dialog.go.isEnabled()


def test_a_folder_of_no_known_layout_asks_for_its_calibration(show, project, tmp_path):
    write_pair(tmp_path / "data/mug/1_color.png", tmp_path / "data/mug/1_depth.png", 1)
    dialog = show(ImportDialog(project))
    dialog.read(tmp_path / "data")
    opened(dialog, CalibrationDialog).reject()
    assert not dialog.go.isEnabled()


def test_onnx_without_a_model_says_so(show, project, tmp_path):
    dialog = show(ExportDialog(project))
    dialog.target.setText(str(tmp_path / "out"))
    dialog.kinds.button(2).click()
    assert dialog.target.text() == str(tmp_path / "project.onnx")
    dialog.go.click()
    wait_until(lambda: not dialog.busy, patience_s=120)
    problem = opened(dialog, QMessageBox)
    assert "no model yet" in problem.text()
    problem.close()
