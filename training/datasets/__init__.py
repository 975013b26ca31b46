"""Labelled datasets in the layouts that people have, and adding them to a project."""

from training.datasets.dataset import Dataset
from training.datasets.importing import import_dataset
from training.datasets.planning import ImportPlan, plan_import
from training.datasets.reading import read_dataset

__all__ = ["Dataset", "ImportPlan", "import_dataset", "plan_import", "read_dataset"]
