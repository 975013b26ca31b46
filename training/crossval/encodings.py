"""Which depth encoding names objects best: the question of both papers, asked of any samples."""

import statistics
from collections.abc import Sequence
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
from training.monitoring.reporter import Reporter
from training.recipes.files import changed
from training.recipes.request import TrainingRequest
from training.runs import workspace
from training.runs.trainer import Trainer

FOLDS = 3


class Scored(Validated):
    encoding: str
    accuracy: float  # the mean of the trials
    deviation: float | None  # between them
    trials: tuple[float, ...]


class EncodingTable(Validated):
    title: str
    method: str
    encodings: tuple[Scored, ...]  # best first

    def rows(self) -> list[tuple[str, str, str]]:
        """Each encoding's name, its accuracy in percent, and a remark."""
        best, *others = self.encodings
        remarks = ["", *(_against(best, each) for each in others)]
        return [
            (each.encoding, _percent(each), remark)
            for each, remark in zip(self.encodings, remarks, strict=True)
        ]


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
    scored = []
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
            scored.append(_scored(encoding, trainer, _tests(samples, splits), scratch))
    depth = request.recipe.architecture.depth
    trained = "fine-tuned" if trainer.recipe.stages else "as pretrained"
    return EncodingTable(
        title="Depth encodings compared: accuracy of the depth stream alone",
        method=f"{depth.backbone}, {trained}{', shortened' * request.is_shortened}; crop rule "
        f"{depth.crop}, {'masked' if depth.mask else 'not masked'}; no measures of size or shape. "
        f"{counted(len(samples), 'sample')}; {_held_out(samples, splits, len(scored[0].trials))}.",
        encodings=tuple(sorted(scored, key=lambda each: -each.accuracy)),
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


def _scored(encoding: str, trainer: Trainer, tests: Sequence[Indices], scratch: Path) -> Scored:
    trials = []
    for number, test in enumerate(tests):
        (folder := scratch / f"trial-{number}").mkdir()
        trials.append(run_trial(trainer, test, folder).accuracy["depth"] or 0.0)
    deviation = statistics.stdev(trials) if trials[1:] else None
    return Scored(
        encoding=encoding,
        accuracy=statistics.mean(trials),
        deviation=deviation,
        trials=tuple(trials),
    )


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


def _against(best: Scored, other: Scored) -> str:
    """By a paired t-test, since the trials are the same."""
    from scipy.stats import t

    gaps = np.subtract(best.trials, other.trials)
    is_clear = (
        len(gaps) > 1
        and gaps.mean() > t.ppf(0.975, len(gaps) - 1) * gaps.std(ddof=1) / len(gaps) ** 0.5
    )
    return (
        f"worse than {best.encoding}" if is_clear else f"no clear difference from {best.encoding}"
    )
