"""Whether a correction takes effect on its object, and what it does to the others."""

from dataclasses import replace

import numpy as np

from core.cameras.folders.layouts import list_frames
from core.pipeline.pipeline import Pipeline
from core.pipeline.recognizer import Recognizer
from core.project.contents import Advice
from core.project.correcting import IGNORE, Claim, correct
from core.project.project import Project
from core.project.scene_settings import SceneSettings
from tests.benchmarks.accuracy_scene import share
from tests.benchmarks.scenes import KITCHEN, SCENES_V2, TABLE, default_engine, lessons_of
from tests.benchmarks.table import Row
from training.datasets.reading import read_dataset
from training.evaluation.scoring import evaluate
from training.guiding import guidance_from
from training.heads.fitting import fit_heads

VIEWS, CORRECTIONS = 3, 20
CLAIMS = {
    "this is not X": lambda given, right: Claim(given, holds=False),
    "this is Y": lambda given, right: Claim(right, holds=True),
    "ignore this": lambda given, right: IGNORE,
}


def measure(data, scratch):
    yield from in_stills(data / "hots", scratch / "stills")
    yield from in_a_video(data, scratch / "video")


def in_stills(folder, scratch):
    """A third of the objects is untaught, so that there are wrong names to correct."""
    teach, test = (
        [replace(each, mask=None) for each in read_dataset(folder / part).samples]
        for part in ("teach", "test")
    )
    labels = [label for n, label in enumerate(sorted({s.label for s in teach})) if n % 3]
    taught = lessons_of(
        [s for name in labels for s in [t for t in teach if t.label == name][:VIEWS]]
    )
    features = lessons_of(test).features
    before = evaluate(taught.heads(), features, test).verdicts
    wrong = [row for row, each in enumerate(before) if each.known and each.fused != each.truth]
    for title, claim_of in CLAIMS.items():
        effects, harms = [], []
        for row in wrong[:CORRECTIONS]:
            sample, frame = test[row], test[row].files.load()
            claim = claim_of(before[row].fused, sample.label)
            heads = corrected(
                taught, scratch / title / str(row), frame, sample.region(frame), claim
            )
            after = evaluate(heads, features, test).verdicts
            effects.append(obeys(after[row].fused if after[row].known else None, claim))
            harms.append(right_names(before, sample.label) - right_names(after, sample.label))
        what = f"Correction “{title}”, hots"
        yield share(f"{what}: takes effect", sum(effects), len(effects), at_least=100)
        detail = f"of {right_names(before, None)}; at worst {max(harms)}"
        yield Row(f"{what}: other objects' right names lost", np.mean(harms), detail=detail)


def in_a_video(data, scratch):
    """Each named object in turn is corrected in the first frame, and watched through the rest.

    The strictness is at its lowest, so that only the correction takes a name away.
    """
    taught = lessons_of(
        [s for each in (TABLE, KITCHEN) for s in read_dataset(data / each).samples[::5]]
    )
    frames = [files.load() for files in list_frames(data / SCENES_V2).frames]
    pipeline, model = Pipeline(SceneSettings()), taught.model()
    first, *rest = map(pipeline.track, frames)

    def namer(heads):
        pipeline.recognizer = Recognizer(
            replace(model, heads=heads), default_engine(), strictness=0
        )
        return pipeline.name

    given = namer(model.heads)(first).namings
    named = [track for track in first.view.tracks if given[track.id].label]
    for title, claim_of in CLAIMS.items():
        outcomes = []
        for track in named:
            claim = claim_of(given[track.id].label, "something else")
            folder = scratch / title / str(track.id)
            later = map(namer(corrected(taught, folder, first.frame, track.region, claim)), rest)
            namings = filter(None, (result.namings.get(track.id) for result in later))
            outcomes += [obeys(naming.label, claim) for naming in namings]
        yield share(f"Correction “{title}”, Scenes v2: holds later", sum(outcomes), len(outcomes))


def corrected(taught, folder, frame, region, claim):
    """The view goes through a project's files, and so differs a little from the live one."""
    project, engine = Project(folder), default_engine()
    correct(project, frame, region, claim)
    if claim.holds:
        taught += lessons_of(project.samples())
    guidance = guidance_from(Advice({}, project.counter_examples()), lambda: engine, None)
    return fit_heads(taught.features, taught.samples, engine.streams.architecture, guidance)


def obeys(name, claim):
    if name is None:
        return not claim.holds
    return not claim.contradicts(Claim(name, holds=True))


def right_names(verdicts, but):
    others = (each for each in verdicts if each.sample.label != but)
    return sum(each.known and each.fused == each.truth for each in others)
