"""The names of exported pictures, which are all that every labelling tool keeps of ours.

A name says which frame it is and what its labels were, so that an import can tell who has changed
them since: the tool, the project, or both.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from core.frame import Box
from core.project.names import class_key

FRAME_DIGITS, _LABEL_DIGITS = 10, 6

_NAME = re.compile(
    rf"(\d{{4,9}})_(\d{{6,9}})"
    rf"(?:_([0-9a-f]{{{FRAME_DIGITS}}})([0-9a-f]{{{_LABEL_DIGITS}}})([0-9a-f]{{{_LABEL_DIGITS}}}))?"
)


class Stamp(NamedTuple):
    """The first release's names have only the two numbers."""

    session_id: int
    number: int
    frame: str = ""  # how its digest begins
    stored: str = ""  # the fingerprint of its labels in the project
    exported: str = ""  # and of those in the export, which may have been completed

    def __str__(self) -> str:
        return f"{self.session_id:04d}_{self.number:06d}_{self.frame}{self.stored}{self.exported}"

    @classmethod
    def read(cls, stem: str) -> Self | None:
        if match := _NAME.fullmatch(stem):
            return cls(int(match[1]), int(match[2]), *match.groups("")[2:])
        return None


def fingerprint(labels: Iterable[tuple[str, Box]]) -> str:
    text = json.dumps(sorted((class_key(name), box) for name, box in labels))
    return hashlib.sha256(text.encode()).hexdigest()[:_LABEL_DIGITS]
