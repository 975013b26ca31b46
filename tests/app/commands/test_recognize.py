import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from core.cameras.demo import Simulation
from core.project.project import Project
from tests.commands import MAIN, command_line, refusal, run
from tests.depth_only import depth_only, looking_closely, set_scene

FIELDS = {"id", "box", "label", "confidence", "scores", "position_m", "size_m"}


def recognize(project, *arguments):
    """Replay the project's own session."""
    camera = project.sessions()[0].folder
    return "recognize", "--camera", camera, "--project", project.folder, *arguments


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.slow
def test_from_import_to_recognition_on_real_scenes(table_scene, kitchen_scene, thinned, tmp_path):
    project = "--project", tmp_path / "project"
    run("import", thinned(table_scene, 8), *project)
    assert "contiguous stretch" in run("train", *project).stdout
    kitchen = thinned(kitchen_scene, 8)
    report = json.loads(run("evaluate", kitchen, *project, "--json").stdout)
    assert report["samples"] == 44
    assert report["accuracy"]["fused"] > 0.9
    depth_only(Project(tmp_path / "project"))
    replay = lines(run("recognize", "--camera", kitchen, "--box", "200,150,330,280", *project))
    assert [line["frame"] for line in replay] == list(range(12))
    assert all(
        [each["box"] for each in line["objects"]] == [[200, 150, 330, 280]] for line in replay
    )


def test_without_a_box_it_finds_names_and_locates(small_project):
    (line,) = lines(run(*recognize(looking_closely(small_project), "--frames", 1)))
    assert (line["frame"], line["status"], line["coordinates"]) == (0, "ok", "camera")
    assert all(each.keys() >= FIELDS for each in line["objects"])
    found = {each["label"]: each["position_m"] for each in line["objects"]}
    for thing in Simulation().render(0)[1]:
        position = found[None if thing.kind == "duck" else thing.kind]
        assert np.linalg.norm(np.subtract(position, thing.centre_m)) < 0.04


def test_it_follows_the_projects_settings(small_project):
    lifted = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 10), (0, 0, 0, 1))
    set_scene(small_project, transform=lifted)
    (line,) = lines(run(*recognize(small_project, "--frames", 1)))
    assert line["coordinates"] == "world"
    assert min(each["position_m"][2] for each in line["objects"]) > 10


@pytest.mark.slow
def test_a_live_cameras_first_line_is_fresh_even_while_kernels_compile(small_project, tmp_path):
    command = command_line("recognize", "--camera", "demo", "--project", small_project.folder)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "empty")}
    output = subprocess.check_output([*command, "--frames", "1"], env=environment)
    newest_kernel = max(path.stat().st_mtime for path in (tmp_path / "empty").rglob("*.nbc"))
    assert json.loads(output)["time"] > newest_kernel


def test_a_box_partly_outside_is_clipped(small_project):
    (line,) = lines(run(*recognize(small_project, "--frames", 1, "--box", "-20,400,90,900")))
    assert [each["box"] for each in line["objects"]] == [[0, 400, 90, 480]]


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ("5,5,7,7", "too small"),
        ("90,90,10,10", "inverted"),
        ("700,0,800,90", "outside"),
        ("1,2,3", "four"),
    ],
)
def test_a_bad_box_is_explained(small_project, box, cause):
    assert cause in refusal(*recognize(small_project, "--box", box))


def test_without_a_model_every_object_is_unknown_and_it_says_what_to_do(tmp_path):
    project = "--project", tmp_path / "new"
    result = run("recognize", "--camera", "demo", "--frames", 1, "--masks", *project)
    (line,) = lines(result)
    assert line["model"] is None
    assert [each["label"] for each in line["objects"]] == [None] * 7
    assert all(each["orientation"] and each["mask"]["counts"] for each in line["objects"])
    assert "`train`" in result.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(
    "end", [lambda child: child.send_signal(signal.SIGINT), lambda child: child.stdout.close()]
)
def test_it_ends_cleanly_on_ctrl_c_or_a_closed_pipe(small_project, end):
    command = command_line("recognize", "--camera", "demo", "--project", small_project.folder)
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run that was started in the background passes on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert json.loads(child.stdout.readline())["status"] == "ok"
        end(child)
        assert child.wait(20) == 0
        assert len(child.stderr.read().splitlines()) == 1  # which model and engine


def test_the_program_in_the_docs_finds_the_mug(small_project):
    page = (MAIN.parent / "docs/commands.md").read_text(encoding="utf-8")
    program = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    scripts = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    output = subprocess.check_output(
        [sys.executable, "-c", program, "--camera", "demo", "--project", small_project.folder],
        env=os.environ | {"PATH": scripts},
        text=True,
    )
    assert re.fullmatch(r"mug \d+ is at .* m\n", output)
