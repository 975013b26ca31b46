"""Training on one of the two labelled scenes, and testing on the other."""

from core.engines.choice import open_engine
from core.project.project import Project
from core.project.versions.store import ModelStore
from training.datasets.importing import import_dataset
from training.datasets.reading import read_dataset
from training.evaluation.scoring import evaluate
from training.features.extraction import sample_features
from training.recipes.request import TrainingRequest
from training.train import train

SCENES = ("table/table_1", "kitchen_small/kitchen_small_1")


def directions(data, scratch):
    """Each scene as a project, with the other scene's samples."""
    datasets = [read_dataset(data / "washington-scenes" / scene) for scene in SCENES]
    projects = [Project(scratch / f"project-{number}") for number in range(len(SCENES))]
    for project, dataset in zip(projects, datasets, strict=True):
        import_dataset(project, dataset)
    return list(zip(projects, [each.samples for each in reversed(datasets)], strict=True))


def trained_and_tested(recipe, project, samples):
    outcome = train(project, TrainingRequest(recipe=recipe), activate=False)
    model = ModelStore(project).load(outcome.model_id)
    return evaluate(model.heads, sample_features(samples, open_engine(model.streams)), samples)
