"""Pictures' names, as label files give them and as labelling tools change them."""

import re
from urllib.parse import unquote

from core.images import COLOR_SUFFIXES, DEPTH_SUFFIXES

IMAGE_SUFFIXES = (*COLOR_SUFFIXES, *DEPTH_SUFFIXES, ".webp")  # the last is refused by its name

_LABEL_STUDIO = re.compile(r"^(?:[0-9a-f]{8}(?:-|__))+")
_ROBOFLOW = re.compile(r"(?:_(?:jpe?g|png|bmp|tiff?|webp))?\.rf\.[0-9a-z]+", re.IGNORECASE)


def stem_of(name: str) -> str:
    """Of a path of any system, or of a web address."""
    last = re.split(r"[/\\]|\?d=", name)[-1]
    stem, dot, suffix = last.rpartition(".")
    return stem if f"{dot}{suffix.lower()}" in IMAGE_SUFFIXES and dot else last


def original_stem(name: str) -> str:
    """Label Studio puts a code before a name, and Roboflow one after it."""
    return _LABEL_STUDIO.sub("", _ROBOFLOW.sub("", stem_of(unquote(name))))
