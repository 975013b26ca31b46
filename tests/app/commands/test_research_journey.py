"""A researcher's afternoon, through the commands alone."""

import json
import subprocess

import pytest

from tests.commands import command_line, run

RECIPE = """
based_on = "finetune"
[augmentation]
noise = 0.0
[stages.depth]
iterations = 30
batch_size = 4
"""


@pytest.mark.slow
def test_import_compare_encodings_change_a_recipe_interrupt_resume_and_report(
    data, kitchen_scene, thinned, tmp_path
):
    project = ["--project", tmp_path / "project"]
    on_cpu = ["--device=cpu", *project]
    objects, splits = (
        data / "washington-objects",
        data / "washington-depth-300/testinstance_ids.txt",
    )
    for dataset in (objects, thinned(kitchen_scene, 20)):
        run("import", dataset, *project)

    crossval = ["crossval", splits.parent, "--splits", splits, *on_cpu]
    normals = json.loads(run(*crossval, "--json").stdout)
    gray = [*crossval, "--set", "architecture.depth.encoding=gray", "--trial", 3]
    table = run(*gray).stdout
    assert (len(normals["trials"]), normals["accuracy"]["color"]) == (10, None)
    assert normals["accuracy"]["depth"] > 0.7
    assert all(part in table for part in ("Trial 3", "498", "102", "Eitel 2015, jet", "83.8 ± 2.7"))

    (tmp_path / "mine.toml").write_text(RECIPE)
    train = ["train", "--recipe", tmp_path / "mine.toml", "--classes", "apple, ball", *on_cpu]
    with subprocess.Popen(command_line(*train), stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Training: depth"))
        process.kill()
    resumed = run("train", "--resume", *on_cpu).stdout
    assert all(part in resumed for part in ("(mine)", "2 classes", "interrupted", "now active"))

    run("evaluate", objects, "--report", tmp_path / "report", *on_cpu)
    (page,) = (tmp_path / "report").glob("*.html")
    assert all(part in page.read_text(encoding="utf-8") for part in ("mine", "apple", "211"))
