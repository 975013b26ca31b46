import pytest
from PySide6.QtCore import Qt

from app.window.dialogs.evaluation import EvaluationDialog
from app.window.live.jobs_indicator import JobsIndicator
from app.window.wizard.job_watcher import POLL_MS
from core.project.versions.store import ModelStore
from tests.app.window.wizard.driving import (
    button,
    cells,
    message,
    open_wizard,
    press,
    type_into,
    wait,
)
from tests.training.jobs.benches import dataset, process_of, record, stalled_job, train_quickly
from training.jobs.folder import JobFolder, JobState, Owner, Request, Status, write_record
from training.jobs.queue import JobQueue
from training.monitoring.reporter import Comparison
from training.teach import activate_keeping_classes

ENDLESS = {"iterations": "1000000", "epochs": "", "iterations_per_core": "", "patience": ""}


def shown_indicator(qtbot, project):
    indicator = JobsIndicator(project)
    qtbot.addWidget(indicator)
    indicator.show()
    return indicator


def open_from(qtbot, indicator, project):
    with qtbot.waitSignal(indicator.open_requested) as request:
        qtbot.mouseClick(indicator, Qt.MouseButton.LeftButton)
    return open_wizard(qtbot, project, *request.args)


def losses(wizard):
    values = wizard.progress_page.curves.lines["loss"].yData
    return 0 if values is None else len(values)


def finished_job(project, model_id, comparison=None):
    folder = JobFolder(project.folder / "jobs" / "000001-0000abcd")
    write_record(folder.request, Request(command="train", title="Training"))
    write_record(folder.owner, Owner(pid=1))
    status = Status(state=JobState.FINISHED, model_id=model_id, comparison=comparison)
    write_record(folder.status, status)
    return folder.path.name


@pytest.mark.slow
def test_fine_tuning_survives_closing_and_killing_and_keeps_what_is_taught(qtbot, project):
    first = train_quickly(project).model_id
    queue, store = JobQueue(project), ModelStore(project)
    indicator = shown_indicator(qtbot, project)
    wizard = open_wizard(qtbot, project)
    press(qtbot, wizard, "Next", "finetune", "Edit the stages")
    stage = next(iter(wizard.recipe_page.editor.fields.values()))
    for key, text in (ENDLESS | {"batch_size": "2"}).items():
        type_into(stage[key], text)
    press(qtbot, wizard, "Next", "Add noise", "Start training")
    wait(qtbot, lambda: losses(wizard) or button(wizard, "Start over"))
    press(qtbot, wizard, "Close")
    noise, training = queue.jobs()
    assert (noise.state, training.state) == (JobState.FINISHED, JobState.RUNNING)

    process_of(queue, training).kill()
    wait(qtbot, lambda: indicator.text() == "Training (finetune): Interrupted")
    wizard = open_from(qtbot, indicator, project)
    assert losses(wizard)
    assert "active model is untouched" in wizard.progress_page.explanation.text()
    press(qtbot, wizard, "Resume", "Stop early")
    wait(qtbot, lambda: button(wizard, "Start over"))
    assert wizard.progress_page.headline.text() == "Stopped early"
    assert store.active_id() == first
    depth = store.card(store.ids()[-1]).validation.accuracy["depth"]
    assert wizard.progress_page.curves.saved.yData.tolist() == [100 * depth]

    record(project, ("can",), seed=2)
    press(qtbot, wizard, "Next")
    page = wizard.results_page
    wait(qtbot, page.use_button.isEnabled)
    assert "12 samples that neither trained on" in page.basis.text()
    assert "Shortened" in page.notes.text()
    with qtbot.waitSignal(wizard.model_chosen) as chosen:
        press(qtbot, wizard, "Use this model")
        if question := message(wizard):
            press(qtbot, question, "Use it anyway")
    activate_keeping_classes(project, *chosen.args, "cpu")
    assert store.load().heads.classes == ("ball", "can", "mug")
    assert store.load().card.recipe.startswith("finetune")
    wait(qtbot, lambda: indicator.text() == "No jobs running")


def test_a_waiting_job_is_cancelled_and_the_wizard_starts_over(qtbot, project):
    with stalled_job(project):
        indicator = shown_indicator(qtbot, project)
        assert indicator.text() == "<b>Held</b> && up: Downloading, 25%"
        wizard = open_wizard(qtbot, project)
        press(qtbot, wizard, "Next", "quick", "Next", "Start training")
        wait(qtbot, lambda: indicator.text().endswith("(+1)"))
        assert wizard.progress_page.headline.text() == "Waiting to start"
        assert not button(wizard, "Stop early")

        with qtbot.waitSignal(indicator.finished, timeout=200_000):
            press(qtbot, wizard, "Cancel job", "End the job")
        wait(qtbot, lambda: button(wizard, "Resume"))
        assert wizard.progress_page.headline.text() == "Cancelled"
        assert not button(wizard, "Next")

    press(qtbot, wizard, "Start over")
    assert wizard.currentPage() is wizard.data_page
    assert ModelStore(project).ids() == []


def test_a_job_that_ends_after_the_wizard_is_closed_still_asks_for_attention(qtbot, project):
    queue = JobQueue(project)
    with stalled_job(project) as job:
        wizard = open_wizard(qtbot, project, job.id)
        press(qtbot, wizard, "Close")
    qtbot.wait(3 * POLL_MS)
    assert queue.find(job.id).wants_attention

    wizard = open_wizard(qtbot, project, job.id)
    assert not queue.find(job.id).wants_attention


def test_a_worse_model_is_used_only_after_a_question(qtbot, project):
    active, new = train_quickly(project).model_id, train_quickly(project, activate=False).model_id
    scores = {"new": {"fused": 0.5, "depth": 0.75}, "active": {"fused": 0.9, "depth": 0.5}}
    facts = {"samples": 120, "tests": 30, "change": {"fused": (-0.6, -0.2)}}
    comparison = Comparison(active_id=active, split="a session", **facts, **scores)
    wizard = open_wizard(qtbot, project, finished_job(project, new, comparison))
    with qtbot.assertNotEmitted(wizard.model_chosen):
        press(qtbot, wizard, "Next", "Use this model")
        press(qtbot, message(wizard), "Cancel")

    assert "worse than the active model" in wizard.results_page.verdict.text()
    assert cells(wizard.results_page.table) == [
        ["Fused", "50.0%", "90.0%", "-40.0 points", "-60 to -20 points"],
        ["Depth alone", "75.0%", "50.0%", "+25.0 points", "–"],
    ]
    with qtbot.waitSignal(wizard.model_chosen) as chosen:
        press(qtbot, wizard, "Use this model", "Use it anyway")
    assert chosen.args == [new]


def test_without_fair_data_it_says_so_and_compares_on_a_dataset(qtbot, project, tmp_path):
    train_quickly(project)
    new = train_quickly(project, activate=False).model_id
    wizard = open_wizard(qtbot, project, finished_job(project, new))
    page = wizard.results_page
    press(qtbot, wizard, "Next")
    wait(qtbot, page.compare_button.isEnabled)
    assert "no data that neither model trained on" in page.basis.text()
    assert cells(page.table)[0] == ["Fused", "100.0%", "", "", "34% to 100%"]
    press(qtbot, wizard, "Evaluate in detail")
    detail = page.findChild(EvaluationDialog)
    wait(qtbot, lambda: detail.report)
    assert detail.report.split.startswith("12 samples from those held out")
    detail.close()

    page.compare_on(dataset(tmp_path, ("mug", "ball", "can")))
    wait(qtbot, lambda: "12 samples that neither trained on: from other table" in page.basis.text())
    assert cells(page.table)[1][3] == "+0.0 points"
    assert page.verdict.text().startswith("No clear difference")
