import json

from PySide6.QtWidgets import QMessageBox

from app.window.dialogs.calibration import CalibrationDialog
from app.window.dialogs.export_dialog import ExportDialog
from app.window.dialogs.import_dialog import ImportDialog
from core.cameras.camera import Calibration
from core.project.project import Project
from tests.app.window.review.driving import opened
from tests.app.window.user import wait_until
from tests.core.cameras.folders.making import busy_frame, described, rotated, save_frame, warped
from tests.core.project.making import LENS, counts
from tests.training.datasets.making import write_pair
from training.datasets.reading import read_dataset
from training.exports import export_coco


def test_an_export_is_summarised_before_it_is_imported(show, project, tmp_path):
    export = show(ExportDialog(project))
    export.target.setText(str(tmp_path / "out"))
    export.partial.setCurrentText("Leave them unlabelled")
    export.go.click()
    wait_until(lambda: export.message.text().startswith("Wrote 10 samples in 6 frames"))
    assert "Not completed: 2 frames" in export.message.text()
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


def test_rotated_and_unaligned_depth_can_be_accepted_for_good(show, project, tmp_path):
    save_frame(tmp_path / "data/cup", rotated(warped(busy_frame().depth_mm, 0.7, 0, 0)))
    described(tmp_path / "data", intrinsics=[570, 570, 320, 240])
    dialog = show(ImportDialog(project))
    dialog.read(tmp_path / "data")
    question = opened(dialog, CalibrationDialog)
    assert question.switches["rotated_bits"].isChecked()
    question.accept()
    question = opened(dialog, CalibrationDialog)
    question.switches["trust_alignment"].click()
    question.remember.click()
    question.accept()
    wait_until(dialog.go.isEnabled)
    assert "1000 (bits rotated back) and intrinsics 570," in dialog.calibration.note.text()
    assert read_dataset(tmp_path / "data").samples[0].files.rotated_bits
    dialog.calibration.change.click()
    question = opened(dialog, CalibrationDialog)
    question.fields[0].setText("2000")
    question.accept()
    wait_until(lambda: "2000 (bits rotated back) from your" in dialog.calibration.note.text())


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


def test_importing_again_offers_to_correct_the_calibration(show, tmp_path):
    frame = write_pair(tmp_path / "data/mug/1_color.png", tmp_path / "data/mug/1_depth.png", 1)
    dialog = show(ImportDialog(project := Project(tmp_path / "new")))
    for scale in (5000, 1000):
        dialog.read(tmp_path / "data", Calibration(scale, LENS))
        wait_until(dialog.go.isEnabled)
        dialog.go.click()
        wait_until(lambda: not dialog.busy)
    assert "depth scale from 5000 to 1000" in dialog.summary.text()
    assert dialog.message.text().startswith("Corrected 1 frame.")
    [sample] = project.samples()
    assert (sample.files.load().depth_mm == frame.depth_mm).all()


def test_corrected_labels_come_back_and_replace_newer_ones_only_on_request(show, project, tmp_path):
    out = export_coco(project, tmp_path / "out", partial="keep").folder
    content = json.loads((out / "annotations/instances_default.json").read_bytes())
    for annotation in (content["annotations"][0], content["annotations"][-1]):
        annotation["bbox"][2] += 3
    (tmp_path / "back").mkdir()
    (tmp_path / "back/result.json").write_text(json.dumps(content))
    project.relabel([content["annotations"][-1]["id"]], "cup")
    dialog = show(ImportDialog(project))
    dialog.read(tmp_path / "back")
    wait_until(dialog.go.isEnabled)
    assert "corrects the labels of 1 frame: 1 redrawn" in dialog.summary.text()
    assert "other labels for 1 frame" in dialog.summary.text()
    dialog.replace.click()
    wait_until(lambda: not dialog.busy and "2 redrawn" in dialog.summary.text())
    dialog.go.click()
    wait_until(lambda: dialog.message.text().startswith("Corrected 2 frames."))
    assert "cup" not in counts(project)
