"""YOLO: a text file of fractions for each picture, as Ultralytics and Darknet read them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from core.system.errors import UserError
from core.system.files import read_text
from core.system.progress import Progress
from core.system.wording import natural_key
from training.datasets.dataset import Tree
from training.datasets.label_files.coco_format import Capture, Entry, read_json
from training.datasets.label_files.names import IMAGE_SUFFIXES, original_stem, stem_of
from training.datasets.label_files.pictures import LabelFiles, LabelledPicture, Shape

FRAMES_FILE = "frames.json"
MAX_TEXT_BYTES = 4 << 20

_NAME_LISTS = ("classes.txt", "obj.names", "_darknet.labels", "labels.txt", "classes.names")
_LABELS_FOLDER = re.compile(r"(?:.*[-_ ])?labels(?:[-_ ].*)?|obj_\w+_data", re.IGNORECASE)
_OVERHANG = 0.5  # of the picture; rounding and lazy clipping give far less, and pixels far more


class FrameNotes(Capture):
    model_labelled: Sequence[str] = ()  # those rows of its label file


class FramesFile(Entry):
    """What YOLO has no place for, by the pictures' stems."""

    frames: dict[str, FrameNotes]


class _Classes(NamedTuple):
    names: Mapping[int, str]
    source: Path
    has_keypoints: bool = False


def read(tree: Tree, progress: Progress, chosen: Path | None = None) -> LabelFiles | None:
    root = next(iter(tree))
    classes = {folder: each for folder in tree if (each := _classes_in(folder, tree[folder]))}
    if chosen and (own := _described(chosen)):
        classes[chosen.parent] = own
    elif chosen:
        raise UserError(f"{chosen} is not a YOLO dataset's description: it has no `names`.")
    paths = list(_label_files(tree, has_names=bool(classes)))
    if chosen and not paths:
        raise UserError(f"There is no labels folder beside {chosen}. Put it in the dataset's own.")
    if not paths:
        return None
    found = LabelFiles("YOLO")
    notes = {folder: _notes_in(folder, found.skipped) for folder in {root, *classes}}
    for done, path in enumerate(paths):
        progress("Reading the labels", done, len(paths))
        home = next((folder for folder in path.parents if folder in classes), root)
        # A list of names may also lie in a folder beside that of the labels.
        named = classes.get(home) or (next(iter(classes.values())) if len(classes) == 1 else None)
        own_notes = notes[home].get(original_stem(path.stem), FrameNotes())
        picture = LabelledPicture([path.stem], path, in_fractions=True, capture=own_notes)
        picture.has_names = named is not None
        picture.has_twins = "notes.json" in tree[home]  # Label Studio's
        _read_rows(picture, named, own_notes.model_labelled, found.skipped)
        found.pictures.append(picture)
    found.pictures.sort(key=lambda picture: natural_key(original_stem(picture.names[0])))
    return found


def _label_files(tree: Tree, *, has_names: bool) -> Iterator[Path]:
    """In a folder for labels or, where the classes are named, beside their pictures."""
    root = next(iter(tree))
    for folder, names in tree.items():
        is_for_labels = any(map(_LABELS_FOLDER.fullmatch, folder.relative_to(root).parts))
        if is_for_labels or has_names:
            stems = {stem_of(name) for name in names if name.lower().endswith(IMAGE_SUFFIXES)}
            for name in names:
                is_text = name.lower().endswith(".txt") and name.lower() not in _NAME_LISTS
                if is_text and (is_for_labels or name[:-4] in stems):
                    yield folder / name


def _classes_in(folder: Path, names: list[str]) -> _Classes | None:
    descriptions = [name for name in names if name.lower().endswith((".yaml", ".yml"))]
    for name in sorted(descriptions, key=lambda name: (not name.startswith("data"), name))[:8]:
        try:
            if described := _described(folder / name):
                return described
        except UserError:
            if name.startswith("data"):  # any other may be no dataset's at all
                raise
    for path in (folder / name for name in names if name.lower() in _NAME_LISTS):
        lines = [line.strip() for line in read_text(path, MAX_TEXT_BYTES).split("\n")]
        return _Classes(dict(enumerate(filter(None, lines))), path)
    return None


def _described(path: Path) -> _Classes | None:
    try:
        # This loader leaves everything text, so that "no" and "007" stay names.
        content = yaml.load(read_text(path, MAX_TEXT_BYTES), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict) or "names" not in content:
        return None
    names = content["names"]
    numbered = dict(enumerate(names)) if isinstance(names, list) else names
    if not isinstance(numbered, dict) or not all(
        re.fullmatch("[0-9]{1,9}", str(number)) and isinstance(name, str)
        for number, name in numbered.items()
    ):
        raise UserError(f"{path}: `names` should be a list of names, or give one for each number.")
    return _Classes({int(n): name for n, name in numbered.items()}, path, "kpt_shape" in content)


def _notes_in(folder: Path, skipped: list[str]) -> dict[str, FrameNotes]:
    """Another tool may have a file of this name."""
    try:
        if (path := folder / FRAMES_FILE).exists():
            return read_json(path, FramesFile, "as `export yolo` writes it").frames
    except UserError as error:
        skipped.append(str(error))
    return {}


def _read_rows(
    picture: LabelledPicture, classes: _Classes | None, marked: Sequence[str], skipped: list[str]
) -> None:
    try:
        rows = read_text(picture.source, MAX_TEXT_BYTES).split("\n")
    except UserError as error:
        return picture.leave_out(skipped, str(error))
    for number, row in enumerate(rows, start=1):
        if (row := row.strip(" \t,;")) and not row.startswith("#"):
            try:
                picture.shapes.append(_shape(row, classes, is_marked=row in marked))
            except UserError as error:
                picture.leave_out(skipped, f"{picture.source}, line {number}, {error}")
    return None


def _shape(row: str, classes: _Classes | None, *, is_marked: bool) -> Shape:
    number, *values = _numbers(row)
    if classes and number not in classes.names:
        raise UserError(f"has the class {number:g}, which {classes.source.name} does not name.")
    name = classes.names[int(number)] if classes else f"class {number:g}"
    if classes and classes.has_keypoints:
        values = values[:4]
    elif len(values) % 2:  # a detector ends each row with its confidence
        values, is_marked = values[:-1], True
    if not all(-_OVERHANG <= value <= 1 + _OVERHANG for value in values):
        raise UserError("is not in fractions of the picture, from 0 to 1.")
    if len(values) > 4:
        return Shape(name, None, [values], is_marked)
    x, y, width, height = values
    extent = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    return Shape(name, extent, None, is_marked)


def _numbers(row: str) -> list[float]:
    """A comma is a decimal mark only where something else separates the numbers."""
    fields = [field.strip('",') for field in re.split(r"[\s;|]+", row)]
    if len(fields) < 5:
        fields = [field.strip(' "') for field in row.split(",")]
    try:
        numbers = [float(field.replace(",", ".")) for field in fields]
    except ValueError:
        numbers = []
    if len(numbers) < 5 or not all(map(math.isfinite, numbers)) or not numbers[0].is_integer():
        raise UserError("is not a class's number followed by a box or a polygon.")
    return numbers
