"""Taking corrected labels into frames that a project has, without losing the edits made there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from core import images
from core.frame import Box, Mask
from core.project.contents import StoredBox
from core.project.names import class_key
from training.datasets.dataset import Label, Returned
from training.datasets.outlines import filled, polygons_of
from training.datasets.stamps import fingerprint

_SAME_MASK_IOU = 0.99

# "corrected" is taken. "contested" may undo an edit in the project, so it is taken only on request.
Verdict = Literal["unchanged", "corrected", "contested"]
_Likeness = Callable[[Label, StoredBox], bool]


@dataclass
class Revision:
    """What makes a stored frame's labels those of the dataset."""

    frame_id: int
    deleted: list[int] = field(default_factory=list)
    relabelled: dict[int, str] = field(default_factory=dict)
    added: list[Label] = field(default_factory=list)
    redrawn: dict[int, Label] = field(default_factory=dict)  # with another box or outline

    def __bool__(self) -> bool:
        return bool(self.deleted or self.relabelled or self.added or self.redrawn)


def compare(returned: Returned, stored: Sequence[StoredBox]) -> tuple[Verdict, Revision]:
    is_at = partial(_is_at, slack_px=returned.slack_px)
    labels = [_with_changed_name(label, stored) for label in returned.labels]
    revision, has_new_outline = _revision(returned.stored.id, labels, stored, is_at)
    if not returned.is_whole:
        revision.deleted = []
    if not revision:
        return "unchanged", revision
    if (stamp := returned.stamp) is None or not stamp.exported:
        return "corrected" if returned.only_labels else "contested", revision
    is_as_exported = fingerprint((each.name, each.box) for each in labels) == stamp.exported
    if is_as_exported and not has_new_outline:
        return "unchanged", revision
    is_as_it_was = fingerprint((each.sample.label, each.box) for each in stored) == stamp.stored
    return "corrected" if is_as_it_was else "contested", revision


def _with_changed_name(label: Label, stored: Sequence[StoredBox]) -> Label:
    """Where only one of an object's two shapes was renamed, that name is the correction."""
    if label.other_name and any(
        _overlaps(label, each) and _is_named(label, each) for each in stored
    ):
        return replace(label, name=label.other_name)
    return label


def _revision(
    frame_id: int, labels: Sequence[Label], stored: Sequence[StoredBox], is_at: _Likeness
) -> tuple[Revision, bool]:
    """And whether a box that stayed has another outline."""
    revision, has_new_outline = Revision(frame_id), False
    unpaired, left = dict(enumerate(labels)), {each.id: each for each in stored}
    for is_pair in (
        lambda label, box: is_at(label, box) and _is_named(label, box),
        is_at,
        _overlaps,
    ):
        for place, label in list(unpaired.items()):
            if (
                box := next((each for each in left.values() if is_pair(label, each)), None)
            ) is None:
                continue
            del unpaired[place], left[box.id]
            is_old_outline = _has_outline_of(label, box)
            if not is_at(label, box):
                # An outline that was left behind would hide what the new box takes in.
                mask = None if is_old_outline else label.mask
                revision.redrawn[box.id] = replace(label, mask=mask, model_labelled=False)
            elif not is_old_outline:
                revision.redrawn[box.id] = replace(label, model_labelled=False)
                has_new_outline = True
            elif not _is_named(label, box):
                revision.relabelled[box.id] = label.name
    revision.added, revision.deleted = list(unpaired.values()), list(left)
    return revision, has_new_outline


def _is_at(label: Label, stored: StoredBox, slack_px: int) -> bool:
    return all(abs(a - b) <= slack_px for a, b in zip(label.box, stored.box, strict=True))


def _overlaps(label: Label, stored: StoredBox) -> bool:
    return label.box.iou(stored.box) > 0.5


def _is_named(label: Label, stored: StoredBox) -> bool:
    return class_key(label.name) == class_key(stored.sample.label)


def _has_outline_of(label: Label, stored: StoredBox) -> bool:
    """True also if it has none. Polygons are compared with those that the mask is exported as."""
    if label.mask is None or label.mask == stored.sample.mask:
        return True
    if stored.sample.mask is None:
        return False
    theirs, ours = images.read_mask(label.mask), images.read_mask(stored.sample.mask)
    shared = label.box.intersection(stored.box)

    def is_like(mask: Mask) -> bool:
        part = _part(mask, stored.box, shared)
        both = np.count_nonzero(part & _part(theirs, label.box, shared))
        return bool(both >= _SAME_MASK_IOU * (part.sum() + theirs.sum() - both))

    return is_like(ours) or is_like(filled(polygons_of(ours, stored.box), stored.box))


def _part(mask: Mask, box: Box, part: Box) -> Mask:
    return mask[part.moved(-box.left, -box.top).slices]
