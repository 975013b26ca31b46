"""Pascal VOC: an XML file of boxes for each picture."""

import math
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from core.system.errors import UserError
from core.system.files import read_bytes
from core.system.progress import Progress
from core.system.wording import natural_key
from training.datasets.dataset import Tree
from training.datasets.label_files.names import original_stem
from training.datasets.label_files.pictures import LabelFiles, LabelledPicture, Shape

MAX_XML_BYTES = 4 << 20

_SIDES = ("xmin", "ymin", "xmax", "ymax")
_MAX_PX = 1e6
_SLACK_PX = 2  # Label Studio rounds both the corner and the size down


def read(tree: Tree, progress: Progress) -> LabelFiles | None:
    paths = [f / name for f, names in tree.items() for name in names if name.lower()[-4:] == ".xml"]
    paths.sort(key=lambda path: (natural_key(original_stem(path.stem)), path))
    found, from_zero = LabelFiles("Pascal VOC"), False
    for done, path in enumerate(paths):
        progress("Reading the labels", done, len(paths))
        try:
            document = _parse(path)
        except UserError as error:
            found.skipped.append(str(error))
            continue
        if document.tag == "annotation":
            found.pictures.append(_picture(path, document, found.skipped))
            from_zero = from_zero or _counts_from_zero(document)
    if not from_zero:
        for picture in found.pictures:
            picture.shapes = list(map(_from_zero, picture.shapes))
    is_voc = found.pictures or any(path.parent.name.lower() == "annotations" for path in paths)
    return found if is_voc else None


def _parse(path: Path) -> ElementTree.Element:
    """This parser fetches no entity, and refuses those that expand without measure."""
    try:
        return ElementTree.fromstring(read_bytes(path, MAX_XML_BYTES).lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UserError(f"{path} cannot be read as XML: {error}.") from error


def _picture(path: Path, document: ElementTree.Element, skipped: list[str]) -> LabelledPicture:
    """Files are often renamed in pairs, so the name within comes second."""
    names = [path.stem, *filter(None, [document.findtext("filename", "").strip()])]
    picture = LabelledPicture(names, path, hint=document.findtext("folder", ""), slack_px=_SLACK_PX)
    width, height = (_number(document, f"size/{side}") for side in ("width", "height"))
    if width >= 1 and height >= 1:
        picture.canvas = round(width), round(height)
    for place, each in enumerate(document.iterfind("object"), start=1):
        left, top, right, bottom = (_number(each, f"bndbox/{side}") for side in _SIDES)
        if math.isnan(left + top + right + bottom):
            reason = f"{path}: object {place} has no bndbox with {', '.join(_SIDES)} as numbers."
            picture.leave_out(skipped, reason)
        else:
            picture.shapes.append(Shape(each.findtext("name", ""), (left, top, right, bottom)))
    return picture


def _number(parent: ElementTree.Element, where: str) -> float:
    """NaN where there is none."""
    try:
        number = float(parent.findtext(where, "").replace(",", "."))
    except ValueError:
        return math.nan
    return number if abs(number) <= _MAX_PX else math.nan


def _counts_from_zero(document: ElementTree.Element) -> bool:
    """VOC counts whole pixels from 1. CVAT and Datumaro, which write decimals, count from 0."""
    starts = [(each.text or "").strip() for side in _SIDES[:2] for each in document.iter(side)]
    is_label_studio = document.findtext("owner/name") == "Label Studio"
    return is_label_studio or any(start == "0" or "." in start for start in starts)


def _from_zero(shape: Shape) -> Shape:
    assert shape.extent
    left, top, right, bottom = shape.extent
    return replace(shape, extent=(left - 1, top - 1, right, bottom))
