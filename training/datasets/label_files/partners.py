"""Finding a labelled picture, and its depth, by name.

Names repeat from scene to scene, so a file counts only if its folders agree with its partner's:
depth/train and depth go with images/train, and depth/val does not.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product
from pathlib import Path, PureWindowsPath

from core.cameras.folders.names import NAMINGS, role_and_key
from core.images import COLOR_SUFFIXES, DEPTH_SUFFIXES
from core.system.errors import UserError
from core.system.files import is_inside
from training.datasets.dataset import Tree
from training.datasets.label_files.names import IMAGE_SUFFIXES, original_stem, stem_of
from training.datasets.label_files.pictures import LabelledPicture

_COLOR_FOLDER = re.compile(r"image|img|colou?r|rgb")
_MASK_FOLDER = re.compile(r"(?:masks?|segmentation)(?:class|object|_visib)?")
# Words that say what a folder holds, and not of which scene.
_CONTENTS = re.compile(
    r"(?:jpe?g)?images?|imgs?|colou?rs?|rgbs?|depths?|maps?|labels?|annotations?|frames"
    r"|(?<![a-z])(?:raw|aligned|to|default|obj|data|yolo|voc|coco|xmls?|txt|png|npy)(?![a-z])"
)

Place = frozenset[str]
_Index = dict[object, dict[Place, list[Path]]]


class Partners:
    def __init__(self, tree: Tree) -> None:
        self._root = next(iter(tree))
        self._colors: _Index = defaultdict(lambda: defaultdict(list))
        self._depths: _Index = defaultdict(lambda: defaultdict(list))
        self.scenes_of = cache(self._scenes_of)
        for folder, names in tree.items():
            self._add(folder, names)

    def color(self, picture: LabelledPicture) -> Path | None:
        if root := picture.root:
            folders = root, root / "images" / picture.hint, root / "images"
            for name, folder in product(picture.names, folders):
                if (path := below(folder, name)) and path.is_file():
                    return path
        stems = [*map(stem_of, picture.names), *map(original_stem, picture.names)]
        hints = {picture.hint, *PureWindowsPath(picture.names[0]).parent.parts}
        keys = (stem.casefold() for stem in stems)
        found = self._nearest(self._colors, keys, picture.source.parent, hints)
        return min(found, key=lambda path: _rank(path, COLOR_SUFFIXES), default=None)

    def depth(self, picture: LabelledPicture, color: Path | None) -> Path | None:
        if (name := picture.capture.depth_file_name) is not None and picture.root:
            return inside(picture, name)
        name = color.name if color else picture.names[0]
        stems = dict.fromkeys([stem_of(name), original_stem(name)])
        keys = (_words(key) for stem in stems for key in _keys(stem, "color"))
        found = self._nearest(self._depths, keys, (color or picture.source).parent)
        return min(found, key=lambda path: _rank(path, DEPTH_SUFFIXES), default=None)

    def _scenes_of(self, folder: Path) -> list[str]:
        """The names of the folders that lead to this one, less what only says what they hold."""
        parts = folder.relative_to(self._root).parts
        return [scene for part in parts if (scene := _scene(part))]

    def _add(self, folder: Path, names: list[str]) -> None:
        parts = [part.lower() for part in reversed(folder.relative_to(self._root).parts)]
        if parts and _MASK_FOLDER.fullmatch(parts[0]):
            return
        telling = next((p for p in parts if "depth" in p or _COLOR_FOLDER.search(p)), "")
        place = frozenset(self.scenes_of(folder))
        for name in names:
            lower = name.casefold()
            if not lower.endswith(IMAGE_SUFFIXES):
                continue
            stem, path = stem_of(lower), folder / name
            key = next(islice(_keys(stem, "depth"), 1, None), None) if "depth" in stem else None
            if (key is not None or "depth" in telling) and lower.endswith(DEPTH_SUFFIXES):
                self._depths[_words(stem if key is None else key)][place].append(path)
            # A scene's folder, or a picture, may have "depth" in its name for any reason.
            if not (_CONTENTS.match(telling) and "depth" in telling):
                self._colors[stem][place].append(path)

    def _nearest(
        self, index: _Index, keys: Iterable[object], beside: Path, hints: Iterable[str] = ()
    ) -> list[Path]:
        """The files of the first key that has any, in the one place that fits best."""
        here = frozenset(self.scenes_of(beside))
        hinted = here | {scene for hint in hints if (scene := _scene(hint))}
        for places in (index.get(key, {}) for key in keys):
            if found := places.get(hinted) or (here == hinted and places.get(here)):
                return found
            misfits = {each: len(each ^ hinted) for each in places if each <= here or each >= here}
            best = [each for each in misfits if misfits[each] == min(misfits.values())]
            if len(best) > 1:
                first, second, *_ = (places[each][0] for each in best)
                raise UserError(f"{beside} names a file that could be {first} or {second}.")
            if best:
                return places[best[0]]
        return []


def below(folder: Path, name: str) -> Path | None:
    """None unless the name is a plain path that stays in the folder, links and all."""
    relative = PureWindowsPath(name)  # which takes both kinds of slash
    path = folder.joinpath(*relative.parts)
    is_plain = name.isprintable() and not relative.anchor and len(name.encode()) < 256
    return path if is_plain and ".." not in relative.parts and is_inside(path, folder) else None


class Outside(UserError):
    """No honest export names such a file, so the whole dataset is refused."""


def inside(picture: LabelledPicture, name: str) -> Path:
    if picture.root and (path := below(picture.root, name)):
        return path
    raise Outside(f"{picture.source} names {name!r}, which is not inside its folder.")


def _scene(folder_name: str) -> str:
    return _words(_CONTENTS.sub(" ", folder_name.casefold()))


def _keys(stem: str, role: str) -> Iterator[str]:
    """The stem, then what is left of it without a word for this role."""
    yield stem
    for naming in NAMINGS:
        found, key = role_and_key(Path(f"{stem}.png"), naming)
        if found == role:
            yield key


def _words(text: str) -> str:
    """Whatever joins them, since Roboflow turns dots and spaces into hyphens."""
    return "_".join(re.findall(r"[^\W_]+", text.casefold()))


def _rank(path: Path, best_first: tuple[str, ...]) -> tuple[int, int]:
    """depth/ comes before depth_preview/, and raw numbers before a picture of them."""
    suffix = path.suffix.lower()
    return len(str(path.parent)), best_first.index(suffix) if suffix in best_first else 99
