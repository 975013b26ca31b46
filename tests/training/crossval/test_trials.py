import shutil

import pytest

from core.project.project import Project
from core.system.errors import UserError
from tests.training.turntable import write_objects, write_splits
from training.crossval.trials import cross_validate
from training.monitoring.reporter import Reporter
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest


@pytest.fixture
def crossval(tmp_path):
    objects = write_objects(tmp_path / "objects", frames=range(1, 8), color=False)
    splits = write_splits(tmp_path / "ids.txt")

    def run(*settings, data=objects, iterations=None, **options):
        request = TrainingRequest(recipe=load_recipe("quick", settings), iterations=iterations)
        project = Project(tmp_path / "project")
        return cross_validate(project, data, splits, request, "cpu", Reporter(), **options)

    return run


def test_depth_only_data_is_thinned_split_by_instance_and_scored(crossval):
    summary = crossval()

    assert [(each.train_samples, each.test_samples) for each in summary.trials] == [(12, 6)] * 2
    assert summary.accuracy == {"fused": 1, "color": None, "depth": 1}
    assert summary.deviation == {"fused": 0, "color": None, "depth": 0}


def test_trials_run_apart_are_gathered_and_not_run_again(crossval, tmp_path):
    elsewhere = shutil.copytree(tmp_path / "objects", tmp_path / "another machine")
    second = crossval(only=2, data=elsewhere)
    written = (second.folder / "trial-2.json").stat().st_mtime_ns

    gathered = crossval()

    assert (second.missing, gathered.missing) == ([1], [])
    assert gathered.trials[1] == second.trials[0]
    assert (gathered.folder / "trial-2.json").stat().st_mtime_ns == written


def test_mixed_trials_are_refused(crossval, tmp_path):
    results = tmp_path / "results"
    crossval(only=1, folder=results)
    other_data = write_objects(tmp_path / "other", frames=[1], color=False)

    for difference, settings, options in [
        ("seed", ["seed=1"], {}),
        ("recipe", ["architecture.metric_size=false"], {}),
        ("iterations", [], {"iterations": 5}),
        ("data", [], {"data": other_data}),
    ]:
        with pytest.raises(UserError, match=f"differs in {difference},"):
            crossval(*settings, folder=results, **options)
    (results / "trial-1.json").write_text("{")
    with pytest.raises(UserError, match=r"trial-1\.json is damaged"):
        crossval(folder=results)


def test_a_list_that_does_not_fit_is_refused(crossval, tmp_path):
    with pytest.raises(UserError, match="no trial 3"):
        crossval(only=3)
    with pytest.raises(UserError, match="nothing to test"):
        crossval(data=write_objects(tmp_path / "caps", frames=[1], classes=["cap"]))
