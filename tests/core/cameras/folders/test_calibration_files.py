"""Other tools' calibration files, in a folder of 64x48 frames that are 1,000 units away."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.cameras.camera import Calibration, NeedsCalibration
from core.cameras.folders.calibration_files import stored_claims
from core.cameras.folders.layouts import list_frames
from core.cameras.folders.sidecars import amend_camera_file
from tests.core.cameras.folders.making import LENS, MILLIMETRES, save, save_frames

K = [60, 0, 31.5, 0, 61, 23.5, 0, 0, 1]
NAMED = {"fx": 60, "fy": 61, "ppx": 31.5, "ppy": 23.5}
OTHER = {"fx": 40, "fy": 40, "cx": 32, "cy": 24}
VIEWER = "Frame Info: \nType,{}\nResolution x,64\nResolution y,48\n\nIntrinsic:,\nFx,{}\n"
VIEWER += "Fy,61.0\nPPx,31.500000\nPPy,23.5\nDistorsion,Brown Conrady\n"
LENS_ONLY = {
    "camera_intrinsic.json": {"intrinsic_matrix": [60, 0, 0, 0, 61, 0, 31.5, 23.5, 1]},
    "cam_K.txt": "6.0e+01 0 31.5\r\n0\t61 23.5 \r\n\r\n0 0 1\r\n",
    "K.txt": "Camera matrix\nK = [[60., 0., 31.5],\n [0., 61., 23.5],\n [0., 0., 1.]]",
    "lens.csv": "60;0;31,5\n0;61;23,5\n0;0;1\n",
    "intrinsics.csv": "fy,fx,cx,cy\n61,60,31.5,23.5\n",
    "calibration.txt": "60 61 31.5 23.5",
    "intrinsic/intrinsic_color.txt": "60 0 31.5 0\n0 61 23.5 0\n0 0 1 0\n0 0 0 1\n",
    "d435.yaml": f"image_width: 64\ncamera_matrix:\n  rows: 3\n  cols: 3\n  data: {K}\n",
    "camera_info.yml": f"height: 48\nwidth: 64\nK: {K}\nroi: {{x_offset: 0}}\n---\nheight: 48\n",
    "opencv.yml": f"%YAML:1.0\n---\ncameraMatrix: !!opencv-matrix\n  dt: d\n  data: {K}\n",
    "camera_params.json": {"fx": 60, "fy": -61, "x_offset": 31.5, "y_offset": 23.5},
    "camera.json": {"depth": OTHER, "color": {"intrinsics": NAMED}},
    "Intrinsics.JSON": {"w": 128, "h": 96, "fl_x": 120, "fl_y": 122, "cx": 63.5, "cy": 47.5},
    "1_Depth_metadata.csv": VIEWER.format("Depth", 60),
    "2_Depth_metadata.csv": VIEWER.format("Depth", 60).replace(",", ";").replace(".", ","),
}
WITH_SCALE = [
    ("camera.json", {"cam_K": K, "depth_scale": 1.0}, 1000),
    ("camera.json", {**NAMED, "depth_scale": 0.5}, 2000),
    ("intrinsics.json", {"ID": "1", **NAMED, "depth_scale": 0.0010000000474974513}, 1000),
    ("intrinsics.json", {**NAMED, "depth_scale": 0.00025}, 4000),
    ("intrinsic.json", {"intrinsic_matrix": K, "depth_scale": 999.99993896484375}, 1000),
    ("scene_camera.json", {"0": {"cam_K": K, "depth_scale": 0.2}}, 5000),
    ("cam_params.json", {"camera": {**NAMED, "scale": 6553.5}}, 6553.5),
    (
        "slam.yaml",
        "".join(f"Camera.{k}: {v}\n" for k, v in NAMED.items()) + "DepthMapFactor: 5e3",
        5e3,
    ),
]


def holding(folder, name, content):
    path = save_frames(folder) / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return folder


@pytest.mark.parametrize("name", LENS_ONLY)
def test_only_what_a_file_lacks_is_asked_for(tmp_path, name):
    with pytest.raises(NeedsCalibration, match=r"Nothing in .* tells its depth scale\.") as need:
        list_frames(holding(tmp_path, name, LENS_ONLY[name]))
    assert need.value.known == Calibration(intrinsics=LENS)
    assert f"from {name}" in list_frames(tmp_path, Calibration(1000)).calibrated.note


@pytest.mark.parametrize(("name", "content", "scale"), WITH_SCALE)
def test_each_tools_depth_scale_is_read_in_its_own_unit(tmp_path, name, content, scale):
    files = list_frames(holding(tmp_path, name, content)).frames[0]
    assert (files.depth_scale, files.intrinsics) == (scale, LENS)


def test_a_scale_of_one_is_metres_where_millimetres_cannot_be(tmp_path):
    holding(tmp_path, "camera.json", {**NAMED, "depth_scale": 1})
    for number in range(3):
        save(tmp_path / f"{number}_depth.npy", np.full((48, 64), 1.5))
    assert list_frames(tmp_path).frames[0].depth_scale == 1


def test_a_matrix_may_be_an_array(tmp_path):
    np.save(save_frames(tmp_path, "{}.png") / "K.npy", np.reshape(K, (3, 3)))
    listing = list_frames(tmp_path, Calibration(1000))
    assert (listing.frames[0].intrinsics, listing.skipped) == (LENS, [])


def test_each_frame_of_a_bop_scene_has_its_own_calibration(tmp_path):
    frames = {n: {"cam_K": [*K[:2], 30 + n, *K[3:]], "depth_scale": 1 / (n + 1)} for n in range(3)}
    holding(tmp_path, "scene_camera.json", frames)
    found = [(files.intrinsics.cx, files.depth_scale) for files in list_frames(tmp_path).frames]
    assert found == [(30, 1000), (31, 2000), (32, 3000)]
    overridden = list_frames(tmp_path, Calibration(intrinsics=LENS)).frames[2]
    assert (overridden.intrinsics, overridden.depth_scale) == (LENS, 3000)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("camera.json", {"model": "D435"}, "model"),
        ("camera.json", "{", "Invalid JSON"),
        ("intrinsics.json", {"fx": 0.9, "fy": 1.2, "cx": 0.5, "cy": 0.5}, "in pixels"),
        ("intrinsics.json", {**NAMED, "width": 64, "height": 36}, "is for 64x36 frames"),
        ("calib.yaml", "a: [" * 5000, "nested too deeply"),
        ("calib.xml", "<K/>", "is not read"),
        ("cam_K.txt", "60 0 31.5\n0 61 23.5\n", "no camera matrix"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_file_that_is_not_understood_is_named_and_blocks_nothing(tmp_path, name, content, cause):
    with pytest.raises(NeedsCalibration, match=f"{name}.*{cause}"):
        list_frames(holding(tmp_path, name, content))
    assert list_frames(tmp_path, MILLIMETRES).frames[0].intrinsics == LENS


def test_files_about_other_things_are_passed_over(tmp_path):
    holding(tmp_path, "box.txt", "10 12 30 40")
    holding(tmp_path, "camera_pose.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1")
    with pytest.raises(NeedsCalibration, match=r"^Nothing in .* depth scale and intrinsics"):
        list_frames(holding(tmp_path, "notes.json", "{"))


def test_two_lenses_are_not_chosen_between(tmp_path):
    holding(holding(tmp_path, "left.json", NAMED), "right.json", OTHER)
    with pytest.raises(NeedsCalibration, match=r"different intrinsics in left\.json and right"):
        list_frames(tmp_path, Calibration(1000))


def test_the_viewer_tells_when_its_depth_has_another_view(tmp_path):
    holding(tmp_path, "1_Color_metadata.csv", VIEWER.format("Color", 60))
    holding(tmp_path, "1_Depth_metadata.csv", VIEWER.format("Depth", 38))
    with pytest.raises(NeedsCalibration, match=r"not aligned.*different lenses"):
        list_frames(tmp_path, Calibration(1000))
    trusted = list_frames(tmp_path, Calibration(1000, trust_alignment=True))
    assert trusted.frames[0].intrinsics == LENS


def test_saving_a_calibration_leaves_another_tools_file_alone(tmp_path):
    before = (holding(tmp_path, "camera.json", {"cam_K": K}) / "camera.json").read_bytes()
    amend_camera_file(tmp_path, Calibration(2000))
    files = list_frames(tmp_path).frames[0]
    assert (files.depth_scale, files.intrinsics) == (2000, LENS)
    assert (tmp_path / "camera.json").read_bytes() == before


KEYS = st.sampled_from([*NAMED, "K", "data", "0", "width", "height", "depth_scale", "a.fx", "a."])
LEAVES = st.none() | st.floats() | st.integers() | st.text(max_size=3) | st.just(K)
TREES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(TREES, st.sampled_from(["camera.json", "camera.yaml", "camera.txt"]))
def test_any_file_gives_values_or_a_problem(tmp_path_factory, tree, name):
    folder = tmp_path_factory.mktemp("any")
    (folder / name).write_text(json.dumps(tree, indent=1))
    [claim, *_] = stored_claims(folder, folder)
    assert (
        name in claim.problem
        or claim.calibration != Calibration()
        or tree.keys() <= {"depth_scale"}
    )
