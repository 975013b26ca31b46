"""One test of whether a model is behind the samples, and what follows from it."""

import json
import shutil

import pytest

from core.project.project import Project
from core.project.versions.refitting import needs_refit
from core.project.versions.store import ModelStore
from tests.commands import run
from tests.core.models.pinning import view
from tests.training.teaching import class_ids, names, save_tuned, teach
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest
from training.teach import Learner
from training.train import train
from training.versions.opening import NothingLeft, open_model, out_of_date_warning


def staleness(project):
    """Whether commands warn, and whether the window refits."""
    store = ModelStore(project)
    return bool(out_of_date_warning(project, store.read())), needs_refit(store)


def train_quickly(project, activate=True, **request):
    return train(
        project, TrainingRequest(recipe=load_recipe("quick"), **request), activate=activate
    )


def as_format_1(project, model_id):
    path = project.folder / f"models/{model_id}/model.json"
    card = json.loads(path.read_text())
    newer = "definition", "automatic", "left_out"
    path.write_text(json.dumps({k: v for k, v in card.items() if k not in newer} | {"format": 1}))
    (project.folder / "models/chosen.txt").unlink()


@pytest.mark.parametrize(
    "edit",
    [
        lambda project: project.delete_class(class_ids(project)["mug"]),
        lambda project: project.delete_boxes([project.listing()[0].id]),
        lambda project: project.relabel([project.listing()[0].id], "can"),
        lambda project: teach(project, "mug", times=[2]),
    ],
)
def test_any_change_of_content_counts_until_it_is_undone(released, edit):
    assert staleness(released) == (False, False)
    edit(released)
    assert staleness(released) == (True, True)
    released.undo()
    assert staleness(released) == (False, False)


def test_new_names_add_no_version(released):
    learner = Learner(released, "cpu")
    released.rename_class(class_ids(released)["mug"], "cup")
    released.rename_session(1, "first")
    assert staleness(released) == (False, False)
    assert learner.follow_edit().model.heads.classes == ("bowl", "can", "cup")
    assert learner.refit().model.card.id == 1
    assert learner.store.ids() == [1]


def test_an_unreadable_sample_counts_only_once_it_is_restored(released):
    teach(released, "mug", times=[2])
    path = released.samples()[-1].files.depth
    content = path.read_bytes()
    path.write_bytes(content[:100])
    assert staleness(released) == (False, False)
    path.write_bytes(content)
    assert staleness(released) == (True, True)


@pytest.mark.parametrize("first_release", [False, True])
def test_classes_left_out_on_purpose_do_not_count_but_new_ones_do(released, first_release):
    ModelStore(released).activate(train_quickly(released, classes=("mug", "can")).model_id, True)
    if first_release:
        as_format_1(released, 2)
    teach(released, "bowl", times=[2])
    assert staleness(released) == (False, False)
    teach(released, "duck", times=[2])
    assert staleness(released) == (True, True)


@pytest.mark.parametrize("first_release", [False, True])
def test_an_older_version_stays_chosen_until_the_samples_change(released, first_release):
    teach(released, "duck", times=[2])
    learner = Learner(released, "cpu")
    learner.refit()
    learner.use(1)
    if first_release:
        as_format_1(released, 2)
    released.rename_class(class_ids(released)["mug"], "cup")
    assert staleness(released) == (True, False)
    assert learner.follow_edit().model.card.id == 1
    teach(released, "duck", times=[6])
    assert staleness(released) == (True, True)


def test_a_deleted_class_is_no_longer_named(released, engine):
    released.delete_class(class_ids(released)["mug"])
    model = open_model(released, None, "cpu")
    assert model.heads.classes == ("bowl", "can")
    assert names(engine, model, view()) == {"mug": None, "bowl": "bowl", "can": "can", "duck": None}
    for number in class_ids(released).values():
        released.delete_class(number)
    with pytest.raises(NothingLeft, match="has been deleted"):
        open_model(released, None, "cpu")


def test_commands_say_so(released, tmp_path):
    open_model(released, None, "cpu")  # any refit for this release comes before the edit
    run("export", "coco", tmp_path / "coco", "--project", released.folder)
    released.delete_class(class_ids(released)["mug"])
    camera = released.sessions()[0].folder
    for command in ["models"], ["recognize", "--camera", camera], ["evaluate", tmp_path / "coco"]:
        result = run(*command, "--project", released.folder)
        assert "Model 1 is out of date" in result.stderr
        assert "mug" not in result.stdout


def test_models_copied_without_their_samples_still_name(released, tmp_path):
    open_model(released, None, "cpu")
    shutil.move(released.folder / "models", tmp_path / "robot/models")
    said = []
    model = open_model(Project(tmp_path / "robot"), None, "cpu", say=said.append)
    assert (model.heads.classes, said) == (("bowl", "can", "mug"), [])


def test_undo_brings_a_tuned_model_back_after_a_restart(released, tmp_path, monkeypatch):
    tuned = save_tuned(released, tmp_path, monkeypatch)
    ModelStore(released).activate(tuned.card.id)
    for session in released.sessions():
        released.delete_session(session.id)
    assert Learner(released, "cpu").follow_edit().model is None

    released.undo()
    refitted = Learner(released, "cpu").follow_edit().model
    assert (refitted.card.id, refitted.streams.files) == (3, tuned.streams.files)
    released.undo()
    released.undo()
    assert Learner(released, "cpu").follow_edit().model.card == tuned.card


def test_a_refit_does_not_overrule_a_choice_made_meanwhile(released):
    teach(released, "duck", times=[2])
    trained = train_quickly(released, activate=False).model_id
    teach(released, "duck", times=[6])

    def choose(activity, *_):
        if activity == "Fitting the heads":
            ModelStore(released).activate(trained)

    assert Learner(released, "cpu").refit(choose).model.card.id == trained


def test_a_class_that_is_deleted_during_a_refit_is_not_named(small_project):
    def delete_it(activity, *_):
        if activity == "Fitting the heads":
            small_project.delete_class(class_ids(small_project)["duck"])

    teach(small_project, "duck", times=[0])
    Learner(small_project, "cpu").refit(delete_it)
    assert "duck" not in open_model(small_project, None, "cpu").heads.classes
