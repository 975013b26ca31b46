import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from core.depth.metric_normals import NO_SURFACE, SMOOTHING_RAD, metric_normals
from core.frame import Intrinsics

SIDE = 81


def camera(focal=570.0):
    return Intrinsics(focal, focal, SIDE // 2, SIDE // 2)


def rays(focal):
    return (np.mgrid[:SIDE, :SIDE][::-1] - SIDE // 2) / focal


def decoded(picture):
    return (picture - np.array([127.5, 127.5, 0])) / [127.5, 127.5, 255]


def degrees_between(a, b):
    cosine = (a * b).sum(axis=-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
    return np.degrees(np.arccos(cosine.clip(-1, 1)))


@given(
    slope_x=st.floats(-1.2, 1.2),
    slope_y=st.floats(-1.2, 1.2),
    distance=st.floats(900, 3000),
    focal=st.floats(400, 900),
)
def test_a_plane_has_its_true_normal_at_any_distance_and_zoom(slope_x, slope_y, distance, focal):
    x, y = rays(focal)
    depth = np.rint(distance / (1 - slope_x * x - slope_y * y)).astype(np.uint16)
    normal = decoded(metric_normals(depth, camera(focal)))[30:51, 30:51].mean(axis=(0, 1))
    assert degrees_between(normal, np.array([slope_x, slope_y, 1])) < 2


def test_a_sphere_has_radial_normals():
    x, y = rays(570)
    length, centre, radius = x * x + y * y + 1, 1000, 100
    z = (centre - np.sqrt(centre**2 - length * (centre**2 - radius**2))) / length
    normals = decoded(metric_normals(np.rint(z).astype(np.uint16), camera()))
    radial = np.dstack([x * z, y * z, centre - z])
    assert degrees_between(normals, radial)[15:-15, 15:-15].mean() < 4


def test_it_matches_a_plain_reference_on_rough_depth_with_holes():
    rng = np.random.default_rng(0)
    depth = (1000 + 300 * gaussian_filter(rng.normal(size=(SIDE, SIDE)), 4)).astype(np.uint16)
    depth[rng.random(depth.shape) < 0.1] = 0

    def smooth(values):
        return gaussian_filter(values, SMOOTHING_RAD * 570, mode="nearest", radius=4)

    inverse = smooth((depth > 0) / np.maximum(depth, 1)) / smooth((depth > 0) * 1.0)
    down, across = np.gradient(inverse)
    expected = np.dstack([-570 * across, -570 * down, inverse])
    assert degrees_between(decoded(metric_normals(depth, camera())), expected).max() < 1


def test_narrow_holes_are_filled_and_wide_ones_are_neutral():
    depth = np.full((SIDE, SIDE), 1000, np.uint16)
    depth[:, 10], depth[:, 40:] = 0, 0
    picture = metric_normals(depth, camera())
    assert tuple(picture[40, 10]) == (127, 127, 255)
    assert tuple(picture[40, 60]) == NO_SURFACE


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1)])
def test_the_smallest_crops_face_the_camera(shape):
    assert (metric_normals(np.full(shape, 800, np.uint16), camera()) == (127, 127, 255)).all()
