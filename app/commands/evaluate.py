"""The `evaluate` command: score a model on labelled datasets."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.shared.camera_options import CalibrationOptions
from app.commands.shared.job_options import reporting
from app.commands.shared.options import DeviceOption, JsonOption, ModelOption, ProjectOption
from app.commands.shared.terminal import say
from core.system.wording import percent

if TYPE_CHECKING:
    from training.evaluation.report import Report

PathsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Labelled datasets, in any layout that `import` reads."),
]
ReportOption = Annotated[
    Path | None,
    typer.Option("--report", metavar="DIR", help="Also write an HTML report, with JSON and CSV."),
]


def evaluate(
    *,
    paths: PathsArgument,
    as_json: JsonOption = False,
    report_folder: ReportOption = None,
    model_id: ModelOption = None,
    calibration: CalibrationOptions = None,
    device: DeviceOption = "auto",
    project: ProjectOption,
) -> None:
    """Score the active model on labelled datasets."""
    from training.evaluation.report_files import check_report_folder, write_report
    from training.evaluation.running import EvaluationSet, dataset_samples, report_on
    from training.versions.opening import open_model

    if report_folder:
        check_report_folder(report_folder)
    with reporting(None) as reporter:
        model = open_model(project, model_id, device, reporter.progress, say)
        datasets = (dataset_samples(path, calibration, reporter.progress) for path in paths)
        data = sum(datasets, EvaluationSet())
        report = report_on(project, model, data, device, reporter.progress)
    print(json.dumps(report.as_json()) if as_json else _table(report))
    for note in (*data.calibrations, *report.cautions):
        say(note)
    if report_folder:
        say(f"Wrote {write_report(report, report_folder)}")


def _table(report: "Report") -> str:
    lines = [f"{report.title} on {report.split}", ""]
    lines += [f"{title:<18}{value:>7}  {count}" for title, value, count in report.figures]
    if classes := report.evaluation.classes:
        lines += ["", " Recall  Samples  Class"]
        lines += [f"{percent(each.recall):>7}  {each.size:>7,}  {each.name}" for each in classes]
    return "\n".join(lines)
