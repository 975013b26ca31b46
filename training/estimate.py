"""How long a recipe will take here. It is timed in a child process, which keeps torch out."""

import subprocess
import tempfile
from pathlib import Path

from core.errors import UserError
from core.processes import child_environment, module_command
from core.progress import Progress, quietly
from core.project.project import Project
from training.jobs.launch import end_tree
from training.order import Order
from training.recipe import Recipe

POLL_S = 0.1


def estimate_seconds(
    project: Project, recipe: Recipe, device: str = "auto", progress: Progress = quietly
) -> float:
    """Stopping early, or features that are already cached, make the real run shorter."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch, "order.json").write_bytes(Order(recipe=recipe).model_dump_json().encode())
        with subprocess.Popen(
            module_command("training.timing", project.folder, device, scratch),
            env=child_environment() | {"PYTHONIOENCODING": "utf-8"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as child:
            try:
                result, complaints = _wait(child, progress)
            finally:
                if child.poll() is None:
                    end_tree(child.pid)
    if child.returncode:
        raise UserError((complaints.splitlines() or ["The recipe could not be timed."])[-1])
    return float(result)


def _wait(child: "subprocess.Popen[str]", progress: Progress) -> tuple[str, str]:
    while True:
        progress("Timing this machine", 0, 0)
        try:
            return child.communicate(timeout=POLL_S)
        except subprocess.TimeoutExpired:
            continue
