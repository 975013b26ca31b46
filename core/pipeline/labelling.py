"""Keeping labels on objects as frames go by: while recording, and to carry a fix forward."""

import math
from collections.abc import Sequence

from core.frame import Box, Frame
from core.images import DamagedImage
from core.pipeline.pipeline import Pipeline
from core.project.contents import StoredBox, StoredFrame
from core.project.project import Fix
from core.project.scene_settings import SceneSettings
from core.system.errors import UserError
from core.system.progress import Progress, quietly

GIVE_UP_S = 1.0  # without the object, after which a fix is carried no further
SAME_OBJECT_IOU = 0.1


def follow_labelled(
    first: Frame, labelled: Sequence[tuple[str, Box]], settings: SceneSettings
) -> tuple[Pipeline, dict[int, str]]:
    """A pipeline that follows what these boxes hold in a first frame, and each track's label."""
    pipeline = Pipeline(settings.model_copy(update={"find": False}))
    started = {pipeline.scene.follow(first, box): (label, box) for label, box in labelled}
    for track in pipeline.step(first).view.tracks:
        if track.lost:
            label, box = started[track.id]
            raise UserError(
                f"The box {','.join(map(str, box))} of “{label}” cannot be followed: nothing "
                "in it stands out, in depth or in colour. Put it around the whole object."
            )
    return pipeline, {track_id: label for track_id, (label, _) in started.items()}


def central_object(frame: Frame, settings: SceneSettings) -> Box:
    """The box of the found object that is nearest to the middle of the picture."""
    tracks = Pipeline(settings.model_copy(update={"find": True})).step(frame).view.tracks
    if not tracks:
        raise UserError(
            "No object was found in the first frame. Put it in the middle of the view, "
            "or give its --box L,T,R,B."
        )
    boxes = (track.region.box for track in tracks)
    return min(boxes, key=lambda box: math.dist(box.centre, frame.bounds.centre))


def carry_forward(
    frames: Sequence[StoredFrame],
    start: StoredBox,
    settings: SceneSettings,
    progress: Progress = quietly,
) -> list[Fix]:
    """Follow a box of `frames[0]` through the rest. Frames where it is lost are left as they are.

    The result is for `Project.fix_boxes`; nothing is changed yet.
    """
    label = start.sample.label
    pipeline, labels = follow_labelled(frames[0].files.load(), [(label, start.box)], settings)
    others = [each.box for each in _of_class(frames[0], start.class_id) if each.id != start.id]
    fixes, seen_s = [], frames[0].files.time_s
    for done, stored in enumerate(frames[1:]):
        progress("Following the box", done, len(frames) - 1)
        try:
            located = pipeline.step(stored.files.load()).labelled(labels)
        except DamagedImage:
            located = []
        if located:
            seen_s = stored.files.time_s
        elif stored.files.time_s - seen_s >= GIVE_UP_S:
            break
        candidates = _of_class(stored, start.class_id)
        wrong = None
        for _, region in located:
            wrong = _same_object(candidates, region.box, others)
            fixes.append(Fix(stored.id, label, region, wrong.id if wrong else None))
        if located:
            others = [each.box for each in candidates if each is not wrong]
    return fixes


def _of_class(frame: StoredFrame, class_id: int) -> list[StoredBox]:
    return [box for box in frame.boxes if box.class_id == class_id]


def _same_object(candidates: list[StoredBox], box: Box, others: list[Box]) -> StoredBox | None:
    """The stored box that was meant for the object at `box`, however far it had drifted.

    `others` is where the class's other objects were last, whose boxes must be spared.
    """

    def claim(candidate: StoredBox) -> float:
        rival = max((candidate.box.iou(other) for other in others), default=0.0)
        return candidate.box.iou(box) - rival

    best = max(candidates, key=claim, default=None)
    return best if best and claim(best) > -SAME_OBJECT_IOU else None
