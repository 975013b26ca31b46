"""Recognising a dataset's layout, and reading it."""

import os
from collections.abc import Callable
from pathlib import Path

from core.cameras.camera import Calibration
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from core.system.wording import natural_key
from training.datasets import class_folders, coco, washington_objects, washington_scenes
from training.datasets.checking import check
from training.datasets.dataset import Dataset, Listing

MAX_DEPTH = 3  # levels of folders that are searched
MAX_FOLDERS = 20_000


def read_dataset(
    path: Path,
    calibration: Calibration | None = None,
    progress: Progress = quietly,
    select: Callable[[list[Sample]], list[Sample]] = list,
) -> Dataset:
    """Every image is decoded once, so that each sample returned can be loaded.

    `select` may thin the samples before that, while they have no keys yet.
    """
    listing = _list(path, calibration or Calibration(), progress)
    listing.samples = select(listing.samples)
    dataset = check(listing, progress)
    if not dataset.samples:
        causes = (
            f" ({len(dataset.skipped)} skipped). {dataset.skipped[0]}" if dataset.skipped else "."
        )
        raise UserError(f"{path} holds no usable sample{causes}")
    return dataset


def _list(path: Path, calibration: Calibration, progress: Progress) -> Listing:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 - gives "." its name, and keeps links
    if annotations := coco.find_annotations(path):
        return coco.list_samples(annotations, calibration, progress)
    if scene := washington_scenes.find_scene(path):
        return washington_scenes.list_samples(scene.folder, [scene], calibration)
    if not path.is_dir():
        raise UserError(f"{path} is neither a folder, a COCO .json file nor a scene's .mat file.")
    tree = _walk(path, progress)
    if crops := washington_objects.find_crops(tree):
        return washington_objects.list_samples(path, crops, calibration, progress)
    if scenes := [scene for folder in tree if (scene := washington_scenes.find_scene(folder))]:
        listing = washington_scenes.list_samples(path, scenes, calibration)
        listing.skipped += washington_scenes.unlabelled(tree, scenes)
        return listing
    return class_folders.list_samples(path, list(tree), calibration)


def _walk(root: Path, progress: Progress) -> dict[Path, list[str]]:
    """The names of the visible files in each folder, with the folders in natural order."""
    tree: dict[Path, list[str]] = {}
    for name, folders, files in os.walk(root, onerror=_raise, followlinks=True):
        progress("Looking for labelled frames", len(tree), 0)
        folder = Path(name)
        tree[folder] = [file for file in files if not file.startswith(".")]
        visible = [each for each in folders if not each.startswith((".", "__MACOSX"))]
        deep_enough = len(folder.parts) - len(root.parts) == MAX_DEPTH
        folders[:] = [] if deep_enough else sorted(visible, key=natural_key)
        if len(tree) > MAX_FOLDERS:
            raise UserError(f"{root} holds over {MAX_FOLDERS:,} folders. Choose the dataset's own.")
    return tree


def _raise(error: OSError) -> None:
    raise error
