import os
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from core import images
from core.images import DamagedImage
from core.system.errors import UserError
from tests.core.cameras.folders.making import save, truncate

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=20)
NOISE = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
DEPTH = np.random.default_rng(1).integers(0, 5000, (60, 80), np.uint16)


@given(arrays(np.uint16, SHAPES))
def test_depth_is_stored_without_loss(tmp_path_factory, depth):
    path = tmp_path_factory.getbasetemp() / "茶碗 depth.png"
    path.write_bytes(images.encode_depth(depth))
    assert np.array_equal(images.read_depth(path, 1000), depth)


@given(arrays(np.bool_, SHAPES))
def test_masks_are_stored_without_loss(mask):
    assert np.array_equal(images.read_mask(images.encode_mask(mask)), mask)


def test_colour_keeps_its_channel_order(tmp_path):
    path = tmp_path / "a.jpg"
    path.write_bytes(images.encode_color(np.full((16, 16, 3), (200, 100, 20), np.uint8)))
    assert images.read_color(path)[8, 8].tolist() == pytest.approx([200, 100, 20], abs=2)


@pytest.mark.parametrize(
    ("pixel", "dtype", "expected"),
    [
        ((10, 20, 30, 128), np.uint8, (10, 20, 30)),
        (77, np.uint8, (77, 77, 77)),
        (77 * 257, np.uint16, (77, 77, 77)),
    ],
    ids=["RGBA", "grey", "16-bit grey"],
)
def test_any_colour_becomes_rgb(tmp_path, pixel, dtype, expected):
    path = save(tmp_path / "A.PNG", np.full((4, 6, *np.shape(pixel)), pixel, dtype))
    assert np.array_equal(images.read_color(path), np.full((4, 6, 3), expected))


@pytest.mark.parametrize(
    ("name", "values", "scale"),
    [
        ("a.png", DEPTH * 5, 5000),
        ("a.TIF", DEPTH, 1000),
        ("a.tiff", DEPTH.astype(">u2"), 1000),
        ("a.tiff", DEPTH.astype(np.float32) / 1000, 1),
        ("a.pgm", DEPTH, 1000),
        ("a.NPY", DEPTH / 1000, 1),
        ("a.npy", np.asfortranarray(DEPTH.astype(np.int32))[:, :, None], 1000),
    ],
)
def test_any_depth_becomes_millimetres(tmp_path, name, values, scale):
    depth = images.read_depth(save(tmp_path / name, values), scale)
    assert depth.dtype == np.uint16
    assert depth.flags.c_contiguous
    assert np.array_equal(depth, DEPTH)


def test_what_is_not_a_distance_is_no_reading():
    metres = np.array([[np.nan, np.inf, -np.inf, -1, 0, 70, 1e300, 0.0004, 1.2346]])
    assert images.to_millimetres(metres, 1).tolist() == [[0, 0, 0, 0, 0, 0, 0, 0, 1235]]


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("a.png", NOISE[:, :, 0], "8-bit"),
        ("a.png", NOISE, "coloured"),
        ("a.jpg", NOISE, "coloured"),
        ("a.npy", NOISE[:, :, 0], "uint8"),
        ("a.npy", NOISE.astype(float), r"\(60, 80, 3\)"),
    ],
)
def test_a_picture_of_depth_is_refused(tmp_path, name, values, cause):
    with pytest.raises(UserError, match=f"{name} is .*{cause}.*16-bit") as refusal:
        images.read_depth(save(tmp_path / name, values), 1000)
    assert not isinstance(refusal.value, DamagedImage)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.bmp"])
def test_truncated_colour_is_damaged(tmp_path, name):
    truncate(save(tmp_path / name, NOISE))
    with pytest.raises(DamagedImage, match=name):
        images.read_color(tmp_path / name)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@given(st.sampled_from(["a.png", "a.tif", "a.pgm", "a.npy"]), st.data())
def test_any_corruption_gives_depth_or_a_message(tmp_path_factory, name, draws):
    path = save(tmp_path_factory.getbasetemp() / name, DEPTH[:8, :8])
    content = bytearray(path.read_bytes())
    for place in draws.draw(st.lists(st.integers(0, 127), max_size=3)):
        content[place] = draws.draw(st.integers(0, 255))
    path.write_bytes(content[: draws.draw(st.none() | st.integers(0, len(content)))])
    try:
        outcome = images.read_depth(path, 1000).dtype.name
    except UserError as error:
        outcome = str(error)
    assert outcome == "uint16" or name in outcome


def test_empty_and_missing_files_are_named(tmp_path):
    (tmp_path / "empty.png").touch()
    with pytest.raises(DamagedImage, match=r"empty\.png is empty"):
        images.read_color(tmp_path / "empty.png")
    with pytest.raises(DamagedImage, match=r"gone\.png cannot be read"):
        images.read_depth(tmp_path / "gone.png", 1000)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [5000, 10_000, 100_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("L", (1, 1)).save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(UserError, match=r"huge\.png .*limit"):
        images.read_color(path)


def test_a_huge_file_is_refused_unread(tmp_path):
    path = save(tmp_path / "huge.npy", DEPTH)
    os.truncate(path, images.MAX_BYTES + 1)
    with pytest.raises(UserError, match="limit of 128 MB"):
        images.read_depth(path, 1000)


def test_an_array_file_is_never_unpickled(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    with pytest.raises(UserError, match=r"a\.npy"):
        images.read_depth(save(tmp_path / "a.npy", np.array([[MakesFolder()]])), 1000)
    assert not (tmp_path / "unpickled").exists()
