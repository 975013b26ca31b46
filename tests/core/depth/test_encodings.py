import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from core import images
from core.cameras.demo import Simulation
from core.cameras.folders.public_datasets import WASHINGTON_INTRINSICS
from core.depth import filters
from core.depth.encodings import ENCODINGS
from core.depth.hha import MM_PER_HEIGHT_LEVEL, find_up_and_ground, hha
from core.depth.normals import normals
from core.depth.palettes import gray, jet
from tests.core.depth import reference
from tests.core.depth.shapes import LENS, RAYS, plane, seen, sphere, up_for

any_depth = arrays(
    np.uint16,
    array_shapes(min_dims=2, max_dims=2, max_side=24),
    elements=st.one_of(st.just(0), st.integers(0, 65535), st.integers(800, 840)),
)
every_encoding = pytest.mark.parametrize("encoding", ENCODINGS.values(), ids=ENCODINGS)


@pytest.fixture(params=["demo", "kinect"])
def view(request):
    if request.param == "demo":
        frame = Simulation().frame(2.0)
        return frame.depth_mm, frame.intrinsics
    path = request.getfixturevalue("kitchen_scene") / "kitchen_small_1_41_depth.png"
    return images.read_depth(path, 1000), WASHINGTON_INTRINSICS


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(np.dot(a, b), -1, 1)))


@every_encoding
@given(depth=any_depth)
def test_any_depth_gives_a_picture_of_its_size_and_is_left_alone(encoding, depth):
    before = depth.copy()
    picture = encoding.encode(depth, LENS)
    assert (picture.shape, picture.dtype) == ((*depth.shape, 3), np.uint8)
    assert np.array_equal(depth, before)
    if not encoding.fills_holes:
        assert np.array_equal(picture.any(axis=2), depth > 0)


@every_encoding
def test_a_hole_is_filled_or_black_as_the_encoding_declares(encoding):
    depth = seen(plane(up_for(60), 600))
    whole = encoding.encode(depth, LENS).astype(int)
    depth[102:104, 152:154] = 0
    patch = encoding.encode(depth, LENS)[102:104, 152:154]
    if encoding.fills_holes:
        assert patch.mean(axis=(0, 1)) == pytest.approx(whole[102, 152], abs=25)
    else:
        assert not patch.any()


@every_encoding
def test_a_read_only_slice_is_encoded_like_its_copy(encoding):
    depth = seen(plane(up_for(50), 600), sphere((0, 0, 700), 80))
    depth[::7, ::5] = 0
    depth.flags.writeable = False
    for part in depth[40:200, 60:250], depth[::2, ::2], depth.T, depth:
        assert np.array_equal(encoding.encode(part, LENS), encoding.encode(part.copy(), LENS))


def test_gray_and_jet_match_their_references(view):
    depth, lens = view
    assert np.abs(gray(depth, lens) - reference.gray(depth)).max() <= 1
    # Half of one of the 255 levels moves a jet channel by 2.
    assert np.abs(jet(depth, lens) - reference.jet(depth)).max() <= 2.6


def test_jet_runs_from_red_through_green_to_blue_over_the_readings_alone():
    depth = np.array([[0, 5000, 5100, 5200]], np.uint16)
    assert jet(depth, LENS)[0].tolist() == [[0, 0, 0], [128, 0, 0], [128, 255, 128], [0, 0, 128]]


@given(any_depth)
def test_filling_matches_the_reference_on_any_depth(depth):
    assert np.array_equal(filters.fill_holes(depth), reference.fill_holes(depth))


def test_filling_matches_the_reference_on_whole_frames(view):
    assert np.array_equal(filters.fill_holes(view[0]), reference.fill_holes(view[0]))


def test_filling_spreads_one_reading_over_a_whole_frame():
    depth = np.zeros((480, 640), np.uint16)
    depth[0, 0] = 900
    assert (filters.fill_holes(depth) == 900).all()


def test_filling_invents_no_surface_between_two_others():
    depth = np.repeat([[500, 0, 2000]], 9, axis=1).repeat(9, axis=0).astype(np.uint16)
    assert set(filters.fill_holes(depth).flat) == {500, 2000}


def test_smoothing_matches_a_true_gaussian_bilateral_filter(view):
    assert (
        np.abs(filters.smooth(view[0]) - reference.smooth(view[0])).max()
        < filters.SMOOTHING_SIGMA_MM / 10
    )


def test_smoothing_flattens_noise_and_keeps_an_edge():
    steps = np.where(np.arange(40) < 20, 800, 900) + np.zeros((40, 1))
    noisy = (steps + np.random.default_rng(0).normal(0, 3, steps.shape)).round().astype(np.uint16)
    assert (filters.smooth(noisy) - steps).std() < 1


def test_normals_match_the_reference(view):
    depth, lens = view
    difference = np.abs(normals(depth, lens).astype(int) - reference.normals(depth))
    assert difference.mean() < 0.5
    assert np.percentile(difference, 99) <= 2


@pytest.mark.parametrize(("dz_dx", "dz_dy"), [(0, 0), (1, 0), (0, -2), (-3, 4)])
def test_a_ramp_gets_the_papers_normal(dz_dx, dz_dy):
    rows, columns = np.indices((40, 40))
    depth = (1000 + dz_dx * columns + dz_dy * rows).astype(np.uint16)
    normal = np.array([-dz_dx, -dz_dy, 1]) / np.sqrt(dz_dx**2 + dz_dy**2 + 1)
    assert np.abs(normals(depth, LENS)[8:-8, 8:-8] - (normal + 1) * 127.5).max() <= 1


def test_a_dome_gets_a_spheres_normals():
    y, x = np.indices((161, 161)) - 80
    bulge = np.sqrt(np.maximum(75**2 - x**2 - y**2, 0))
    decoded = normals((1000 - bulge).round().astype(np.uint16), LENS) / 127.5 - 1
    error = np.abs(decoded - np.dstack([-x, -y, bulge]) / 75)[np.hypot(x, y) < 60]
    assert error.mean() < 0.03


def test_hha_matches_the_reference(view):
    depth, lens = view
    expected = reference.hha(depth, lens, *find_up_and_ground(depth, lens))
    error = np.abs(hha(depth, lens) - expected)[1:-1, 1:-1]
    assert np.isfinite(error).mean() > 0.8
    assert np.nanmax(error[..., :2]) < 1
    assert np.nanpercentile(error[..., 2], 99) < 1.5


@pytest.mark.parametrize(("tilt", "roll"), [(5, 0), (30, 12), (45, -8), (70, 0)])
def test_gravity_is_found_from_a_floor_and_a_wall(tilt, roll):
    up = up_for(tilt, roll)
    facing_back = np.cross(up, (-1, 0, 0))
    wall = plane(facing_back / np.linalg.norm(facing_back), 2000)
    found, ground_mm = find_up_and_ground(seen(plane(up, 600), wall), LENS)
    assert degrees_between(found, up) < 1
    assert ground_mm == pytest.approx(-600, abs=10)


def test_gravity_is_found_through_the_demo_cameras_noise():
    simulation = Simulation()
    found, _ = find_up_and_ground(simulation.frame(4.0).depth_mm, simulation.intrinsics)
    assert degrees_between(found, simulation.camera_to_table(4.0)[2, :3]) < 2


def test_hha_of_a_ball_on_a_floor_tells_distance_height_and_angle():
    up = up_for(45)
    centre = np.array([0, 0, (600 - 100) / -up[2]])
    ball = sphere(centre, 100)
    depth = seen(plane(up, 600), ball)
    picture = hha(depth, LENS).astype(float)
    assert np.abs(picture[..., 0] - 255 * 400 / depth.astype(float)).mean() < 0.5
    assert np.median(picture[np.isinf(ball), 1:], axis=0) == pytest.approx([0, 0], abs=2)

    well_inside = np.isfinite(sphere(centre, 85))
    rise = (RAYS[well_inside] * ball[well_inside, None] - centre) @ up
    assert np.abs(picture[well_inside, 1] * MM_PER_HEIGHT_LEVEL - (100 + rise)).max() < 6
    assert np.abs(picture[well_inside, 2] - np.degrees(np.arccos(rise / 100))).mean() < 2
