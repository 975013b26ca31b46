import pytest

from core.project.project import Project
from core.system.errors import UserError
from tests.benchmarks.demo_model import described
from training.crossval.encodings import EncodingTable, compare_encodings, ranked
from training.evaluation.scoring import Evaluation, Verdict
from training.monitoring.reporter import Reporter
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest


def trial(count, wrong):
    samples = [described("mug", number, 0) for number in range(count)]
    guesses = ["cap"] * wrong + ["mug"] * (count - wrong)
    pairs = zip(samples, guesses, strict=True)
    return Evaluation([Verdict(each, "mug", guess, None, guess, 1, True) for each, guess in pairs])


@pytest.mark.parametrize(("count", "remark"), [(10, "no clear difference"), (200, "clearly worse")])
def test_a_gap_is_a_difference_only_on_enough_samples(count, remark):
    scored = ranked({"gray": [trial(count, count // 10)], "jet": [trial(count, 0)]})
    rows = EncodingTable(title="", method="", encodings=scored).rows()
    assert rows == [("jet", "best", "100.0%"), ("gray", remark, "90.0%")]


def test_one_class_is_refused_before_any_work(tmp_path):
    samples, request = [described("mug", 0, 0)], TrainingRequest(recipe=load_recipe("quick"))
    with pytest.raises(UserError, match="two classes"):
        compare_encodings(Project(tmp_path / "p"), samples, None, request, "cpu", Reporter())
    assert not list(tmp_path.iterdir())
