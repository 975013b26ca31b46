import numpy as np
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from core import images
from core.project.project import Project
from core.system.errors import UserError
from tests.core.project.making import record
from training.exports import export_yolo


def read_back(folder, part):
    description = yaml.safe_load((folder / "data.yaml").read_bytes())
    for image in sorted((folder / description[part]).iterdir()):
        height, width, _ = images.read_color(image).shape
        depth = images.read_raw_depth(folder / "depth" / image.parent.name / f"{image.stem}.png")
        labels = np.loadtxt(folder / "labels" / image.parent.name / f"{image.stem}.txt", ndmin=2)
        for number, x, y, w, h in labels:
            box = np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2]) * ([width, height] * 2)
            yield description["names"][number], tuple(box.round()), depth.tobytes()


def test_it_reads_back_with_a_whole_session_held_out(project, tmp_path):
    export_yolo(project, tmp_path / "out")
    expected = [(s.label, s.box, s.files.load().depth_mm.tobytes()) for s in project.samples()]
    assert list(read_back(tmp_path / "out", "train")) == expected[:28]
    assert list(read_back(tmp_path / "out", "val")) == expected[28:]


@settings(max_examples=10)
@given(st.text(min_size=1, max_size=20))
@example('\ufffe\uffff "a" \\n 茶碗 🍵 \U0010ffff\u200b #: x')
def test_any_name_comes_back_from_data_yaml(tmp_path_factory, name):
    project = Project(tmp_path_factory.mktemp("names") / "project")
    record(project, [f"a{name}"], frames=1)
    out = export_yolo(project, project.folder.with_name("out")).folder
    assert next(read_back(out, "val"))[0] == project.classes()[0].name


def test_too_little_to_split_still_has_a_validation_folder(tmp_path):
    project = Project(tmp_path / "project")
    with pytest.raises(UserError, match="no samples"):
        export_yolo(project, tmp_path / "out")
    record(project, ["mug"], frames=1)
    assert "names the training images" in export_yolo(project, tmp_path / "out").summary()
    assert len(list(read_back(tmp_path / "out", "val"))) == 1


def test_few_frames_are_not_both_trained_and_validated_on(tmp_path):
    record(project := Project(tmp_path / "project"), ["mug"], frames=3)
    export_yolo(project, tmp_path / "out")
    train, val = (set(read_back(tmp_path / "out", part)) for part in ("train", "val"))
    assert (len(train), len(val), train & val) == (2, 1, set())
