import dataclasses

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from core import images
from core.cameras.demo import Simulation
from core.depth.encodings import ENCODINGS
from core.models.architecture import StreamSpec
from core.models.inputs import canvas
from core.project.project import Project
from core.project.recorder import Recorder
from core.system.errors import UserError
from core.system.progress import Cancelled, quietly
from tests.commands import refusal, run
from training.noise import augmentation as noise
from training.noise import bank as noise_bank
from training.noise import sources as noise_sources
from training.noise.bank import SIDE, NoiseBank, draw_bank


@pytest.fixture(scope="module")
def bank():
    return draw_bank(noise_sources.demo_holes(quietly).bits, "From a test.", count=2000)


@pytest.fixture
def small_banks(monkeypatch):
    monkeypatch.setattr(noise, "MASKS", 500)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


def holed_depth(seed, shape=(480, 640)):
    blocks = np.random.default_rng(seed).random((shape[0] // 8, shape[1] // 8)) > 0.2
    return (900 * blocks.repeat(8, 0).repeat(8, 1)).astype(np.uint16)


def frames_in(folder, depths):
    (folder / "depth").mkdir(parents=True)
    for number, depth in enumerate(depths):
        (folder / "depth" / f"{number}.png").write_bytes(images.encode_depth(depth))
    return folder


def record(project, depth):
    frame, [mug] = Simulation(kinds=("mug",)).render(0.0)
    recorder = Recorder(project, "session", "recorded")
    recorder.add(dataclasses.replace(frame, depth_mm=depth), [("mug", mug.region)])
    recorder.stop()


def patch_of(bank, number):
    frame, top, byte = bank.patches[number].tolist()
    return (
        np.unpackbits(bank.holes[frame], axis=1)[top : top + SIDE, 8 * byte : 8 * byte + SIDE] > 0
    )


def test_the_papers_numbers():
    assert (noise_bank.PATCHES, noise_bank.GROUPS, noise_bank.MASKS) == (33_000, 5, 50_000)
    assert (SIDE, noise.PROBABILITY) == (256, 0.5)


def test_a_mask_is_two_patches_added_or_subtracted_and_perhaps_inverted():
    holes = np.stack([noise_bank.pack_holes(holed_depth(seed) == 0) for seed in range(3)])
    bank, ways = draw_bank(holes, "", count=100), set()
    for number, (first, second, subtracted, inverted) in enumerate(bank.recipes):
        a, b = patch_of(bank, first).astype(int), patch_of(bank, second)
        missing = (a - b if subtracted else a + b) > 0
        assert np.array_equal(bank.mask(number), missing if inverted else ~missing)
        ways.add((subtracted, inverted))
    assert len(ways) == 4


def test_pairs_come_from_different_groups_of_rising_density(bank):
    missing = [patch_of(bank, number).sum() for number in range(len(bank.patches))]
    assert missing == sorted(missing)
    groups = bank.recipes[:, :2] // (len(bank.patches) // 5)
    pairs = {tuple(pair) for pair in groups.tolist()}
    assert all(first != second for first, second in pairs)
    assert set(groups.flat) == set(range(5))


def test_no_mask_hides_everything_or_nothing(bank):
    kept = [bank.mask(number).mean() for number in range(0, len(bank), 5)]
    assert 0.1 <= min(kept) <= max(kept) < 1


@given(height=st.integers(1, 600), width=st.integers(1, 600), seed=st.integers(0, 99))
def test_a_sample_has_the_shape_asked_for_and_follows_the_generator(bank, height, width, seed):
    first, again = (bank.sample(np.random.default_rng(seed), (height, width)) for _ in range(2))
    assert (first.shape, first.dtype) == ((height, width), np.bool_)
    assert np.array_equal(first, again)


def test_a_saved_bank_gives_the_same_masks(bank, tmp_path):
    bank.save(tmp_path / "茶碗 bank")
    loaded = NoiseBank.load(tmp_path / "茶碗 bank")
    assert (loaded.source, len(loaded)) == (bank.source, len(bank))
    assert all(np.array_equal(loaded.mask(k), bank.mask(k)) for k in range(0, len(bank), 100))


@pytest.mark.parametrize(
    "damage",
    [
        lambda bank, path: path.write_bytes(b""),
        lambda bank, path: path.write_bytes(path.read_bytes()[:5000]),
        lambda bank, path: dataclasses.replace(bank, holes=bank.holes[:1]).save(path),
        lambda bank, path: dataclasses.replace(bank, patches=bank.patches[:9]).save(path),
        lambda bank, path: dataclasses.replace(bank, recipes=bank.recipes[:0]).save(path),
        lambda bank, path: dataclasses.replace(bank, recipes=bank.recipes[0]).save(path),
        lambda bank, path: safetensors.numpy.save_file({"x": np.ones(1)}, path, {"format": "1"}),
        lambda bank, path: safetensors.numpy.save_file({"x": np.ones(1)}, path, {"format": "2"}),
    ],
    ids=["empty", "cut", "frames", "patches", "no masks", "flat", "other tensors", "newer"],
)
def test_a_damaged_bank_is_refused_by_name(bank, tmp_path, damage):
    path = tmp_path / "bank.safetensors"
    bank.save(path)
    damage(bank, path)
    with pytest.raises(UserError, match=r"bank\.safetensors.*`noise`"):
        NoiseBank.load(path)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_noise_blackens_the_picture_unless_the_encoding_fills_holes(encoding):
    bank = draw_bank(noise_bank.pack_holes(holed_depth(0) == 0)[None], "", count=50)
    frame, [bowl] = Simulation(kinds=("bowl",)).render(0.0)
    spec = StreamSpec(
        backbone="alexnet", encoding=encoding, crop="warp", size=96, canvas=128, focus=True
    )
    clean = canvas(frame, bowl.region, spec)
    noisy = noise.noisy_canvas(frame, bowl.region, spec, bank, np.random.default_rng(0))
    assert np.array_equal(canvas(frame, bowl.region, spec), clean)
    assert not np.array_equal(noisy, clean)
    if ENCODINGS[encoding].fills_holes:
        depth = frame.depth_mm.copy()
        depth[bowl.box.slices][~bank.sample(np.random.default_rng(0), bowl.mask.shape)] = 0
        as_if_live = canvas(dataclasses.replace(frame, depth_mm=depth), bowl.region, spec)
        assert np.array_equal(noisy, as_if_live)
    else:
        kept = bank.sample(np.random.default_rng(0), (128, 128))
        assert np.array_equal(noisy[kept], clean[kept])
        assert not noisy[~kept, :3].any()
        assert np.array_equal(noisy[..., 3], clean[..., 3])


def test_the_demos_holes_stand_in_until_a_session_has_some(project, small_banks):
    assert "demo camera" in noise.preview_bank(project).source
    assert not project.folder.exists()
    record(project, np.full((480, 640), 900, np.uint16))
    assert "demo camera" in noise.project_bank(project).source
    record(project, holed_depth(0))
    assert noise.project_bank(project).source == "From 2 depth frames of the project's sessions."
    assert np.array_equal(noise.stored_bank(project).recipes, noise.project_bank(project).recipes)


def test_a_bank_from_a_chosen_folder_is_kept(project, tmp_path, small_banks):
    record(project, holed_depth(0))
    noise.build_bank(project, [frames_in(tmp_path / "corridor", [holed_depth(1)])])
    assert noise.project_bank(project).source == "From 1 depth frame of corridor."


def test_unusable_frames_are_skipped_and_named(project, tmp_path, small_banks):
    depths = [holed_depth(0), holed_depth(1, (720, 1280)), holed_depth(2, (80, 80)), holed_depth(3)]
    folder = frames_in(tmp_path / "mixed", depths)
    (folder / "depth/3.png").write_bytes(images.encode_depth(depths[3])[:200])
    bank, skipped = noise.build_bank(project, [folder])
    assert len(bank.holes) == 2
    assert ["2.png" in skipped[0], "3.png" in skipped[1], len(skipped)] == [True, True, 2]


@pytest.mark.parametrize("reading", [0, 900])
def test_a_failed_or_cancelled_build_keeps_the_bank(project, tmp_path, small_banks, reading):
    good = frames_in(tmp_path / "good", [holed_depth(0)])
    before = noise.build_bank(project, [good]).bank.source
    flat = frames_in(tmp_path / "flat", [np.full((480, 640), reading, np.uint16)])
    with pytest.raises(UserError, match=r"flat.*too few"):
        noise.build_bank(project, [flat])

    def cancel(activity, done, total):
        if activity.startswith("Combining"):
            raise Cancelled

    with pytest.raises(Cancelled):
        noise.build_bank(project, [], cancel)
    assert noise.stored_bank(project).source == before


def test_a_project_cannot_send_its_bank_outside_itself(project, tmp_path, small_banks):
    project.ensure_created()
    (tmp_path / "elsewhere").mkdir()
    (project.folder / "noise").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UserError, match="noise is a link"):
        noise.build_bank(project, [frames_in(tmp_path / "good", [holed_depth(0)])])
    assert not any((tmp_path / "elsewhere").iterdir())


def test_long_recordings_are_sampled_evenly_and_share_the_limit(tmp_path):
    long = frames_in(tmp_path / "long", [holed_depth(seed) for seed in range(8)])
    short = frames_in(tmp_path / "short", [holed_depth(seed) for seed in (8, 9)])
    holes = noise_sources.folder_holes([long, short], quietly, limit=4)
    expected = [noise_bank.pack_holes(holed_depth(seed) == 0) for seed in (0, 4, 8, 9)]
    assert np.array_equal(holes.bits, expected)


def test_the_command_builds_the_full_bank_from_tum(project, data):
    result = run("noise", data / "tum-depth", "--project", project.folder)
    assert result.stdout == "Built 50,000 noise masks. From 78 depth frames of tum-depth.\n"
    bank = noise.stored_bank(project)
    assert (len(bank), len(bank.patches)) == (50_000, 33_000)
    assert noise.bank_path(project).stat().st_size <= 100e6


def test_the_command_names_a_folder_without_frames(project, tmp_path):
    (tmp_path / "bare").mkdir()
    assert "bare holds no depth frames" in refusal(
        "noise", tmp_path / "bare", "--project", project.folder
    )
    assert not project.folder.exists()
