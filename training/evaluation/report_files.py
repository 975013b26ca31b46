"""Saving a report: one self-contained HTML page, with JSON and CSV beside it."""

import base64
import csv
import io
import json
from collections.abc import Iterable, Iterator
from importlib import resources
from pathlib import Path

import jinja2

from core.images import encode_color
from core.project.outputs import check_output
from core.system.disk import keep_reserve
from core.system.errors import UserError
from core.system.files import write_atomically
from core.system.wording import percent, shortened
from training.evaluation.mistakes import MISTAKES_SHOWN, Mistake
from training.evaluation.report import Report, Row

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# What each file of a report holds near its start, and a user's file of that name does not.
_MARKS = {
    "report.html": b"<title>FusionSight: model",
    "report.json": b'"taught_samples":',
    "classes.csv": b'"recall","most_mistaken_for"',
    "confusion.csv": b'"true class / named as"',
    "samples.csv": b'"taught","trained_on"',
}
_START_BYTES = 1024


def check_report_folder(folder: Path) -> None:
    """A report may replace an earlier report, and nothing else."""
    check_output(folder)
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file, but a report is a folder. Choose a new name.")
    for name, mark in _MARKS.items():
        path = folder / name
        if path.exists() and not (path.is_file() and mark in _start_of(path)):
            raise UserError(f"{path} already exists and is not a report's. Choose another folder.")


def write_report(report: Report, folder: Path) -> Path:
    """Returns the path of the page."""
    check_report_folder(folder)
    files = {
        "report.html": _page(report).encode(errors="replace"),
        "report.json": json.dumps(report.as_json(), indent=1).encode(),
        "classes.csv": _csv(_class_rows(report)),
        "confusion.csv": _csv(_confusion_rows(report)),
        "samples.csv": _csv(report.sample_rows()),
    }
    keep_reserve(folder, sum(map(len, files.values())))
    for name, content in files.items():
        write_atomically(folder / name, content)
    return folder / "report.html"


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_START_BYTES)


def _page(report: Report) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"percent": percent, "picture": _data_url, "shortened": shortened}
    template = (resources.files("resources") / "report" / "report.html").read_text("utf-8")
    return environment.from_string(template).render(
        report=report,
        classes=report.classes,
        places={name: place for place, name in enumerate(report.names)},
        mistakes=report.mistakes,
        mistakes_shown=MISTAKES_SHOWN,
    )


def _data_url(mistake: Mistake) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(encode_color(mistake.thumbnail())).decode()


def _class_rows(report: Report) -> Iterator[Row]:
    yield "class", "samples", "recall", "most_mistaken_for"
    for each in report.classes:
        yield each.name, each.size, round(each.recall, 6), each.mistaken_for


def _confusion_rows(report: Report) -> Iterator[Row]:
    names = report.names
    yield "true class / named as", *names
    for each in report.classes:
        yield each.name, *(each.named[name] for name in names)


def _csv(rows: Iterable[Row]) -> bytes:
    """All text is quoted, lest a spreadsheet that splits at semicolons find a formula inside."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the mark.


def _inert(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
