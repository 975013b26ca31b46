"""The wheel, installed outside the checkout and used with no network, from a user's own folder."""

import ast
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from core.cameras.demo import Simulation
from core.engines import segmenters
from core.engines.choice import open_segmenter
from core.engines.cpu import compiled_folder
from core.models.architecture import STREAM_NAMES
from core.project.project import Project
from core.project.versions.store import ModelStore
from core.system.folders import cache_folder
from tests.commands import MAIN, run
from tests.core.project.making import record_simulation

CHECKOUT = MAIN.parent
PACKAGES = ("fusionsight", "app", "core", "training", "resources")
USERS_OWN = ("app.py", "core/__init__.py", "training/__init__.py", "resources/__init__.py")
NO_ROUTE = ["unshare", "--map-root-user", "--net"]
CAMERA_BINDINGS = {"pylibfreenect2"}  # used if the user has it; it cannot be had from PyPI

IMPORTING = """
import json, sys
path, modules = set(sys.path), set(sys.modules)
import fusionsight
print(json.dumps([list(set(sys.path) - path), list(set(sys.modules) - modules)]))
"""
# It runs the examples for robot builders: the first as it is, the others with one recogniser.
BUILDING_A_ROBOT = """
import json, shutil, sys
import numpy as np
modules = set(sys.modules)
project, camera, picture, first, *others = sys.argv[1:]
shutil.copytree(project, "my-project")
rgb, depth_mm, to_base = np.load(picture).values()
(fx, fy, cx, cy), seconds = (285, 285, 159.5, 119.5), 0.0
exec(first)
with fusionsight.Recognizer("my-project") as recognizer:
    exec("".join(others))
    result = recognizer.recognize(frame.rgb, frame.depth_mm, frame.intrinsics)
loaded = {name.partition(".")[0] for name in set(sys.modules) - modules} - sys.stdlib_module_names
print(json.dumps([sorted(heights.values()), [each.label for each in result.objects], [*loaded]]))
"""
QUEUEING = """
import pathlib, sys, time
import fusionsight
sys.path.insert(0, str(pathlib.Path(fusionsight.__file__).with_name("_source")))
from core.project.project import Project
from training.jobs.queue import JobQueue
queue = JobQueue(Project(pathlib.Path(sys.argv[1])))
job = queue.build_noise([])
while (job := queue.find(job.id)).state.ongoing:
    time.sleep(0.1)
print(job.state.succeeded or queue.log_tail(job))
"""


def traced(log):
    """-D leaves the command our own child, so that it can be signalled."""
    calls = "--trace=connect,sendto,sendmsg,sendmmsg,listen"
    return ["strace", "-DfAqq", "--seccomp-bpf", calls, "-o", str(log)]


def can_run(prefix):
    if not all(map(shutil.which, ("unshare", "strace"))):
        return False
    return subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode == 0


def install(folder):
    """Into an environment that borrows our dependencies, but not the checkout."""
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    alone = ["--no-deps", "--no-index"]
    subprocess.run(
        [*pip, "wheel", *alone, "--no-build-isolation", "-w", folder, CHECKOUT], check=True
    )
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    subprocess.run([*pip, "--python", folder, "install", *alone, *folder.glob("*.whl")], check=True)
    site = Path(paths["purelib"])
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return Path(paths["scripts"]), site


def add_users_modules(folder):
    for path in (folder / own for own in USERS_OWN):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("raise SystemExit('the wrong module')")


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def teach_in_the_window(command, project, options):
    """It learns a project's new samples by itself, once it shows a picture."""
    with subprocess.Popen(command, **options) as window:
        try:
            while window.poll() is None and ModelStore(project).active_id() is None:
                time.sleep(0.1)
        finally:
            window.terminate()


@pytest.fixture(scope="module")
def journey(tmp_path_factory, engine):
    folder = tmp_path_factory.mktemp("installed")
    scripts, site = install(folder / "environment")
    installed = {path.name.partition("-")[0] for path in site.iterdir() if path.suffix != ".pth"}
    for place in (folder, folder / "path", site):
        add_users_modules(place)
    before = contents(site)
    open_segmenter("cpu")
    networks = [compiled_folder(engine.streams, name) for name in STREAM_NAMES]
    for compiled in (*networks, *map(segmenters.compiled_folder, segmenters.PARTS)):
        shutil.copytree(compiled, folder / "cache" / compiled.relative_to(cache_folder()))

    log = folder / "calls.log"
    prefix = [*NO_ROUTE, *traced(log)] if can_run([*NO_ROUTE, *traced(log)]) else []
    unset = ("CI", "NUMBA_CACHE_DIR", "HF_HUB_OFFLINE")
    env = {key: value for key, value in os.environ.items() if key not in unset}
    env |= {"FUSIONSIGHT_HOME": str(folder / "home"), "FUSIONSIGHT_CACHE": str(folder / "cache")}
    options = {"cwd": folder, "env": env | {"PYTHONPATH": str(folder / "path")}}

    project = Project(folder / "project")
    simulation = Simulation(kinds=("ball", "box"), size=(320, 240))
    record_simulation(project, simulation, 4, lambda _, seen: [(o.kind, o.region) for o in seen])

    def command(*arguments):
        return [*prefix, scripts / "fusionsight", *arguments, "--project", project.folder]

    camera = "--camera", project.sessions()[0].folder
    teach_in_the_window(command(*camera), project, options)
    taught = ModelStore(project).active_id()
    trained = subprocess.check_output(command("train", "--job=job"), text=True, **options)
    boxes = ["--box={},{},{},{}".format(*seen.box) for seen in simulation.render(0)[1]]
    line = subprocess.check_output(command("recognize", *camera, *boxes, "--frames=1"), **options)
    return SimpleNamespace(
        site=site,
        installed=installed,
        project=project,
        simulation=simulation,
        python=lambda *words: subprocess.check_output(
            [scripts / "python", *words], text=True, **options
        ),
        before=before,
        taught=taught,
        trained=trained,
        objects=json.loads(line)["objects"],
        calls=log.read_text() if prefix else None,
    )


@pytest.mark.slow
def test_the_installed_command_opens_the_window_trains_and_recognises(journey):
    assert journey.taught == 1
    assert "2 classes" in journey.trained
    assert {each["label"] for each in journey.objects} == {"ball", "box"}


@pytest.mark.slow
def test_only_fusionsight_is_installed_and_importing_it_changes_nothing(journey):
    assert journey.installed == {"fusionsight"}
    path, modules = json.loads(journey.python("-c", IMPORTING))
    assert path == []
    assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names == {"fusionsight"}


@pytest.mark.slow
def test_the_module_runs_and_starts_the_cameras_processes(journey):
    def cameras(printed):
        return {each["camera"]: each["cause"] for each in json.loads(printed)}

    found = cameras(journey.python("-m", "fusionsight", "cameras", "--json"))
    assert found == cameras(run("cameras", "--json").stdout)


@pytest.mark.slow
def test_the_examples_for_robots_run_beside_the_users_own_modules(journey, tmp_path):
    frame, things = journey.simulation.render(0)
    np.savez(tmp_path / "a.npz", frame.rgb, frame.depth_mm, journey.simulation.camera_to_table(0))
    page = (CHECKOUT / "docs/robots.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    recording = Project(tmp_path / "recording")
    record_simulation(recording, Simulation(kinds=("duck",), size=(320, 240)), 1, lambda *_: [])
    arguments = (
        journey.project.folder,
        recording.sessions()[0].folder,
        tmp_path / "a.npz",
        *examples,
    )
    *printed, last = journey.python("-c", BUILDING_A_ROBOT, *arguments).splitlines()
    heights, labels, loaded = json.loads(last)
    assert sorted(line.split()[0] for line in printed) == ["ball", "box"]
    assert heights == pytest.approx([thing.size_m[2] for thing in things], abs=0.012)
    assert "new part" in labels
    assert set(loaded) <= {"fusionsight", "numpy"}
    assert (journey.site / "fusionsight/py.typed").exists()


@pytest.mark.slow
def test_a_background_job_runs(journey):
    assert journey.python("-c", QUEUEING, journey.project.folder) == "True\n"


@pytest.mark.slow
def test_every_resource_is_installed_and_nothing_is_written_beside_them(journey):
    source = journey.site / "fusionsight" / "_source"
    resources = [path for path in CHECKOUT.glob("resources/*/*") if path.suffix != ".pyc"]
    assert {path.suffix for path in resources} >= {".toml", ".svg", ".html", ".rules"}
    assert all((source / path.relative_to(CHECKOUT)).is_file() for path in resources)
    assert contents(journey.site) == journey.before


@pytest.mark.slow
def test_no_connection_is_attempted_and_no_port_is_opened(journey, tmp_path):
    if journey.calls is None:
        pytest.skip("needs strace and network namespaces")
    assert "AF_INET" not in journey.calls
    assert "listen(" not in journey.calls

    with socket.create_server(("127.0.0.1", 0)) as server:  # to show that one would be seen
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        command = [*traced(tmp_path / "log"), sys.executable, "-c", connect]
        subprocess.run(command, capture_output=True, check=True)
    assert "AF_INET" in (tmp_path / "log").read_text()


def imported_packages():
    for source in (path for name in PACKAGES for path in (CHECKOUT / name).rglob("*.py")):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    def normal(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    optional = [each for name in extras.keys() - {"test"} for each in extras[name]]
    declared = set(map(normal, project["dependencies"] + optional))
    providers = packages_distributions()
    foreign = set(imported_packages()) - {*sys.stdlib_module_names, *PACKAGES, *CAMERA_BINDINGS}
    undeclared = {
        name for name in foreign if declared.isdisjoint(map(normal, providers.get(name, [name])))
    }
    assert not undeclared
