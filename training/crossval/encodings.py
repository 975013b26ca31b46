"""Which depth encoding names objects best: the question of both papers, asked of any samples."""

import statistics
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from core.depth.encodings import ENCODINGS
from core.project.project import Project
from core.samples import Sample
from core.system.drafts import drafting
from core.system.errors import UserError
from core.system.validated import Validated
from core.system.wording import counted
from training.crossval.splits import Splits
from training.crossval.trials import rows_tested, run_trial
from training.datasets.holdout import Indices, folds
from training.evaluation.scoring import Evaluation
from training.evaluation.uncertainty import independent_tests, likely_change
from training.monitoring.reporter import Reporter
from training.recipes.files import changed
from training.recipes.request import TrainingRequest
from training.runs import workspace
from training.runs.trainer import Trainer

FOLDS = 3


Row = tuple[str, str, str]


class Scored(Validated):
    encoding: str
    accuracy: float  # the mean of the trials
    deviation: float | None  # between them
    clearly_worse: bool  # than the best


class EncodingTable(Validated):
    title: str
    method: str
    encodings: tuple[Scored, ...]  # best first

    def rows(self) -> list[Row]:
        """Each encoding's name, how it compares, and its accuracy in percent."""
        remarks = ["best", *(_remark(each) for each in self.encodings[1:])]
        pairs = zip(self.encodings, remarks, strict=True)
        return [(each.encoding, remark, _percent(each)) for each, remark in pairs]


def compare_encodings(
    project: Project,
    samples: Sequence[Sample],
    splits: Splits | None,
    request: TrainingRequest,
    device: str,
    reporter: Reporter,
) -> EncodingTable:
    """The recipe's depth stream alone, on the same trials with each encoding. Nothing is saved."""
    samples = request.model_copy(update={"depth_only": True}).choose(samples)
    if len({sample.label for sample in samples}) < 2:
        raise UserError("Comparing encodings needs two classes. Teach or import another.")
    project.ensure_created()
    trials: dict[str, list[Evaluation]] = {}
    for encoding in ENCODINGS:
        # Only the pictures may differ, so the heads get none of the measures of size and shape.
        bare = {"depth": {"encoding": encoding}, "metric_size": False, "stream_trust": False}
        recipe = changed(request.recipe, {"architecture": bare})
        wanted = request.model_copy(update={"recipe": recipe, "depth_only": True})
        reporter.progress(f"Trying {encoding}", 0, 0)
        with (
            drafting(workspace.inside(project, project.folder / "cache")) as scratch,
            closing(
                Trainer(project, wanted, samples, device, scratch, reporter, exact=True)
            ) as trainer,
        ):
            samples = trainer.samples
            trials[encoding] = [_trial(trainer, each, scratch) for each in _tests(samples, splits)]
    depth = request.recipe.architecture.depth
    trained = "fine-tuned" if trainer.recipe.stages else "as pretrained"
    return EncodingTable(
        title="Depth encodings compared: accuracy of the depth stream alone",
        method=f"{depth.backbone}, {trained}{', shortened' * request.is_shortened}; crop rule "
        f"{depth.crop}, {'masked' if depth.mask else 'not masked'}; no measures of size or shape. "
        f"{counted(len(samples), 'sample')}; {_held_out(samples, splits, len(trials[encoding]))}.",
        encodings=ranked(trials),
    )


def _tests(samples: Sequence[Sample], splits: Splits | None) -> list[Indices]:
    if splits:
        return [rows_tested(samples, splits, number) for number in splits]
    labels, fold_of = np.array([sample.label for sample in samples]), folds(samples, FOLDS)
    tests = []
    for fold in range(FOLDS):
        # A class that lies wholly in one fold is only ever taught.
        rows = np.flatnonzero((fold_of == fold) & np.isin(labels, labels[fold_of != fold]))
        tests += [rows] * bool(len(rows))
    if not tests:
        raise UserError("Comparing encodings needs several views of each class. Teach some more.")
    return tests


def _trial(trainer: Trainer, test: Indices, scratch: Path) -> Evaluation:
    with drafting(scratch) as folder:
        return run_trial(trainer, test, folder)


def ranked(trials: Mapping[str, Sequence[Evaluation]]) -> tuple[Scored, ...]:
    """Each encoding was tried on the same samples, so a gap counts only where they prove it."""
    accuracies = {
        name: [each.accuracy["depth"] or 0.0 for each in own] for name, own in trials.items()
    }
    verdicts = {name: [one for each in own for one in each.taught] for name, own in trials.items()}
    hits = {
        name: np.array([one.depth == one.truth for one in own]) for name, own in verdicts.items()
    }
    order = sorted(trials, key=lambda name: -statistics.mean(accuracies[name]))
    best, tests = hits[order[0]], independent_tests([one.sample for one in verdicts[order[0]]])

    def scored(name: str) -> Scored:
        own, right = accuracies[name], hits[name]
        return Scored(
            encoding=name,
            accuracy=statistics.mean(own),
            deviation=statistics.stdev(own) if own[1:] else None,
            clearly_worse=likely_change((right > best).mean(), (right < best).mean(), tests)[1] < 0,
        )

    return tuple(map(scored, order))


def _held_out(samples: Sequence[Sample], splits: Splits | None, trials: int) -> str:
    if splits:
        return f"{counted(trials, 'trial')} of the split list"
    labels = [label for label, _ in {(sample.label, sample.group) for sample in samples}]
    lone = int((np.unique(labels, return_counts=True)[1] == 1).sum())
    caution = f", or stretches of the only session of {counted(lone, 'class')}, which flatters"
    return f"{counted(trials, 'trial')}, each holding out whole sessions{caution * bool(lone)}"


def _percent(scored: Scored) -> str:
    spread = "" if scored.deviation is None else f" ± {100 * scored.deviation:.1f}"
    return f"{100 * scored.accuracy:.1f}%{spread}"


def _remark(scored: Scored) -> str:
    return "clearly worse" if scored.clearly_worse else "no clear difference"
