import errno
import json
import subprocess
import sys

import pytest

from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.errors import UserError
from core.system.progress import Cancelled
from tests.commands import command_line, refusal
from tests.training.small_recipes import write_staged
from tests.training.turntable import write_objects
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset
from training.evaluation.held_out import held_out_report
from training.monitoring.failures import explaining_shortages
from training.monitoring.reporter import Reporter
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest
from training.runs import trainer
from training.runs.estimate import estimate_seconds
from training.runs.workspace import latest_request
from training.train import train


def add(project, folder, **options):
    import_dataset(project, read_dataset(write_objects(folder, **options)))


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    add(project, tmp_path / "objects", classes=["ball", "bowl"], frames=[1, 6, 11])
    return project


@pytest.fixture
def small(tmp_path, monkeypatch):
    """Requests for the small staged recipe. Its throw-away streams are not worth compiling."""
    opening = trainer.open_engine

    def uncompiled(streams, device, progress, exact=False):
        return opening(streams, device, progress, streams.architecture.depth.size == 32)

    for module in ("runs.trainer", "evaluation.comparison", "teach"):
        monkeypatch.setattr(f"training.{module}.open_engine", uncompiled)
    path = write_staged(tmp_path)
    return lambda *settings, **options: TrainingRequest(
        recipe=load_recipe(path, settings), **{"iterations": 3} | options
    )


def quick(**options):
    return TrainingRequest(recipe=load_recipe("quick"), **options)


class Meddling(Reporter):
    """Does something once, in the middle of an activity."""

    def __init__(self, activity, action):
        super().__init__()
        self._activity, self._actions = activity, [action]

    def progress(self, activity, done, total):
        if activity == self._activity and self._actions:
            self._actions.pop()()


def cancel():
    raise Cancelled


def test_quick_validates_on_whole_instances_and_ships_heads_that_know_them_all(project):
    outcome = train(project, quick(), device="cpu")

    model = ModelStore(project).load()
    assert (outcome.activated, outcome.validation.samples) == (True, 6)
    assert outcome.validation.accuracy["fused"] == 1
    assert "whole sessions" in outcome.summary
    assert all(sample.key in model.trained_on for sample in project.samples())
    again = train(project, quick(), device="cpu")
    assert "no clear difference from model 1" in again.verdict
    assert ModelStore(project).active_id() == 2


def test_the_held_out_verdicts_are_kept_and_follow_later_edits(project):
    outcome = train(project, quick(), device="cpu")
    project.rename_class(project.classes()[0].id, "globe")

    report = held_out_report(project, outcome.model_id)
    assert report.evaluation.accuracy == outcome.validation.accuracy
    assert [(each.name, each.size) for each in report.classes] == [("bowl", 3), ("globe", 3)]
    assert (outcome.validation.tests, report.cautions) == (2, [])
    assert "likely 34% to 100%" in outcome.summary
    project.delete_session(project.sessions()[-1].id)
    assert "Skipped 3" in held_out_report(project, outcome.model_id).cautions[0]


def test_a_lone_class_gets_no_score(project):
    project.delete_class(project.classes()[0].id)
    train(project, quick(), device="cpu")

    outcome = train(project, quick(), device="cpu")

    assert (outcome.validation, outcome.comparison.new["fused"]) == (None, None)
    assert "one class" in outcome.summary
    assert outcome.activated


def test_quick_from_the_command_line_never_imports_torch(project):
    train(project, quick(), device="cpu")  # so that the streams are compiled
    command = command_line("train", "--project", project.folder, "--device=cpu", "--json")

    done = subprocess.run(
        [sys.executable, "-Ximporttime", *command[1:]], capture_output=True, text=True, check=True
    )

    assert json.loads(done.stdout)["activated"]
    assert " torch\n" not in done.stderr
    assert " training.train\n" in done.stderr


def test_a_worse_model_is_kept_but_not_made_active(project, small):
    train(project, quick(), device="cpu")
    idle = [f"stages.{name}.learning_rate=1e-12" for name in ("color", "depth", "fusion")]

    outcome = train(project, small(*idle), device="cpu")

    assert outcome.comparison.new["fused"] < outcome.comparison.active["fused"]
    assert not outcome.activated
    assert "scored lower. Model 1 stays active" in outcome.verdict
    assert (ModelStore(project).ids(), ModelStore(project).active_id()) == ([1, 2], 1)
    assert ModelStore(project).card(2).shortened


def test_the_active_model_gets_no_credit_for_a_class_that_it_lacks(project, tmp_path):
    train(project, quick(), device="cpu")
    add(project, tmp_path / "more", classes=["coffee_mug"], frames=[1, 6, 11], side=50)

    comparison = train(project, quick(), device="cpu").comparison

    assert comparison.samples == 9
    assert comparison.active["fused"] <= 6 / 9


def test_samples_that_tuned_the_active_streams_are_not_compared_on(project, small):
    train(project, small(), device="cpu")
    for session in project.sessions():
        if session.name.endswith("_3"):
            project.delete_session(session.id)

    outcome = train(project, quick(), device="cpu")

    assert outcome.comparison is None
    assert "no data that neither" in outcome.verdict


def test_a_class_taught_during_training_is_kept(project, small, tmp_path):
    def teach():
        add(project, tmp_path / "more", classes=["cup"], instances=1, frames=[1], side=50)

    outcome = train(project, small(), device="cpu", reporter=Meddling("Training: depth", teach))

    assert "taught meanwhile" in outcome.verdict
    assert ModelStore(project).load().heads.classes == ("ball", "bowl", "cup")


def test_table_two_trains_depth_alone_on_chosen_classes_with_noise(project, small, tmp_path):
    add(project, tmp_path / "more", classes=["coffee_mug"], frames=[1], side=50)
    request = small("augmentation.noise=0.5", classes=("Coffee_Mug", "ball"), depth_only=True)

    outcome = train(project, request, device="cpu")

    heads = ModelStore(project).load().heads
    assert (heads.classes, heads.streams, heads.backpropagated) == (
        ("ball", "coffee_mug"),
        ("depth",),
        True,
    )
    assert outcome.validation.accuracy["color"] is None
    assert "demo camera" in outcome.summary


def test_stopping_early_still_gives_a_model_that_works(project, small):
    class Impatient(Reporter):
        def should_stop_early(self):
            return True

    outcome = train(project, small(iterations=None), device="cpu", reporter=Impatient())

    assert outcome.shortened
    assert outcome.validation.accuracy["fused"] == 1


def test_a_damaged_frame_is_skipped_and_reported(project, small):
    project.samples()[0].files.depth.write_bytes(b"")

    for request in (quick(), small()):
        summary = train(project, request, device="cpu").summary
        assert "17 samples" in summary
        assert "Skipped 1 frame" in summary


def test_training_again_replaces_a_damaged_active_model(project):
    train(project, quick(), device="cpu")
    (project.folder / "models/1/heads.safetensors").write_bytes(b"")

    assert "damaged" in train(project, quick(), device="cpu").summary
    assert ModelStore(project).load().card.id == 2


def test_training_again_replaces_an_active_model_whose_tuned_weights_are_gone(project, small):
    train(project, small(), device="cpu")
    ModelStore(project).load().streams.files["depth"].path.unlink()

    assert "missing or damaged" in train(project, quick(), device="cpu").summary
    assert ModelStore(project).active_id() == 2


def test_nothing_to_train_on_is_explained(project, tmp_path):
    with pytest.raises(UserError, match="no classes"):
        train(Project(tmp_path / "empty"), quick())
    with pytest.raises(UserError, match="no samples of 'cap'"):
        train(project, quick(classes=("ball", "cap")))
    with pytest.raises(UserError, match="no interrupted run"):
        latest_request(project)
    assert not (tmp_path / "empty").exists()


def test_a_stored_run_cannot_have_a_file_outside_the_project_read(project, tmp_path):
    request = TrainingRequest(
        recipe=load_recipe("quick", [f"weights.depth={tmp_path / 'private.pt'}"])
    )
    with pytest.raises(UserError, match="no weights file"):
        train(project, request)
    with pytest.raises(UserError, match=r"private\.pt.*add --resume"):
        latest_request(project)


def test_missing_weights_are_never_replaced_by_random_ones(project, small):
    with pytest.raises(UserError, match=r"no weights file .*absent\.pth"):
        train(project, small("weights.depth=absent.pth"))


def test_a_misspelt_key_is_refused_before_any_work(tmp_path):
    message = refusal("train", "--set", "sead=1", "--project", tmp_path / "project")

    assert "sead" in message
    assert not (tmp_path / "project").exists()


@pytest.mark.parametrize("failure", ["NaN", "ran out of memory", "disk is full"])
def test_a_failure_is_explained_and_leaves_the_active_model(project, small, monkeypatch, failure):
    train(project, quick(), device="cpu")
    wild = ["stages.depth.optimizer=sgd", "stages.depth.learning_rate=10"]

    def fill_disk(tensors, path, metadata):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    def exhaust_memory():
        import torch

        torch.empty(2**60, dtype=torch.uint8)

    if failure == "disk is full":
        monkeypatch.setattr("training.finetune.checkpoint.save_file", fill_disk)
    reporter = Meddling("Training: depth", exhaust_memory) if "memory" in failure else None
    request = small(*wild, iterations=12) if failure == "NaN" else small()
    with pytest.raises(UserError, match=failure), explaining_shortages():
        train(project, request, device="cpu", reporter=reporter)

    assert (ModelStore(project).ids(), ModelStore(project).active_id()) == ([1], 1)
    left = {path.name for path in project.folder.glob("cache/training/*/*")}
    assert left <= {"run.json", "checkpoint.safetensors"}


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_streams(project, small, tmp_path):
    settings = "stages.color.iterations=2", "stages.fusion.iterations=2"
    request = small(*settings, iterations=None)
    options = ["--recipe", write_staged(tmp_path), *(f"--set={each}" for each in settings)]
    command = command_line("train", *options, "--device=cpu", "--project", project.folder)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Training: depth"))
        process.kill()
    assert list(project.folder.glob("cache/training/*/checkpoint.safetensors"))
    assert not ModelStore(project).ids()

    resumed = train(project, latest_request(project), device="cpu", resume=True)
    unbroken = train(project, request, device="cpu")

    assert "interrupted" in resumed.summary
    cards = [ModelStore(project).card(each.model_id) for each in (resumed, unbroken)]
    assert cards[0].digests == cards[1].digests
    assert not list(project.folder.glob("cache/training/*/*"))


def test_a_run_whose_samples_are_gone_waits_until_they_are_back(project, small):
    with pytest.raises(Cancelled):
        train(project, small(), device="cpu", reporter=Meddling("Training: depth", cancel))
    project.delete_session(project.sessions()[0].id)

    with pytest.raises(UserError, match="3 of its samples"):
        train(project, small(), device="cpu", resume=True)
    project.undo()

    assert "interrupted" in train(project, small(), device="cpu", resume=True).summary


def test_the_same_training_cannot_run_twice_at_once(project):
    def train_again():
        with pytest.raises(UserError, match="already running"):
            train(project, quick(), device="cpu")

    train(project, quick(), device="cpu", reporter=Meddling("Validating", train_again))

    assert ModelStore(project).ids() == [1]


@pytest.mark.slow
def test_the_estimate_is_measured_and_grows_with_the_stages(project, small):
    seconds = estimate_seconds(project, small("stages.depth.iterations=10000000").recipe, "cpu")

    assert seconds > 10_000  # no machine makes an update in a millisecond
