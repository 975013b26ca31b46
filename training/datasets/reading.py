"""Recognising a dataset's layout, and reading it."""

import os
from collections.abc import Callable
from pathlib import Path

from core.cameras.camera import Calibration
from core.project.project import Project
from core.samples import Sample
from core.system.errors import UserError
from core.system.progress import Progress, quietly
from core.system.wording import natural_key
from training.datasets import bop, class_folders, washington_objects, washington_scenes
from training.datasets.checking import check
from training.datasets.dataset import Dataset, Listing, Tree
from training.datasets.label_files import coco, voc, yolo
from training.datasets.label_files.assembling import assemble
from training.datasets.label_files.coco_format import ANNOTATIONS_FILE

MAX_DEPTH = 3  # levels of folders that are searched
MAX_FOLDERS = 20_000

_LABEL_READERS = {".json": coco.read, ".yaml": yolo.read, ".yml": yolo.read}


def read_dataset(
    path: Path,
    calibration: Calibration | None = None,
    progress: Progress = quietly,
    select: Callable[[list[Sample]], list[Sample]] = list,
    project: Project | None = None,
) -> Dataset:
    """Every image is decoded once, so that each sample returned can be loaded.

    `select` may thin the samples before that, while they have no keys yet. A picture that is one
    of `project`'s frames needs no depth or calibration of its own.
    """
    listing = _list(path, calibration or Calibration(), project, progress)
    listing.samples = select(listing.samples)
    dataset = check(listing, progress)
    if not (dataset.samples or dataset.returned):
        causes = (
            f" ({len(dataset.skipped)} skipped). {dataset.skipped[0]}" if dataset.skipped else "."
        )
        raise UserError(f"{path} holds no usable sample{causes}")
    return dataset


def _list(
    path: Path, calibration: Calibration, project: Project | None, progress: Progress
) -> Listing:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 - gives "." its name, and keeps links
    if scene := washington_scenes.find_scene(path):
        return washington_scenes.list_samples(scene.folder, [scene], calibration)
    if path.suffix.lower() == ".zip" and path.is_file():
        raise UserError(f"{path} is an archive. Unpack it, and choose its folder.")
    if not (path.is_dir() or path.suffix.lower() in _LABEL_READERS):
        raise UserError(
            f"{path} is neither a folder, a COCO .json, a YOLO .yaml nor a scene's .mat file."
        )
    root = _root_of(path)
    tree = _walk(root, progress)
    if scene_folders := bop.find_scenes(tree, path):
        return bop.list_samples(root, scene_folders, calibration, progress)
    if path.is_file():
        found = _LABEL_READERS[path.suffix.lower()](tree, progress, path)
    elif not (root / ANNOTATIONS_FILE).is_file() and (
        listing := _washington(tree, root, calibration, progress)
    ):
        return listing
    else:
        found = coco.read(tree, progress) or voc.read(tree, progress) or yolo.read(tree, progress)
    if found is None:
        return class_folders.list_samples(root, list(tree), calibration)
    return assemble(found, tree, calibration, project, progress)


def _root_of(path: Path) -> Path:
    """Labels may have a folder of their own, beside that of the pictures."""
    folder = path if path.is_dir() else path.parent
    is_for_labels = folder.name.lower() in ("annotations", "labels")
    return folder.parent if is_for_labels and not any(folder.glob("images")) else folder


def _washington(
    tree: Tree, root: Path, calibration: Calibration, progress: Progress
) -> Listing | None:
    if crops := washington_objects.find_crops(tree):
        return washington_objects.list_samples(root, crops, calibration, progress)
    if scenes := [scene for folder in tree if (scene := washington_scenes.find_scene(folder))]:
        listing = washington_scenes.list_samples(root, scenes, calibration)
        listing.skipped += washington_scenes.unlabelled(tree, scenes)
        return listing
    return None


def _walk(root: Path, progress: Progress) -> Tree:
    tree: Tree = {}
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
