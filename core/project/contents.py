"""What a project says about its contents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from core.frame import Box
from core.samples import FrameFiles, Sample, Scope

SessionKind = Literal["taught", "recorded", "imported", "corrected"]


@dataclass(frozen=True)
class ClassInfo:
    id: int  # permanent
    name: str
    count: int  # of samples
    sessions: int  # that hold some of them
    cover_id: int  # its largest box, for a thumbnail
    scope: Scope = "auto"


@dataclass(frozen=True)
class SessionInfo:
    id: int
    name: str
    kind: str
    created: float  # Unix time
    frames: int
    samples: int
    folder: Path
    replayable: bool  # whole frames of one camera, so that `folder` can be opened as a camera
    model_labelled: int = 0  # of its samples


class Listed(NamedTuple):
    """The least that a gallery must know of a box."""

    id: int
    key: str
    label: str
    model_labelled: bool = False


Labelled = TypeVar("Labelled", Sample, Listed)


def learnable(samples: Sequence[Labelled]) -> list[Labelled]:
    """A model that learnt its own guesses would grow sure of its mistakes.

    So model-labelled samples wait for review, unless they are all that their class has.
    """
    reviewed = {each.label for each in samples if not each.model_labelled}
    return [each for each in samples if not (each.model_labelled and each.label in reviewed)]


@dataclass(frozen=True, slots=True)
class StoredBox:
    id: int
    frame_id: int
    session_id: int
    class_id: int
    box: Box
    sample: Sample


@dataclass(frozen=True, slots=True)
class StoredFrame:
    id: int
    files: FrameFiles
    bounds: Box
    boxes: tuple[StoredBox, ...]


@dataclass(frozen=True, slots=True)
class KnownFrame:
    """What an import needs to tell whether the project has a frame."""

    id: int
    session_id: int
    trashed: bool
    digest: str
    size: tuple[int, int]  # width, height
    files: FrameFiles


@dataclass(frozen=True, slots=True)
class CounterExample:
    """A view of something that is not of a class, or that should have no name at all."""

    session_id: int
    denied: str | None  # the class; None for every class
    sample: Sample  # which has no label


@dataclass(frozen=True)
class Advice:
    """What a model learns from, besides the samples."""

    scopes: Mapping[str, Scope] = field(default_factory=dict)  # by class, where not "auto"
    counter_examples: Sequence[CounterExample] = ()


NO_ADVICE = Advice()
