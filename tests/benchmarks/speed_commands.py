"""Each command as a user runs it, start-up included, on a usual input and on ten times as much."""

from core.cameras.demo import TAUGHT_KINDS, Simulation
from core.project.project import Project
from tests.benchmarks.command_probe import output_pace, watched
from tests.benchmarks.scenes import KITCHEN, SCENES_V2, TABLE, default_engine
from tests.benchmarks.speed_engine import five_boxes
from tests.benchmarks.table import Row
from tests.commands import run
from tests.core.project.making import record_simulation

FRAMES = 100  # with six objects in each


def measure(data, scratch):
    default_engine()  # compiles, which only the training benchmark counts
    yield Row("`--help`", output_pace("--help")[0], "s", at_most=0.4)
    yield from recognizing(data, ["--project", scratch / "table"])
    usual, tenfold = (journey(scratch / str(count), count) for count in (FRAMES, 10 * FRAMES))
    for command, (seconds, megabytes) in usual.items():
        long_s, long_mb = tenfold[command]
        detail = f"{long_s:.1f} against {seconds:.1f} s, {long_mb:.0f} against {megabytes:.0f} MB"
        what = f"`{command}` on {10 * FRAMES:,} frames against {FRAMES}"
        yield Row(what, long_s / seconds, "×", at_most=10, detail=detail)


def recognizing(data, project):
    run("import", data / TABLE, *project)
    run("train", "--device=cpu", *project)
    recognize = "recognize", "--device=cpu", *project, "--camera"
    first_s, _ = output_pace(*recognize, data / KITCHEN, "--frames", 10)
    yield Row("`recognize`: first result from a cached model", first_s, "s", at_most=3)
    boxes = [f"--box={','.join(map(str, box))}" for box in five_boxes(data)[1]]
    for title, source, drawn in [
        ("Scenes v2", SCENES_V2, []),
        ("`table_1`", TABLE, []),
        ("Scenes v2 with five boxes", SCENES_V2, boxes),
    ]:
        _, rate = output_pace(*recognize, data / source, *drawn)
        yield Row(f"`recognize` on {title}, decoding included", rate, "fps")
    seconds, megabytes = watched("export", "onnx", project[1] / "model.onnx", *project)
    yield Row("`export onnx`", seconds, "s", detail=f"{megabytes:.0f} MB")


def journey(folder, frames):
    """The seconds and megabytes of each command, which works on what the earlier ones left."""
    source, project = recorded(Project(folder / "source"), frames), folder / "project"
    replay, cpu = ["--camera", source.sessions()[0].folder], "--device=cpu"
    steps = {
        "export coco": (source.folder, folder / "coco"),
        "export yolo": (source.folder, folder / "yolo"),
        "import": (project, folder / "coco"),
        "train": (project, cpu),
        "evaluate": (project, folder / "coco", cpu),
        "recognize": (project, *replay, cpu),
        "record": (folder / "again", *replay, "--label", "thing"),
        "noise": (project,),
    }
    return {
        command: watched(*command.split(), "--project", *arguments)
        for command, arguments in steps.items()
    }


def recorded(project, frames):
    def labelled(_, things):
        return [(thing.kind, thing.region) for thing in things]

    record_simulation(project, Simulation(kinds=TAUGHT_KINDS), frames, labelled, rate=30)
    return project
