"""Version numbers, pruning, deleting, and what a killed run leaves."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.engines import compiled
from core.project.versions.pruning import KEPT_REFITS
from core.project.versions.store import ModelStore
from core.system.disk import DiskFull
from core.system.drafts import drafting
from core.system.errors import UserError
from tests.commands import refusal, run
from tests.training.teaching import save_tuned
from training.features.extraction import extract, feature_cache
from training.runs import workspace
from training.teach import Learner
from training.versions.cleanup import clean_up, delete_version
from training.versions.opening import open_model

LONG_AGO = 1e9, 1e9


def add_version(project, automatic=False, recipe="again"):
    model, samples = open_model(project, 1, "cpu"), project.samples()
    facts = {"recipe": recipe, "samples": samples, "validation": None, "automatic": automatic}
    return ModelStore(project).save(model.streams, model.heads, **facts).card.id


def test_a_number_is_never_given_out_again(released):
    store = ModelStore(released)
    shutil.copytree(store.folder / "1", store.folder / "2")
    (store.folder / "active.txt").write_text("2\n")
    shutil.rmtree(store.folder / "2")  # all that the first release leaves of it is the choice
    assert add_version(released) == 3
    shutil.rmtree(store.folder / "3")
    assert add_version(released) == 4
    delete_version(released, 4)
    assert add_version(released) == 5


def test_only_this_releases_older_refits_are_pruned(released):
    store = ModelStore(released)
    card = store.folder / "1/model.json"
    card.write_text(card.read_text().replace('"quick"', '"quick + taught"'))
    store.activate(add_version(released, automatic=True))
    for automatic in [True, False] + [True] * (KEPT_REFITS + 1):
        add_version(released, automatic)
    clean_up(released)
    assert store.ids() == [1, 2, 4, *range(6, 6 + KEPT_REFITS)]


def test_the_last_refit_with_fine_tuned_streams_is_not_pruned(released, tmp_path, monkeypatch):
    tuned, store = save_tuned(released, tmp_path, monkeypatch), ModelStore(released)
    facts = {"recipe": "r", "samples": [], "validation": None, "automatic": True}
    for _ in range(2):
        store.save(tuned.streams, tuned.heads, **facts)
    delete_version(released, tuned.card.id)
    later = [add_version(released, automatic=True) for _ in range(KEPT_REFITS)]
    clean_up(released)
    assert store.ids() == [1, 4, *later]
    assert store.read(4).streams.files["depth"].verified()


def test_many_edits_leave_few_versions(released):
    learner = Learner(released, "cpu")
    for box in released.listing()[:7]:
        released.delete_boxes([box.id])
        learner.follow_edit()
    assert learner.store.ids() == [1, 4, 5, 6, 7, 8]


def test_deleting_a_version_frees_what_it_alone_used(released, engine, tmp_path, monkeypatch):
    extract(released.samples(), engine, feature_cache(released))
    monkeypatch.setenv("FUSIONSIGHT_CACHE", str(tmp_path / "cache"))
    kept = {*released.folder.glob("models/weights/*"), *released.folder.glob("cache/features-*")}
    tuned = save_tuned(released, tmp_path, monkeypatch)
    learner = Learner(released, "cpu")
    learner.use(2)
    learner.cache_features(None)
    folders = [compiled.folder_for(file.digest, "any") for file in tuned.streams.files.values()]
    for folder in folders:
        folder.mkdir(parents=True)

    assert "is the active one" in refusal("models", "delete", 2, "--project", released.folder)
    learner.store.activate(1)
    run("models", "delete", 2, "--project", released.folder)

    assert learner.store.ids() == [1]
    assert {*learner.store.weights.glob("*"), *released.folder.glob("cache/features-*")} == kept
    assert [folder.exists() for folder in folders] == [True, False]
    with pytest.raises(UserError, match="no model 2"):
        delete_version(released, 2)


def test_weights_stay_while_a_version_cannot_be_read(released):
    store = ModelStore(released)
    (store.folder / "1/model.json").write_text('{"format": 99}')
    clean_up(released)
    assert len(list(store.weights.iterdir())) == 2


def test_unused_caches_go_once_they_are_idle(released, tmp_path, monkeypatch):
    monkeypatch.setenv("FUSIONSIGHT_CACHE", str(tmp_path / "cache"))
    feature_cache(released).mkdir()
    caches = [feature_cache(released) / f"features-{name}.sqlite" for name in ("idle", "a-jobs")]
    networks = [compiled.folder_for(name * 64, "any") for name in "ab"]
    for cache, network in zip(caches, networks, strict=True):
        cache.touch()
        network.mkdir(parents=True)
        os.utime(network, LONG_AGO)
    os.utime(caches[0], LONG_AGO)
    compiled.note_use(networks[1])
    clean_up(released)
    assert [path.exists() for path in caches + networks] == [False, True, False, True]


def test_pruning_beside_a_saver_leaves_every_version_whole(released, tmp_path, monkeypatch):
    tuned = save_tuned(released, tmp_path, monkeypatch)
    store, files = ModelStore(released), dict(tuned.streams.files)
    files["depth"] = type(files["depth"]).at(tmp_path / "depth.safetensors")
    streams = type(tuned.streams)(tuned.streams.architecture, files)
    with ThreadPoolExecutor(1) as pool:
        for number in range(2, 6):
            delete_version(released, number)
            cleanups = [pool.submit(clean_up, released) for _ in range(10)]
            saved = store.save(streams, tuned.heads, recipe="r", samples=[], validation=None)
            for each in cleanups:
                each.result()
            assert saved.streams.files["depth"].verified()


def test_what_killed_runs_left_goes_and_what_running_ones_hold_stays(released):
    models, training = released.folder / "models", released.folder / "cache/training"
    uuid = "0123456789ab4def8123456789abcdef"
    resumable = [training / "a/run.json", training / "a/checkpoint.safetensors"]
    litter = [
        models / ".abcd_123/draft/heads.safetensors",
        models / f"weights/.{uuid}.safetensors",
        models / "weights/.fusionsight-draft-0123456789abcdef/weights.safetensors",
        models / f"weights/{'0' * 64}.safetensors",
        training / f"a/.{uuid}.safetensors",
        training / "a/.fusionsight-draft-0123456789abcdef/checkpoint.safetensors",
        training / "a/depth",
        training / "b/depth",
        training / "c.lock",
    ]
    with drafting(models) as draft, workspace.working_in(training / "running"):
        held = [draft / "heads.safetensors", training / "running/depth"]
        for path in resumable + litter + held:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        clean_up(released)
        assert [path for path in litter if path.exists()] == []
        assert all(path.exists() for path in resumable + held)
    assert not list(released.folder.rglob(".*"))


def test_a_full_disk_keeps_its_reserve_and_a_version_can_still_be_deleted(
    released, engine, monkeypatch
):
    add_version(released)
    usage = shutil.disk_usage(released.folder)._replace(free=20 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(DiskFull):
        add_version(released)
    assert len(extract(released.samples(), engine, feature_cache(released)).samples) == 9
    delete_version(released, 2)
    assert ModelStore(released).ids() == [1]
