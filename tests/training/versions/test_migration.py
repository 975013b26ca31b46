"""Models whose inputs have changed since they were saved."""

import errno
import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from core.models import definition
from core.project.versions.store import SAMPLE_SETS, ModelStore
from core.system.errors import UserError
from tests.commands import refusal, run
from tests.core.models.pinning import view
from tests.training.teaching import class_ids, in_the_dark, names, save_tuned, stored_files
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest
from training.teach import Learner
from training.train import train
from training.versions.opening import open_model

ALL_NAMED = {"mug": "mug", "bowl": "bowl", "can": "can", "duck": None}


@pytest.fixture
def change_cues(monkeypatch):
    """Be a later release, whose cues mean something else."""

    def change():
        from core.models import cues

        measure = cues.measure

        def shifted(frame, region):
            measured = measure(frame, region)
            measured[cues.SHAPE] += 3
            return measured

        monkeypatch.setattr(cues, "measure", shifted)
        monkeypatch.setitem(definition.REVISIONS, "cues", definition.REVISIONS["cues"] + 1)

    return change


def opened(project, model_id=None):
    notes = []
    return open_model(project, model_id, "cpu", say=notes.append), " ".join(notes)


def make_foreign(project):
    """Model 1 as from a release whose heads had other tensors, which cannot be run here."""
    folder = project.folder / "models/1"
    tensors = safetensors.numpy.load_file(folder / "heads.safetensors")
    content = safetensors.numpy.save({key: tensors[key] for key in SAMPLE_SETS} | {"x": np.ones(3)})
    (folder / "heads.safetensors").write_bytes(content)
    card = json.loads((folder / "model.json").read_text())
    card["digests"]["heads"] = hashlib.sha256(content).hexdigest()
    card["backpropagated"] = card.pop("adopted")
    (folder / "model.json").write_text(json.dumps(card | {"format": 2, "definition": {"heads": 0}}))


def test_the_first_releases_project_opens_whole(released, engine):
    before = stored_files(released)
    model, _ = opened(released)
    assert names(engine, model, view()) == ALL_NAMED
    assert (model.card.id, model.card.samples, len(released.samples())) == (1, 9, 9)
    assert before.items() <= stored_files(released).items()


def test_changed_inputs_refit_the_heads_once_and_keep_the_rest(released, engine, change_cues):
    store = ModelStore(released)
    old, before = opened(released)[0], stored_files(released)
    change_cues()
    by_shape = in_the_dark(view()[0]), view()[1]
    assert names(engine, old, by_shape)["mug"] is None
    with pytest.raises(UserError, match="must be refitted"):
        store.load()

    model, said = opened(released)
    assert "heads were refitted from 9 samples" in said
    assert names(engine, model, by_shape)["mug"] == "mug"
    assert names(engine, model, view()) == ALL_NAMED
    assert (store.ids(), store.active_id()) == ([1], 1)
    assert (model.card.created, model.card.validation) == (old.card.created, None)
    assert before.items() < stored_files(released).items()

    model, said = opened(released)
    assert (said, names(engine, model, view())) == ("", ALL_NAMED)


def test_a_version_keeps_its_tuned_streams_and_its_own_samples(
    released, change_cues, tmp_path, monkeypatch
):
    tuned = save_tuned(released, tmp_path, monkeypatch, lambda sample: sample.label != "can")
    change_cues()
    model, _ = opened(released, tuned.card.id)
    assert model.streams.files == tuned.streams.files
    assert len(model.streams.tuned_on) == 6
    assert (model.heads.classes, model.card.recipe) == (("bowl", "mug"), "tuned")
    assert ModelStore(released).active_id() == 1


def test_a_depth_only_model_stays_so(released, change_cues):
    train(released, TrainingRequest(recipe=load_recipe("quick"), depth_only=True), device="cpu")
    change_cues()
    assert opened(released, 2)[0].heads.streams == ("depth",)


def test_a_part_that_a_model_does_not_use_leaves_it_alone(released, monkeypatch):
    opened(released)
    monkeypatch.setitem(definition.REVISIONS, "encoding.hha", 99)
    assert opened(released)[1] == ""


def test_a_command_refits_heads_that_cannot_be_run_and_says_so(released):
    make_foreign(released)
    assert "will be refitted" in run("models", "--project", released.folder).stderr
    box = ",".join(map(str, released.samples()[0].box))
    camera = released.sessions()[0].folder
    result = run("recognize", "--camera", camera, "--box", box, "--project", released.folder)
    assert "heads were refitted" in result.stderr
    assert json.loads(result.stdout)["objects"][0]["label"] == released.samples()[0].label


def test_a_read_only_project_is_refitted_in_memory(released, engine, change_cues, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    before = sorted(released.folder.rglob("*"))
    change_cues()
    # Permissions do not bind root, so the file system's refusals are made here.
    monkeypatch.setattr(Path, "mkdir", refuse)
    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    model, said = opened(released)
    assert "read-only" in said
    assert names(engine, model, view()) == ALL_NAMED
    assert sorted(released.folder.rglob("*")) == before


def test_a_kill_before_the_new_heads_are_in_place_loses_nothing(released, change_cues):
    change_cues()
    opened(released)
    (refitted,) = released.folder.glob("models/1/refitted-*")
    draft = released.folder / "models/.fusionsight-draft-0123456789abcdef"
    shutil.move(refitted, draft)
    assert "heads were refitted" in opened(released)[1]
    assert not list(released.folder.glob("models/.*"))


def test_without_samples_the_cause_is_named_and_undo_mends_it(released):
    make_foreign(released)
    for each in released.classes():
        released.delete_class(each.id)
    said = refusal("export", "onnx", released.folder / "m.onnx", "--project", released.folder)
    assert "none of its samples is left" in said
    released.undo()
    assert Learner(released, "cpu").load().model.heads.classes == ("mug",)


def test_unreadable_samples_are_named_as_the_cause(released, change_cues):
    change_cues()
    for sample in released.samples():
        sample.files.depth.write_bytes(b"junk")
    with pytest.raises(UserError, match=r"none of its samples can be read.*000000\.png"):
        opened(released)


def test_teaching_goes_on_from_a_model_that_needs_refitting(released, change_cues):
    change_cues()
    released.delete_class(class_ids(released)["can"])
    model = Learner(released, "cpu").follow_edit().model
    assert (model.card.id, model.heads.classes) == (2, ("bowl", "mug"))
