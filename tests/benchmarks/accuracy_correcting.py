"""Whether a correction takes effect on its object, and what it does to the others."""

from dataclasses import replace

import numpy as np

from core.project.contents import Advice
from core.project.correcting import IGNORE, Claim, correct
from core.project.project import Project
from tests.benchmarks.accuracy_scene import share
from tests.benchmarks.scenes import default_engine, lessons_of
from tests.benchmarks.table import Row
from training.datasets.reading import read_dataset
from training.evaluation.scoring import evaluate
from training.guiding import guidance_from
from training.heads.fitting import fit_heads

VIEWS, CORRECTIONS = 3, 20
CLAIMS = {
    "this is not X": lambda verdict: Claim(verdict.fused, holds=False),
    "this is Y": lambda verdict: Claim(verdict.sample.label, holds=True),
    "ignore this": lambda verdict: IGNORE,
}


def measure(data, scratch):
    """On `hots` with a third of the objects untaught, so that there are wrong names to correct."""
    teach, test = (
        [replace(each, mask=None) for each in read_dataset(data / "hots" / part).samples]
        for part in ("teach", "test")
    )
    labels = [label for n, label in enumerate(sorted({s.label for s in teach})) if n % 3]
    taught = lessons_of(
        [s for name in labels for s in [t for t in teach if t.label == name][:VIEWS]]
    )
    tested = lessons_of(test)
    before = evaluate(taught.heads(), tested.features, test).verdicts
    wrong = [row for row, each in enumerate(before) if each.known and each.fused != each.truth]
    for title, claim_of in CLAIMS.items():
        effects, harms = [], []
        for row in wrong[:CORRECTIONS]:
            claim, project = claim_of(before[row]), Project(scratch / title / str(row))
            heads = corrected(taught, project, test[row], claim)
            after = evaluate(heads, tested.features, test).verdicts
            name = after[row].fused if after[row].known else None
            effects.append(
                name == claim.name
                if claim.holds
                else not (name and claim.contradicts(Claim(name, holds=True)))
            )
            harms.append(right_names(before, test[row]) - right_names(after, test[row]))
        yield share(f"Correction “{title}”: takes effect", sum(effects), len(effects), at_least=100)
        detail = f"of about {right_names(before, test[0])}; at worst {max(harms)}"
        yield Row(
            f"Correction “{title}”: other objects' right names lost", np.mean(harms), detail=detail
        )


def corrected(taught, project, sample, claim):
    """The view goes through a project's files, and so differs a little from the live one."""
    frame, engine = sample.files.load(), default_engine()
    correct(project, frame, sample.region(frame), claim)
    if claim.holds:
        taught += lessons_of(project.samples())
    guidance = guidance_from(Advice({}, project.counter_examples()), lambda: engine, None)
    return fit_heads(taught.features, taught.samples, engine.streams.architecture, guidance)


def right_names(verdicts, corrected):
    others = (each for each in verdicts if each.sample.label != corrected.label)
    return sum(each.known and each.fused == each.truth for each in others)
