"""Finding the taught objects that stored frames show without a label.

A lesson labels one object of several in view. A detector would learn the rest as background.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from core import images
from core.pipeline.pipeline import Pipeline
from core.pipeline.recognizer import Recognizer
from core.pipeline.result import Result
from core.project.contents import StoredBox, StoredFrame
from core.project.project import Project
from core.samples import Sample
from core.system.progress import Progress
from training.teach import Learner

_SAME_OBJECT_IOU = 0.5


def unlabelled_objects(
    project: Project, sessions: Sequence[Sequence[StoredFrame]], device: str, progress: Progress
) -> dict[int, list[StoredBox]]:
    """By frame id, for the frames that have any. Their ids follow those of the project's boxes."""
    loaded, settings = Learner(project, device).up_to_date(progress), project.settings()
    if loaded.model is None:
        return {}
    scene = settings.scene.model_copy(update={"find": True})
    class_ids = {each.name: each.id for each in project.classes()}
    new_ids = count(max(each.id for each in project.listing()) + 1)
    found, done, total = {}, 0, sum(map(len, sessions))
    for frames in sessions:
        pipeline = Pipeline(scene, Recognizer(loaded.model, loaded.engine, settings.strictness))
        for frame in frames:
            progress("Looking for objects without labels", done, total)
            done += 1
            try:
                result = pipeline.step(frame.files.load())
            except images.DamagedImage:
                continue
            if boxes := list(_missing(frame, result, class_ids, new_ids)):
                found[frame.id] = boxes
    return found


def _missing(
    frame: StoredFrame,
    result: Result,
    class_ids: Mapping[str, int],
    new_ids: Iterator[int],
) -> Iterator[StoredBox]:
    first = frame.boxes[0]
    for track in result.view.tracks:
        naming, box, mask = result.namings.get(track.id), track.region.box, track.region.mask
        if naming is None or naming.label is None or naming.label not in class_ids:
            continue
        class_id, label = class_ids[naming.label], naming.label
        if not any(
            box.iou(own.box) >= _SAME_OBJECT_IOU
            or (own.class_id == class_id and (box.lies_on(own.box) or own.box.lies_on(box)))
            for own in frame.boxes
        ):
            encoded = None if mask is None else images.encode_mask(mask)
            sample = Sample("", label, first.sample.group, frame.files, box, encoded, True)
            yield StoredBox(next(new_ids), frame.id, first.session_id, class_id, box, sample)
