"""How many taught objects an export of lessons leaves without a label, and how good the rest is."""

from collections import Counter, defaultdict

from core.project.project import Project
from core.project.recorder import Recorder
from core.system.progress import quietly
from tests.benchmarks.scenes import KITCHEN, TABLE
from tests.benchmarks.table import Row
from training.datasets.reading import read_dataset
from training.exports.frames import select_frames


def measure(data, scratch):
    for scene in (TABLE, KITCHEN):
        project = Project(scratch / (name := (data / scene).name))
        truth = teach(project, read_dataset(data / scene).frames)
        frames = select_frames(project, "complete", "cpu", quietly).frames
        added, right = 0, 0
        for frame, samples in zip(frames, truth, strict=True):
            boxes = frame.boxes[len(frame.stored.boxes) :]
            added += len(boxes)
            right += sum(any(fits(box.sample, sample) for box in boxes) for sample in samples)
        total = sum(map(len, truth))
        yield Row(
            f"Taught objects that have a label in an export of lessons on `{name}`",
            100 * (len(frames) + right) / (len(frames) + total),
            "%",
            detail=f"{100 * len(frames) / (len(frames) + total):.0f}% as taught; "
            f"{right} of the {added} added boxes are right",
        )


def teach(project, frames):
    """Each frame goes to the lesson of one object in it. Returns the others, frame by frame."""
    lessons, taken = defaultdict(list), Counter()
    for frame in frames:
        own = min(frame.samples, key=lambda sample: taken[sample.label])
        taken[own.label] += 1
        lessons[own.label].append((own, [each for each in frame.samples if each is not own]))
    for label, views in lessons.items():
        recorder = Recorder(project, label)
        for own, _ in views:
            frame = own.files.load()
            recorder.add(frame, [(label, own.region(frame))], wait=True)
        recorder.stop()
    return [others for views in lessons.values() for _, others in views]


def fits(found, true):
    return found.label == true.label and found.box.iou(true.box) >= 0.5
