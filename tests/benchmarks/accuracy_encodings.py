"""Every depth encoding under every crop rule, on the ten splits, as `encodings` compares them."""

from typing import get_args

from core.models.architecture import CropRule
from core.project.project import Project
from tests.benchmarks.table import Row
from training.crossval.encodings import compare_encodings
from training.crossval.splits import read_splits
from training.datasets.reading import read_dataset
from training.monitoring.reporter import Reporter
from training.recipes.files import load_recipe
from training.recipes.request import TrainingRequest


def measure(data, scratch):
    crops = data / "washington-depth-300"
    samples, splits = read_dataset(crops).samples, read_splits(crops / "testinstance_ids.txt")
    for crop in get_args(CropRule):
        request = TrainingRequest(recipe=load_recipe("quick", [f"architecture.depth.crop={crop}"]))
        table = compare_encodings(Project(scratch), samples, splits, request, "cpu", Reporter())
        for each in table.encodings:
            detail = f"± {100 * each.deviation:.1f}"
            yield Row(
                f"Depth alone: {each.encoding}, {crop}", 100 * each.accuracy, "%", detail=detail
            )
