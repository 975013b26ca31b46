import pytest

from core.project.project import Project
from core.system.errors import UserError
from tests.benchmarks.demo_model import described
from training.crossval.encodings import EncodingTable, Scored, compare_encodings
from training.monitoring.reporter import Reporter
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest


def test_only_a_steady_gap_is_called_a_difference():
    trials = {"jet": (0.9, 0.7, 0.8), "hha": (0.6, 0.8, 0.8), "gray": (0.8, 0.61, 0.7)}
    scored = [
        Scored(encoding=name, accuracy=0.5, deviation=0.1, trials=each)
        for name, each in trials.items()
    ]
    remarks = [row[2] for row in EncodingTable(title="", method="", encodings=scored).rows()]
    assert remarks == ["", "no clear difference from jet", "worse than jet"]


def test_one_class_is_refused_before_any_work(tmp_path):
    samples, request = [described("mug", 0, 0)], TrainingRequest(recipe=load_recipe("quick"))
    with pytest.raises(UserError, match="two classes"):
        compare_encodings(Project(tmp_path / "p"), samples, None, request, "cpu", Reporter())
    assert not list(tmp_path.iterdir())
