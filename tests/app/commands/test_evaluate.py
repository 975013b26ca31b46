import json

import pytest

from core.project.project import Project
from core.project.versions.store import ModelStore
from tests.commands import refusal, run
from tests.training.jobs.benches import dataset, record, train_quickly
from tests.training.turntable import write_objects
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Model 1 knows one table. Model 2, the active one, has also learnt from the dataset."""
    folder = tmp_path_factory.mktemp("bench")
    project = record(Project(folder / "project"))
    project.rename_class(next(each.id for each in project.classes() if each.name == "mug"), "MUG")
    train_quickly(project)
    other = dataset(folder, ("mug", "ball", "bottle"))
    import_dataset(project, read_dataset(other))
    ModelStore(project).activate(train_quickly(project).model_id)
    return project.folder, other


def test_several_paths_are_scored_together_by_a_chosen_model(bench, tmp_path):
    project, other = bench
    paths = other, dataset(tmp_path, ("ball",), seed=6), other
    options = "--json", "--model", 1, "--device", "cpu", "--report", tmp_path / "out"
    result = run("evaluate", *paths, *options, "--project", project)
    scores = json.loads(result.stdout)

    assert (scores["model"], scores["samples"], scores["untaught_samples"]) == (1, 24, 6)
    assert scores["class_sizes"] == {"ball": 12, "MUG": 6}
    assert scores["accuracy"]["fused"] > 0.75
    assert scores["untaught_rejected"] is not None
    assert scores["trained_on_samples"] == 0
    assert "flatter" not in result.stderr
    assert json.loads((tmp_path / "out" / "report.json").read_text()) == scores


def test_it_says_when_the_model_was_trained_on_the_samples(bench):
    project, other = bench
    result = run("evaluate", other, "--project", project)
    assert "Model 2 (quick) on 18 samples" in result.stdout
    assert "trained on 18 of these 18 samples" in result.stderr


def test_what_cannot_be_scored_is_named(bench, tmp_path):
    project, other = bench
    assert "no model yet" in refusal("evaluate", other, "--project", tmp_path / "new")
    assert not (tmp_path / "new").exists()
    assert str(tmp_path) in refusal("evaluate", other, tmp_path, "--project", project)


def test_hands_free_with_a_label_mapped_to_a_class(bench, tmp_path):
    project, other = bench
    options = "--hands-free", "--device", "cpu", "--project", project
    result = run(
        "evaluate", other, "--map", "Bottle = mug", "--json", "--report", tmp_path, *options
    )
    scores = json.loads(result.stdout)

    assert (scores["samples"], scores["untaught_samples"]) == (18, 0)
    assert scores["recall"] > 0.8
    assert scores["classes"]["ball"]["right"] >= 5
    assert 3 <= scores["classes"]["MUG"]["misnamed"] < sum(scores["classes"]["MUG"].values()) == 12
    assert json.loads((tmp_path / "report.json").read_text()) == scores
    assert (tmp_path / "report.html").read_text().count("<img") >= 18 - scores["counts"][
        "rightly_named"
    ][0]
    assert "classes are MUG, ball, bottle" in refusal(
        "evaluate", other, "--map", "bottle=flask", *options
    )


def test_crops_cannot_be_evaluated_hands_free(bench, tmp_path):
    crops = write_objects(tmp_path / "crops", classes=["ball"], instances=1, frames=[1])
    assert "cropped" in refusal("evaluate", crops, "--hands-free", "--project", bench[0])
