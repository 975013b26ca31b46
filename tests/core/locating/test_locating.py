import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydantic import ValidationError

from core.locating import board
from core.locating.transform import as_matrix, read_transform
from core.project.scene_settings import SceneSettings
from core.system.errors import UserError
from tests.core.solids import TABLE, WALL, Viewpoint, standing
from tests.depth_only import depth_pipeline

CARTON = standing(0.1, 0.05, (0.16, 0.07, 0.12))
TRANSFORM = ((0, -1, 0, 0.5), (1, 0, 0, -0.25), (0, 0, 1, 1.125), (0, 0, 0, 1))


@pytest.mark.parametrize("viewpoint", [Viewpoint(35, 30), Viewpoint(60, -50), Viewpoint(90, 10)])
def test_position_and_size_in_the_users_coordinates(viewpoint):
    frame, _ = viewpoint.shoot(TABLE, WALL, CARTON)
    view = depth_pipeline(transform=as_matrix(viewpoint.to_world)).scene.update(frame)
    (track,) = view.tracks
    assert view.coordinates == "world"
    assert view.surface.camera_height_m == pytest.approx(viewpoint.to_world[2, 3], abs=0.003)
    assert track.footprint.angle_deg == pytest.approx(-viewpoint.turn % 180, abs=3)
    assert track.size_m[:2] == pytest.approx(CARTON.size[:2], abs=0.012)
    assert track.position_m[:2] == pytest.approx(CARTON.centre[:2], abs=0.006)
    assert track.size_m[2] == pytest.approx(0.12, abs=0.01)
    assert track.position_m[2] == pytest.approx(0.06, abs=0.006)


def test_a_box_over_a_hole_in_the_depth_has_no_position():
    frame, boxes = Viewpoint().shoot(TABLE, WALL, CARTON)
    depth = np.where((frame.rgb == CARTON.color).all(2), 0, frame.depth_mm).astype(np.uint16)
    scene = depth_pipeline().scene
    scene.pin(boxes[CARTON].grown(0.2))
    (track,) = scene.update(replace(frame, depth_mm=depth)).tracks
    assert (track.position_m, track.size_m, track.lost) == (None, None, False)


def rows(separator, end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in TRANSFORM)


@pytest.mark.parametrize(
    "text",
    [
        rows(" "),
        rows(",", "\r\n"),
        "\ufeffCamera 2 to base\n\n" + rows("\t") + "# 12 May\n",
        rows(";").replace(".", ","),
        json.dumps({"camera_to_world": TRANSFORM}, indent=2),
        "T = " + repr(np.array(TRANSFORM)),
        "".join(" ".join(f"{value:.18e}" for value in row) + "\n" for row in TRANSFORM),
    ],
)
def test_a_transform_is_read_as_people_save_it(text, tmp_path):
    (tmp_path / "t.txt").write_text(text, encoding="utf-8", newline="")
    assert read_transform(tmp_path / "t.txt") == TRANSFORM


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "0 were found"),
        (rows(" ") * 2, "32 were found"),
        (rows(" ").replace("0.5", "nan"), "'nan' on line 1"),
        (rows(" ").replace("0.5", "500"), "metres"),
        (rows(" ").replace("0.5", "1e999"), "metres"),
        (rows(" ").replace("-1", "1"), "mirrors"),
        (rows(" ").replace("-1", "-1.2"), "rotation"),
        (str(np.array(TRANSFORM).T), "last row"),
        pytest.param("0 " * 40_000, "too large: the limit is 64 kB", id="large"),
    ],
)
def test_a_wrong_transform_is_refused_with_the_cause(text, cause, tmp_path):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(UserError, match=rf"t\.txt.*{cause}"):
        read_transform(tmp_path / "t.txt")


@given(st.text("0123456789.,;e-+ \n[]=#x", max_size=120))
def test_no_text_crashes_the_reader(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_text(text)
    with pytest.raises(UserError, match=r"fuzzed\.txt"):
        read_transform(path)


def test_settings_survive_json_and_refuse_contradictions():
    settings = SceneSettings(far_m=1.5, transform=TRANSFORM)
    assert SceneSettings.model_validate_json(settings.model_dump_json()) == settings
    for wrong in ({"near_m": 3}, {"region": {"left": 1}}, {"transform": np.ones((4, 4)).tolist()}):
        with pytest.raises(ValidationError):
            SceneSettings(**wrong)


def frame_with_board(viewpoint, square_m=0.033, stretch=1.0):
    """The pattern's lower left corner lies on the table at the world's origin."""
    frame, _ = viewpoint.shoot(TABLE)
    page = cv2.resize(board.board_picture(), None, fx=0.1, fy=0.1, interpolation=cv2.INTER_AREA)
    step, margin = 10 * square_m / board.SQUARE_PIXELS, board.MARGIN_PIXELS / 10 - 0.5
    to_table = [
        [step * stretch, 0, -margin * step * stretch],
        [0, -step, board.ROWS * square_m + margin * step],
        [0, 0, 0],
        [0, 0, 1],
    ]
    camera = viewpoint.intrinsics
    project = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    warp = project @ np.linalg.inv(viewpoint.to_world)[:3] @ to_table
    rgb = cv2.warpPerspective(page, warp, frame.rgb.shape[1::-1], borderValue=(150, 150, 150))
    return replace(frame, rgb=rgb)


@pytest.mark.parametrize(("turn", "square_m"), [(20, 0.033), (160, 0.045)])
def test_the_board_gives_the_cameras_pose_at_any_print_size(turn, square_m):
    viewpoint = Viewpoint(50, turn, distance=0.6, at=(0.1, 0.08, 0), width=640)
    transform = board.board_transform(frame_with_board(viewpoint, square_m))
    assert np.array(transform) == pytest.approx(viewpoint.to_world, abs=0.004)


def test_a_board_that_cannot_be_used_says_why():
    viewpoint = Viewpoint(60, distance=0.6, at=(0.1, 0.08, 0), width=640)
    frame = frame_with_board(viewpoint)
    for wrong, cause in (
        (viewpoint.shoot(TABLE)[0], "not in view"),
        (replace(frame, depth_mm=np.zeros_like(frame.depth_mm)), "no depth"),
        (frame_with_board(viewpoint, stretch=1.25), "stretched"),
    ):
        with pytest.raises(UserError, match=cause):
            board.board_transform(wrong)


def test_the_saved_board_fits_a4_and_letter(tmp_path):
    board.save_board(tmp_path / "茶.png")
    with Image.open(tmp_path / "茶.png") as picture:
        width_mm, height_mm = np.array(picture.size) / picture.info["dpi"] * 25.4
    assert 200 < width_mm < 270
    assert 150 < height_mm < 200
