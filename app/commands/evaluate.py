"""The `evaluate` command: score a model on labelled datasets."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.shared.camera_options import CalibrationOptions
from app.commands.shared.job_options import reporting
from app.commands.shared.options import DeviceOption, JsonOption, ModelOption, ProjectOption
from app.commands.shared.terminal import say
from core.project.names import class_key
from core.system.errors import UserError
from core.system.wording import percent, shortened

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
HandsFreeOption = Annotated[
    bool,
    typer.Option("--hands-free", help="Find the objects too, instead of being given their boxes."),
]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="LABEL=CLASS", help="Count a label as this class. May be repeated."
    ),
]


def evaluate(
    *,
    paths: PathsArgument,
    hands_free: HandsFreeOption = False,
    mapping: MapOption = None,
    as_json: JsonOption = False,
    report_folder: ReportOption = None,
    model_id: ModelOption = None,
    calibration: CalibrationOptions = None,
    device: DeviceOption = "auto",
    project: ProjectOption,
) -> None:
    """Score the active model on labelled datasets."""
    from training.evaluation.report_files import check_report_folder, write_report
    from training.evaluation.running import (
        EvaluationSet,
        dataset_samples,
        hands_free_report_on,
        report_on,
    )
    from training.versions.opening import open_model

    if report_folder:
        check_report_folder(report_folder)
    with reporting(None) as reporter:
        model = open_model(project, model_id, device, reporter.progress, say)
        datasets = (dataset_samples(path, calibration, reporter.progress) for path in paths)
        data = sum(datasets, EvaluationSet())
        pairs = (_pair(text, data.labels, model.heads.classes) for text in mapping or ())
        data = data.mapped(dict(pairs))
        score = hands_free_report_on if hands_free else report_on
        report = score(project, model, data, device, reporter.progress)
    print(json.dumps(report.as_json()) if as_json else _table(report))
    for note in (*data.calibrations, *report.cautions):
        say(note)
    if report_folder:
        say(f"Wrote {write_report(report, report_folder)}")


def _pair(text: str, labels: Sequence[str], classes: Sequence[str]) -> tuple[str, str]:
    """Either name may itself hold an equals sign."""
    known_labels, known_classes = ({*map(class_key, each)} for each in (labels, classes))
    splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
    for label, name in splits:
        if class_key(label) in known_labels and class_key(name) in known_classes:
            return label, name
    raise UserError(
        f"--map {text} should be LABEL=CLASS. The data's labels are {_some(labels)}. "
        f"The model's classes are {_some(classes)}."
    )


def _some(names: Sequence[str]) -> str:
    return shortened(", ".join(names), 600)


def _table(report: "Report") -> str:
    lines = [f"{report.title} on {report.split}", ""]
    lines += [f"{title:<18}{value:>7}  {count}" for title, value, count in report.figures]
    if classes := report.classes:
        width = len(report.recall_title) + 1
        lines += ["", f" {report.recall_title}  Samples  Class"]
        lines += [f"{percent(c.recall):>{width}}  {c.size:>7,}  {c.name}" for c in classes]
    return "\n".join(lines)
