import os
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.system.disk import DiskFull
from core.system.drafts import drafting
from core.system.files import replacing, write_atomically
from tests.disks import leave_room, writing


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "slow.txt") as process:
        yield process


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_the_next_writer_clears_the_draft_of_a_killed_one(writer, tmp_path):
    writer.kill()
    writer.wait()
    assert names(tmp_path)
    write_atomically(tmp_path / "next.json", b"{}")
    assert names(tmp_path) == {"next.json"}


def test_a_live_draft_is_left_alone(writer, tmp_path):
    write_atomically(tmp_path / "next.txt", b"next")
    writer.communicate()
    assert (tmp_path / "slow.txt").read_text() == "slow"
    assert names(tmp_path) == {"next.txt", "slow.txt"}


def test_writers_in_one_folder_do_not_clear_each_other(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: write_atomically(tmp_path / f"{n % 5}.txt", b"x"), range(200)))
    assert names(tmp_path) == {f"{n}.txt" for n in range(5)}


def test_the_first_releases_drafts_go_and_other_hidden_files_stay(tmp_path):
    for folder in (f".{uuid.uuid4().hex}/images", ".k2_x9abq/draft", ".settings/mine"):
        (tmp_path / folder).mkdir(parents=True)
    foreign = {".gitignore", ".model.onnx", f".{uuid.uuid4().hex}.doc", f".{uuid.uuid4().hex}"}
    for name in (*foreign, f".{uuid.uuid4().hex}.onnx"):
        (tmp_path / name).touch()
    write_atomically(tmp_path / "model.onnx", b"")
    with drafting(tmp_path):
        pass
    assert names(tmp_path) == {"model.onnx", ".settings", *foreign}


def test_a_file_without_a_suffix_clears_no_folder(tmp_path):
    (foreign := tmp_path / f".{uuid.uuid4().hex}").mkdir()
    write_atomically(tmp_path / "model", b"")
    assert foreign.exists()


def test_a_full_disk_is_named_by_a_place_that_the_user_knows(tmp_path, monkeypatch):
    leave_room(monkeypatch, tmp_path, -1)
    with pytest.raises(DiskFull) as refused, drafting(tmp_path) as draft:
        write_atomically(draft / "version" / "heads", bytes(1 << 20))
    assert f"holds {tmp_path} is full" in str(refused.value)


def test_only_small_files_may_use_the_reserve(tmp_path, monkeypatch):
    path = tmp_path / "file.bin"
    leave_room(monkeypatch, tmp_path, -1)
    write_atomically(path, b"small")
    with pytest.raises(DiskFull):
        write_atomically(path, os.urandom(1 << 20))
    with pytest.raises(DiskFull), replacing(path) as scratch:
        scratch.write_bytes(os.urandom(1 << 20))
    assert path.read_bytes() == b"small"
    assert names(tmp_path) == {"file.bin"}
