"""Running the trials that are still to do, and gathering all that are finished."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from core.cameras.camera import Calibration
from core.project.project import Project
from core.samples import Sample
from core.system.errors import UserError
from core.system.wording import counted
from training.crossval.published import PUBLISHED_SAMPLES
from training.crossval.results import Results, Setup, Summary, Trial
from training.crossval.splits import Splits, every_fifth_frame, read_splits
from training.datasets.holdout import Indices, Split, hold_out
from training.datasets.reading import read_dataset
from training.evaluation.scoring import Evaluation, evaluate
from training.monitoring.reporter import Reporter
from training.recipes.request import TrainingRequest, digest
from training.runs import workspace
from training.runs.trainer import Trainer


def cross_validate(
    project: Project,
    data: Path,
    split_list: Path,
    request: TrainingRequest,
    device: str,
    reporter: Reporter,
    *,
    only: int | None = None,
    folder: Path | None = None,
    calibration: Calibration | None = None,
) -> Summary:
    """With `only`, that trial alone is run and reported."""
    splits = read_splits(split_list)
    if only is not None and only not in splits:
        raise UserError(f"{split_list} has no trial {only}, only {', '.join(map(str, splits))}.")
    wanted = list(splits) if only is None else [only]
    dataset = read_dataset(data, calibration, reporter.progress, select=every_fifth_frame)
    samples = request.choose(dataset.samples)
    for number in wanted:
        rows_tested(samples, splits, number)

    setup = Setup.of(request.recipe_for(samples), samples, splits, request.iterations)
    project.ensure_created()
    default = project.folder / "crossval" / digest(setup.model_dump())
    results = Results(folder or workspace.inside(project, default), setup)
    notes = dataset.calibration_notes() + _notes(samples, splits, dataset.skipped)
    if to_do := [number for number in wanted if number not in results.finished()]:
        # Its name is the same next time, so that what a killed run leaves is cleared away.
        scratch = results.folder / f"encoded-{only or 'all'}"
        with (
            workspace.working_in(scratch),
            closing(Trainer(project, request, samples, device, scratch, reporter)) as trainer,
        ):
            for number in to_do:
                if number not in results.finished():  # by another process, meanwhile
                    reporter.progress(f"Trial {number}", 0, 0)
                    _run_and_save(trainer, splits, number, results)
        notes += trainer.notes
    finished = results.finished()
    return Summary(
        recipe=request.recipe.name,
        samples=len(samples),
        trials=[finished[number] for number in wanted],
        missing=[number for number in splits if number not in finished],
        shortened=request.is_shortened,
        folder=results.folder,
        notes=notes,
    )


def run_trial(trainer: Trainer, test: Indices, folder: Path) -> Evaluation:
    """Learn from all of the trainer's samples but these, and score them."""
    samples = trainer.samples
    train = np.setdiff1d(np.arange(len(samples)), test)
    tuned = trainer.tune(split_for_stages(trainer, train), folder)
    tuned, features = trainer.extract_features(tuned, will_keep=False)
    heads = tuned.heads(features, samples, train)
    return evaluate(heads, features[test], [samples[row] for row in test])


def _run_and_save(trainer: Trainer, splits: Splits, number: int, results: Results) -> None:
    test = rows_tested(trainer.samples, splits, number)
    # The checkpoint is named by the setup, so that another run in this folder cannot take it up.
    folder = results.folder / f"running-{number}-{digest(results.setup.model_dump())}"
    with workspace.working_in(folder):
        tested = run_trial(trainer, test, folder)
        trial = Trial(
            trial=number,
            setup=results.setup,
            train_samples=len(trainer.samples) - len(test),
            test_samples=len(tested.taught),
            accuracy=tested.accuracy,
            recall=tested.recall,
        )
        results.save(trial)


def split_for_stages(trainer: Trainer, train: Indices) -> Split:
    """Stages never see the test instances. One that stops early validates on training ones."""
    if not any(stage.patience for stage in trainer.recipe.stages.values()):
        return Split(train, train[:0], "nothing")
    inner = hold_out([trainer.samples[row] for row in train])
    return Split(train[inner.train], train[inner.validation], inner.description)


def rows_tested(samples: Sequence[Sample], splits: Splits, number: int) -> Indices:
    is_tested = np.array([sample.group.lower() in splits[number] for sample in samples], bool)
    taught = {sample.label for sample, tested in zip(samples, is_tested, strict=True) if not tested}
    if not any(samples[row].label in taught for row in np.flatnonzero(is_tested).tolist()):
        raise UserError(
            f"Trial {number} has nothing to test: the data has none of its instances, such as "
            f"{min(splits[number])}, beside another of the same class. Give the Washington "
            "Object dataset and its testinstance_ids.txt."
        )
    return np.flatnonzero(is_tested)


def _notes(used: Sequence[Sample], splits: Splits, skipped: Sequence[str]) -> list[str]:
    notes = []
    if skipped:
        notes.append(f"Skipped {counted(len(skipped), 'crop')}. {skipped[0]}")
    listed = {instance for instances in splits.values() for instance in instances}
    if absent := listed - {sample.group.lower() for sample in used}:
        notes.append(
            f"The data lacks {counted(len(absent), 'test instance')}, such as {min(absent)}."
        )
    if len(used) < 0.99 * PUBLISHED_SAMPLES:
        notes.append(
            "This is not the full dataset, so its scores cannot be compared with the papers'."
        )
    return notes
