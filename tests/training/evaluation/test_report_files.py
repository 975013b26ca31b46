import base64
import csv
import io
import json
from html.parser import HTMLParser

import pytest
from PIL import Image

from core.system.errors import UserError
from tests.disks import kill_while_writing
from tests.training.verdicts import many_classes, report_of
from training.evaluation.mistakes import MISTAKES_SHOWN
from training.evaluation.report_files import write_report

AWKWARD = ["=1+1", "<b>mug</b>", '"><script>alert(1)</script>', "茶碗", "a;=2,b", "{{ 7 * 7 }}"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as table:
        return list(csv.reader(table))


def test_the_files_agree_with_each_other(tmp_path):
    outcomes = [("mug", "mug"), ("mug", "cap"), ("mug", "mug"), ("bowl", "bowl"), (None, "mug")]
    folder = tmp_path / "réport 1"
    page = Page(write_report(report_of(tmp_path, outcomes, shortened=True), folder))

    assert json.loads((folder / "report.json").read_text())["accuracy"]["fused"] == 0.75
    assert "Fused75.0%of 4 samples" in page.text
    assert "5 samples from bench" in page.text
    assert "Shortened run" in page.text
    assert rows(folder / "classes.csv")[1:] == [
        ["bowl", "1", "1.0", ""],
        ["mug", "3", "0.666667", "cap"],
    ]
    assert rows(folder / "confusion.csv") == [
        ["true class / named as", "bowl", "mug", "cap"],
        ["bowl", "1", "0", "0"],
        ["mug", "0", "2", "1"],
    ]
    assert len(rows(folder / "samples.csv")) == 1 + len(outcomes)


def test_names_stay_text(tmp_path):
    outcomes = list(zip(AWKWARD, [*AWKWARD[1:], AWKWARD[0]], strict=True))
    page = Page(write_report(report_of(tmp_path, outcomes), tmp_path))

    assert all(name in page.text for name in [*AWKWARD, "<i>mine</i>"])
    assert not {"script", "i"} & set(page.tags)
    assert set(json.loads((tmp_path / "report.json").read_text())["recall"]) == set(AWKWARD)
    for name in ("classes.csv", "confusion.csv", "samples.csv"):
        cells = {cell for row in rows(tmp_path / name) for cell in row}
        assert {"'=1+1", *AWKWARD[1:]} <= cells
        assert "=1+1" not in cells


@pytest.mark.parametrize(("classes", "pictures"), [(1, 0), (500, MISTAKES_SHOWN)])
def test_the_page_stands_alone_and_stays_small(tmp_path, classes, pictures):
    path = write_report(report_of(tmp_path, many_classes(classes)), tmp_path)
    page = Page(path)

    assert len(page.links) == pictures
    for link in page.links:
        content = base64.b64decode(link.removeprefix("data:image/jpeg;base64,"), validate=True)
        assert Image.open(io.BytesIO(content)).format == "JPEG"
    assert page.tags.count("tr") == 1 + classes
    assert path.stat().st_size < 1_000_000


def test_data_with_no_taught_class_is_explained(tmp_path):
    page = Page(write_report(report_of(tmp_path, [(None, "mug")]), tmp_path))
    assert "knows none of these classes" in page.text
    assert "Untaught rejected100.0%" in page.text


@pytest.mark.parametrize("name", ["report.html", "report.json", "classes.csv", "samples.csv"])
def test_a_report_replaces_a_report_but_no_other_file(tmp_path, name):
    report, folder = report_of(tmp_path, [("mug", "mug")]), tmp_path / "out"
    write_report(report, folder)
    write_report(report, folder)
    (folder / name).write_text("mine")
    with pytest.raises(UserError, match="not a report's"):
        write_report(report, folder)
    assert (folder / name).read_text() == "mine"


def test_a_report_clears_what_a_killed_one_left(tmp_path):
    kill_while_writing(tmp_path / "out/samples.csv")
    write_report(report_of(tmp_path, [("mug", "mug")]), tmp_path / "out")
    assert not list((tmp_path / "out").glob(".*"))
