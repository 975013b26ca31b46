"""COCO, as we write it and as CVAT, Datumaro, Label Studio and Roboflow do."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from core.system.errors import UserError
from core.system.files import read_bytes
from core.system.progress import Progress
from core.system.wording import natural_key
from training.datasets.dataset import Tree
from training.datasets.label_files.coco_format import (
    ANNOTATIONS_FILE,
    MAX_JSON_BYTES,
    POLYGONS_DIGEST,
    POLYGONS_FILE,
    Annotation,
    Attributes,
    CocoFile,
    RunLengths,
    read_json,
)
from training.datasets.label_files.names import original_stem
from training.datasets.label_files.pictures import LabelFiles, LabelledPicture, Shape

_MAX_TIME_S = 1e11  # far beyond any Unix time, and far short of one in milliseconds
_OPENED_IN_A_FOLDER = 24  # of the files whose names say nothing; there may be one for every frame
_USUAL_NAME = re.compile(r"annotations\.json|instances_.*|.*\.coco\.json")
_OTHER_TASKS = ("captions_", "person_keypoints_", "labels_", "stuff_", "panoptic_", "image_info_")


def read(tree: Tree, progress: Progress, chosen: Path | None = None) -> LabelFiles | None:
    """Every COCO file of the tree, or only the chosen one."""
    if not (paths := [chosen] if chosen else list(_files_in(tree))):
        return None
    contents = {path: _parse(path) for path in paths}
    exports = {
        root: contents.get(path) or _parse(path)
        for root in map(_root_of, paths)
        if (path := root / ANNOTATIONS_FILE) in contents or _looks_like_coco(path)
    }
    if not chosen:
        for root, export in exports.items():
            _choose_within(root, export, contents)
    root = next(iter(tree))
    names = [path.relative_to(root).as_posix() for path in contents]
    found = LabelFiles(f"COCO, from {', '.join(names[:3])}{', …' * (len(names) > 3)}")
    for path, content in contents.items():
        pictures = _pictures(path, content, found.skipped, progress)
        if (before := exports.get(_root_of(path), content)) is not content:
            _restore(pictures, _pictures(path, before, [], progress))
        if not any(picture.capture.depth_file_name for picture in pictures):
            pictures.sort(key=lambda picture: natural_key(original_stem(picture.names[0])))
        found.pictures += pictures
    return found


def _files_in(tree: Tree) -> Iterator[Path]:
    root = next(iter(tree))
    for folder, names in tree.items():
        jsons = sorted(name for name in names if name.lower().endswith(".json"))
        usual = [name for name in jsons if _USUAL_NAME.fullmatch(name.lower())]
        for path in (folder / name for name in usual):
            # Further down, so plain a name may be any tool's.
            if path.name != ANNOTATIONS_FILE or folder == root or _looks_like_coco(path):
                yield path
        if root in (folder, folder.parent):
            others = [n for n in jsons if n not in usual and not n.startswith(_OTHER_TASKS)]
            yield from filter(_looks_like_coco, (folder / n for n in others[:_OPENED_IN_A_FOLDER]))


def _looks_like_coco(path: Path) -> bool:
    content = read_bytes(path, MAX_JSON_BYTES) if path.is_file() else b""
    return all(key in content for key in (b'"images"', b'"annotations"', b'"categories"'))


def _root_of(path: Path) -> Path:
    return path.parent.parent if path.parent.name.lower() == "annotations" else path.parent


def _choose_within(root: Path, export: CocoFile, contents: dict[Path, CocoFile]) -> None:
    """An export has its labels twice. What a tool has put into it since takes their place."""
    first, second = root / ANNOTATIONS_FILE, root / POLYGONS_FILE
    others = [path for path in contents if _root_of(path) == root and path != first]
    if (digest := export.says(POLYGONS_DIGEST)) is None:
        needless = others
    else:
        is_unchanged = second in others and digest == _digest(second)
        needless = [second] * is_unchanged + [first] * (len(others) > is_unchanged)
    for path in needless:
        contents.pop(path, None)


def _digest(path: Path) -> str:
    return hashlib.sha256(read_bytes(path, MAX_JSON_BYTES)).hexdigest()


def _parse(path: Path) -> CocoFile:
    content = read_json(path, CocoFile, "a COCO file")
    for kind, entries in (("categories", content.categories), ("images", content.images)):
        for repeated, count in Counter(entry.id for entry in entries).most_common(1):
            if count > 1:
                raise UserError(f"{path} gives the id {repeated} to {count} {kind}.")
    if late := next((image for image in content.images if abs(image.time) > _MAX_TIME_S), None):
        raise UserError(f"{path}: the time of image {late.id}, {late.time:g}, is not in seconds.")
    return content


def _pictures(
    path: Path, content: CocoFile, skipped: list[str], progress: Progress
) -> list[LabelledPicture]:
    names = {category.id: category.name for category in content.categories}
    root = _root_of(path)
    pictures = {
        image.id: LabelledPicture(
            [image.file_name],
            path,
            canvas=(image.width, image.height) if image.width and image.height else None,
            capture=image,
            root=root,
            hint=path.stem.removeprefix("instances_"),
            has_twins=content.says("contributor") == "Label Studio",
        )
        for image in content.images
    }
    for done, annotation in enumerate(content.annotations):
        progress("Reading the labels", done, len(content.annotations))
        picture, name = pictures.get(annotation.image_id), names.get(annotation.category_id)
        if picture and name is not None:
            picture.shapes.append(_shape(name, annotation))
            continue
        reason = (
            f"{path}: annotation {annotation.id} names an image or category that is not listed."
        )
        if picture:
            picture.leave_out(skipped, reason)
        else:
            skipped.append(reason)
    return list(pictures.values())


def _shape(name: str, annotation: Annotation) -> Shape:
    extent, attributes = None, annotation.attributes
    if annotation.bbox:
        left, top, width, height = annotation.bbox
        extent = left, top, left + width, top + height
    is_marked = isinstance(attributes, Attributes) and attributes.model_labelled
    if isinstance(outline := annotation.segmentation or [], RunLengths):
        return Shape(name, extent, outline, is_marked)
    parts = [part for part in outline if isinstance(part, list)]
    parts.append([number for number in outline if isinstance(number, float)])  # a lone polygon
    polygons = [part for part in parts if len(part) >= 6 and len(part) % 2 == 0]
    return Shape(name, extent, polygons, is_marked)


def _restore(pictures: list[LabelledPicture], exported: list[LabelledPicture]) -> None:
    """What the tool has dropped, from the export that it was given."""
    by_stem = {original_stem(picture.names[0]): picture for picture in exported}
    for picture in pictures:
        if before := by_stem.get(original_stem(picture.names[0])):
            picture.names = [*picture.names, *before.names]
            if not picture.capture.depth_file_name:
                picture.capture = before.capture
            marked = {_identity(shape) for shape in before.shapes if shape.model_labelled}
            picture.shapes = [
                replace(shape, model_labelled=True) if _identity(shape) in marked else shape
                for shape in picture.shapes
            ]


def _identity(shape: Shape) -> tuple[object, ...]:
    return shape.name, *map(round, shape.extent or ())
