import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from core.engines.choice import open_engine
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.errors import UserError
from tests.commands import refusal, run
from training.features.extraction import sample_features


@pytest.fixture
def store(small_project):
    return ModelStore(small_project)


def save_again(store):
    model = store.load(1)
    samples = store.project.samples()
    return store.save(model.streams, model.heads, recipe="again", samples=samples, validation=None)


def edit_card(store, change):
    path = store.folder / "1/model.json"
    card = json.loads(path.read_text())
    change(card)
    path.write_text(json.dumps(card))


def test_reloading_keeps_the_scores(store, engine, demo_taught_model):
    samples, heads = store.project.samples(), demo_taught_model.heads
    saved = store.save(engine.streams, heads, recipe="r", samples=samples[:3], validation=None)
    features, loaded = sample_features(samples[:6], engine), store.load(saved.card.id)
    np.testing.assert_array_equal(loaded.heads.scores(features).fused, heads.scores(features).fused)
    assert [sample.key in loaded.trained_on for sample in samples[2:4]] == [True, False]


def test_a_model_of_format_1_is_read_and_awaits_refitting(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "models/1")
    model = ModelStore(Project(tmp_path)).read(1)
    assert (model.card.validation.samples, len(model.trained_on)) == (2, 4)
    assert (len(model.heads.classes), model.card.is_runnable) == (2, False)


def test_a_model_of_format_2_is_read(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-2"), tmp_path / "models/1")
    model = ModelStore(Project(tmp_path)).read(1)
    assert (model.card.format, model.card.left_out, len(model.trained_on)) == (2, (3,), 6)


def test_a_new_version_shares_its_streams_and_is_not_active(store):
    assert save_again(store).card.id == 2
    assert store.active_id() == 1
    assert len(list(store.folder.glob("weights/*"))) == 2


def test_savers_at_once_get_numbers_of_their_own(store):
    with ThreadPoolExecutor(4) as pool:
        saved = list(pool.map(save_again, [store] * 8))
    assert sorted(model.card.id for model in saved) == list(range(2, 10))


def test_a_renamed_class_keeps_its_place(store):
    before = store.load().heads.classes
    ids = {each.name: each.id for each in store.project.classes()}
    store.project.rename_class(ids["ball"], "sphere")
    store.project.rename_class(ids["mug"], "ball")
    renamed = {"ball": "sphere", "mug": "ball"}
    assert store.load().heads.classes == tuple(renamed.get(name, name) for name in before)


@pytest.mark.parametrize("name", ["1/model.json", "1/heads.safetensors", "active.txt"])
@pytest.mark.parametrize(
    "spoil", [lambda _: b"", lambda content: b"\xff" + content[: len(content) // 2]]
)
def test_a_damaged_file_is_named(store, name, spoil):
    path = store.folder / name
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(UserError, match=f"{path.name} is damaged"):
        store.load()


@pytest.mark.parametrize(
    "change",
    [
        lambda card: card["digests"].update(color="../../../outside"),
        lambda card: card["classes"].pop(),
        lambda card: card["architecture"]["color"].update(backbone="os"),
        lambda card: card["architecture"]["depth"].update(encoding="sepia"),
        lambda card: card["architecture"]["color"].update(backbone="timm/resnet18"),
        lambda card: card.pop("format"),
    ],
)
def test_a_card_that_does_not_fit_is_refused(store, change):
    edit_card(store, change)
    with pytest.raises(UserError, match="is damaged"):
        store.load()


def test_a_newer_format_is_refused_and_still_listed(store):
    edit_card(store, lambda card: card.update(format=3, novelty=True))
    folder = store.project.folder
    assert "newer FusionSight" in refusal("models", "use", 1, "--project", folder)
    assert "newer FusionSight" in run("models", "--project", folder).stdout


def test_nothing_is_compiled_from_weights_that_are_not_the_cards(store, tmp_path, monkeypatch):
    monkeypatch.setenv("FUSIONSIGHT_CACHE", str(tmp_path / "cache"))
    streams = store.load().streams
    streams.files["depth"].path.write_bytes(b"other")
    with pytest.raises(UserError, match="missing or damaged"):
        open_engine(streams, "cpu")


def test_the_models_command_lists_and_switches(store):
    save_again(store)
    run("models", "use", 2, "--project", store.project.folder)
    lines = run("models", "--project", store.project.folder).stdout.splitlines()
    assert [line[0] for line in lines[1:]] == [" ", "*"]
    assert "no model 9" in refusal("models", "use", 9, "--project", store.project.folder)


def test_the_models_are_listed_when_the_choice_of_one_is_damaged(store):
    (store.folder / "active.txt").write_text("junk")
    result = run("models", "--project", store.project.folder)
    assert "models use ID" in result.stderr
    assert result.stdout.splitlines()[1].split()[0] == "1"
