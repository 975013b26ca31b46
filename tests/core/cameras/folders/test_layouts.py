import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.commands.shared.camera_options import calibration_from
from core.cameras.camera import Calibration, CameraError, NeedsCalibration
from core.cameras.folders.layouts import list_frames
from core.cameras.folders.sidecars import append_time, read_timed_list, write_camera_file
from core.frame import Intrinsics
from core.system.errors import UserError
from tests.core.cameras.folders.making import (
    LENS,
    MILLIMETRES,
    described,
    numbers_in,
    save,
    save_color,
    save_depth,
    save_frames,
    save_tum,
)

T = 1305031102.0


def pairs_in(listing):
    return [numbers_in(files.load()) for files in listing.frames]


@pytest.mark.parametrize(
    ("color", "depth"),
    [
        ("{}_color.png", "{}_depth.png"),
        ("Shot {}_RGB.PNG", "Shot {}_Depth.PNG"),
        ("frame-{}.color.bmp", "frame-{}.depth.tiff"),
        ("color_{}.png", "depth_{}.npy"),
        ("shot{}.png", "shot{}_depth.png"),
        ("rgb_{}.png", "rgb_{}_depth.png"),
        ("color/{}.png", "depth/{}.png"),
        ("RGB/rgb_{}.png", "Depth/depth_{}.TIF"),
        ("colour/茶碗{}.png", "depth/茶碗{}.png"),
    ],
)
def test_pairs_come_in_natural_order_and_are_never_guessed_at(tmp_path, color, depth):
    save_frames(tmp_path, color, depth, numbers=(10, 2, 1))
    for name in (color.format(1), depth.format(1)):
        (tmp_path / name).with_name(".DS_Store").write_bytes(b"\0")
        (tmp_path / name).with_name(f"._{(tmp_path / name).name}").write_bytes(b"\0")
    listing = list_frames(tmp_path, MILLIMETRES)
    assert (pairs_in(listing), listing.skipped) == ([(1, 1), (2, 2), (10, 10)], [])
    assert [(f.index, f.time_s) for f in listing.frames] == [(0, 0), (1, 1 / 30), (2, 2 / 30)]
    with pytest.raises(NeedsCalibration, match=r"--depth-scale.*--intrinsics.*camera\.json"):
        list_frames(tmp_path)


def test_only_the_missing_part_is_asked_for(tmp_path):
    with pytest.raises(NeedsCalibration, match="its intrinsics") as need:
        list_frames(save_frames(tmp_path), Calibration(depth_scale=1000))
    assert "--depth-scale" not in str(need.value)
    assert need.value.known == Calibration(depth_scale=1000)


def test_the_user_overrides_camera_json_which_overrides_the_dataset(tmp_path):
    scene = save_frames(tmp_path / "scene_14", "0000{}-color.png", "0000{}-depth.png", scale=10000)
    assert list_frames(scene).frames[0].depth_scale == 10000
    assert list_frames(described(scene, depth_scale=8000)).frames[0].depth_scale == 8000
    listing = list_frames(scene, Calibration(depth_scale=4000))
    assert (listing.frames[0].depth_scale, listing.frames[0].intrinsics) == (4000, LENS)
    assert listing.calibrated.note == (
        "Calibration: depth scale 4000 from your values, "
        "and intrinsics 60,61,31.5,23.5 from camera.json."
    )


def test_a_known_layout_gives_intrinsics_only_for_its_own_shape_of_frame(tmp_path):
    half = save_tum(tmp_path / "half", [T], [T], size=(240, 320))
    assert str(list_frames(half).frames[0].intrinsics) == "258.65,258.25,159.05,127.4"
    with pytest.raises(NeedsCalibration, match="intrinsics"):
        list_frames(save_tum(tmp_path / "wide", [T], [T], size=(48, 85)))


def test_a_frame_without_its_partner_is_reported_and_shifts_no_other(tmp_path):
    save_frames(tmp_path, numbers=range(5))
    (tmp_path / "1_depth.png").unlink()
    (tmp_path / "3_color.png").unlink()
    listing = list_frames(tmp_path, MILLIMETRES)
    assert pairs_in(listing) == [(0, 0), (2, 2), (4, 4)]
    assert listing.skipped == [
        f"{tmp_path / '1_color.png'} has no depth image.",
        f"{tmp_path / '3_depth.png'} has no colour image.",
    ]


def test_raw_depth_is_preferred_to_its_preview(tmp_path):
    save_frames(tmp_path, depth="{}_depth.npy", numbers=[4])
    save_color(tmp_path / "4_depth.png")
    listing = list_frames(tmp_path, MILLIMETRES)
    assert pairs_in(listing) == [(4, 4)]
    assert "4_depth.png is the same frame as 4_depth.npy" in listing.skipped[0]


@pytest.mark.parametrize("with_lists", [True, False])
def test_tum_frames_are_paired_by_time(tmp_path, with_lists):
    colors, depths = [T, T + 0.033, T + 0.066, T + 0.2], [T - 0.5, T + 0.03, T + 0.08, T + 0.19]
    save_tum(tmp_path, colors, depths)
    for name in () if with_lists else ("rgb.txt", "depth.txt"):
        (tmp_path / name).unlink()
    listing = list_frames(tmp_path)
    assert pairs_in(listing) == [(1, 1), (2, 2), (3, 3)]
    assert [files.time_s for files in listing.frames] == pytest.approx(colors[1:], abs=1e-5)
    assert len(listing.skipped) == 2


def test_timestamps_from_another_tool_are_not_taken_for_tum(tmp_path):
    save_frames(tmp_path, "rgb/170000000{}.000000.png", "depth/170000000{}.010000.png")
    (tmp_path / "depth.txt").write_text("1700000000.01 depth/1700000000.010000.png")
    with pytest.raises(NeedsCalibration):
        list_frames(tmp_path)
    assert pairs_in(list_frames(tmp_path, MILLIMETRES)) == [(0, 0), (1, 1), (2, 2)]


def test_a_tum_folder_may_have_lost_its_colour(tmp_path):
    shutil.rmtree(save_tum(tmp_path, [T, T + 1], [T, T + 1]) / "rgb")
    assert pairs_in(list_frames(tmp_path)) == [(0, 0), (0, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1.5 rgb/a b.png\r\n\r\n2.5\trgb\\c.png  \r\n",
        'My recording\ntime,file\n"2.5","rgb/c.png",\n1.5,rgb/a b.png\n,,\n',
        "1,5;rgb/a b.png\n2,5;rgb/c.png",
    ],
)
def test_lists_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "rgb.txt").write_bytes(text.encode())
    skipped = []
    rows = read_timed_list(tmp_path / "rgb.txt", skipped)
    assert (rows, skipped) == ([(1.5, tmp_path / "rgb/a b.png"), (2.5, tmp_path / "rgb/c.png")], [])


def test_bad_rows_and_missing_files_are_reported(tmp_path):
    save_tum(tmp_path, [T], [T])
    with (tmp_path / "depth.txt").open("a") as rows:
        rows.write("what is this\n7.0 depth/gone.png\n")
    skipped = list_frames(tmp_path).skipped
    assert skipped[0].endswith("depth.txt, line 3, is not a time and a file name.")
    assert skipped[1].endswith("gone.png is listed but missing.")
    (tmp_path / "depth.txt").write_text("")
    with pytest.raises(CameraError, match=r"depth\.txt has no row"):
        list_frames(tmp_path)


@pytest.mark.parametrize("name", ["../other.png", "depth/../../other.png", "/other.png", "C:a.png"])
def test_a_list_cannot_reach_outside_its_folder(tmp_path, name):
    folder = save_tum(tmp_path / "tum", [T], [T])
    save_depth(tmp_path / "other.png")
    (folder / "depth.txt").write_text(f"{T} {name}\n")
    with pytest.raises(CameraError, match=r"line 1, .* outside its folder"):
        list_frames(folder)


@given(st.lists(st.sampled_from([*"019.,;\t\n\r\0e-#'/\\ ", "a.png", "²", "٣", "9" * 400])))
def test_any_list_gives_rows_inside_the_folder_or_a_message(tmp_path_factory, parts):
    path = tmp_path_factory.getbasetemp() / "rgb.txt"
    path.write_text("".join(["1 ", *parts]), encoding="utf-8")
    try:
        outcome = all(path.parent in row.path.parents for row in read_timed_list(path, []))
    except CameraError as error:
        outcome = "rgb.txt" in str(error)
    assert outcome


def test_a_session_replays_with_its_times_even_if_the_last_was_cut_short(tmp_path):
    save_frames(tmp_path, "color/{:06}.png", "depth/{:06}.png")
    write_camera_file(tmp_path, LENS)
    for number, time_s in enumerate([1798761600.25, 1798761600.5, 1798761600.75]):
        append_time(tmp_path, tmp_path / f"depth/{number:06}.png", time_s)
    times = tmp_path / "times.txt"
    times.write_bytes(times.read_bytes()[:-9])
    listing = list_frames(tmp_path)
    assert [f.time_s - 1798761600 for f in listing.frames] == pytest.approx(
        [0.25, 0.5, 0.5 + 1 / 30], abs=1e-5
    )
    assert (listing.frames[0].intrinsics, listing.skipped) == (LENS, [])


def test_times_that_cannot_be_used_are_never_passed_over(tmp_path):
    times = described(save_frames(tmp_path)) / "times.txt"
    text = "5.0 0_color.png\n7.0 1_depth.png\n"
    times.write_text(text)
    assert [files.time_s for files in list_frames(tmp_path).frames[:2]] == [5, 7]
    times.write_text(text, encoding="utf-16")
    with pytest.raises(UserError, match=r"times\.txt is not UTF-8"):
        list_frames(tmp_path)
    for content in (text.encode("utf-16-le"), b"5.0\n7.0\n", b"5.0 other.png\n"):
        times.write_bytes(content)
        assert "times.txt has no row of a time" in list_frames(tmp_path).skipped[0]


@pytest.mark.parametrize(("scale", "distance"), [(1, "1e.03 m"), (100, "10 m"), (50000, "0.02 m")])
def test_an_implausible_depth_scale_is_refused_unless_trusted(tmp_path, scale, distance):
    described(save_frames(tmp_path), depth_scale=scale)
    with pytest.raises(NeedsCalibration, match=f"{scale} is implausible.*0_depth.png {distance}"):
        list_frames(tmp_path)
    assert list_frames(described(tmp_path, depth_scale=scale, trust_depth_scale=True)).frames


def test_intrinsics_for_another_size_of_frame_are_refused(tmp_path):
    with pytest.raises(NeedsCalibration, match="outside the 64x48 frames"):
        list_frames(save_frames(tmp_path), Calibration(1000, Intrinsics(525, 525, 319.5, 239.5)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "Invalid JSON"),
        ('{"depth_scale": 1000, "intr', "Invalid JSON"),
        ("[" * 50_000, "Invalid JSON"),
        (" " * 100_000, "limit"),
        ('{"depth_scale": 0}', "depth_scale"),
        ('{"depth_scale": 1e-320}', "depth_scale"),
        ('{"intrinsics": [1e308, 1e308, 1, 1]}', "intrinsics.fx"),
        ('{"intrinsics": [60, 60, 1, -1e308]}', "intrinsics.cy"),
        ('{"depth_scale": true}', "depth_scale"),
        ('{"depthscale": 1000}', "depthscale"),
        ('{"intrinsics": [1, 2, 3]}', "intrinsics"),
        ('{"format": 2}', "format"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_camera_file_is_named_with_the_cause(tmp_path, content, cause):
    (save_frames(tmp_path) / "camera.json").write_text(content)
    with pytest.raises(CameraError, match=rf"camera\.json.*{cause}"):
        list_frames(tmp_path)


def test_intrinsics_may_be_a_list(tmp_path):
    described(save_frames(tmp_path), intrinsics=[60, 61, 31.5, 23.5])
    assert list_frames(tmp_path).frames[0].intrinsics == LENS


def test_a_folder_without_frames_says_why(tmp_path):
    with pytest.raises(CameraError, match="holds no frames"):
        list_frames(tmp_path)
    save_color(tmp_path / "1.png")
    with pytest.raises(CameraError, match=r"no complete frame.*1\.png has no depth"):
        list_frames(tmp_path)
    (tmp_path / "1_depth.png").touch()
    with pytest.raises(CameraError, match=r"1_depth\.png is empty"):
        list_frames(tmp_path)


def test_8_bit_depth_is_refused_before_any_calibration_is_asked_for(tmp_path):
    save(save_frames(tmp_path) / "0_depth.png", np.zeros((48, 64), np.uint8))
    with pytest.raises(UserError, match=r"0_depth\.png is an 8-bit image"):
        list_frames(tmp_path)


def test_calibration_options_are_checked():
    assert calibration_from(1000, "60, 61, 31.5, 23.5") == MILLIMETRES
    lenses = ["1,2", "a", "0,0,1,1", "1e308,1e308,1,1", "60,60,nan,1", "60,60,1,-1e308"]
    scales = [0, float("nan"), 1e-320, 1e308]
    for scale, lens in [*((scale, None) for scale in scales), *((1, lens) for lens in lenses)]:
        with pytest.raises(UserError, match="not"):
            calibration_from(scale, lens)
