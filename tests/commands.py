"""Running FusionSight's commands as a user does, in a process of their own."""

import subprocess
import sys
from pathlib import Path

MAIN = Path(__file__).parents[1] / "main.py"


def command_line(*arguments):
    return [sys.executable, str(MAIN), *map(str, arguments)]


def run(*arguments, **options):
    """Run a command that must succeed."""
    result = _run(arguments, options)
    assert result.returncode == 0, result.stderr
    return result


def refusal(*arguments, **options):
    """Run a command that must fail with a message, and return the message."""
    result = _run(arguments, options)
    assert result.returncode != 0, result.stdout
    assert "Traceback" not in result.stderr, result.stderr
    return result.stderr


def _run(arguments, options):
    return subprocess.run(
        command_line(*arguments), capture_output=True, encoding="utf-8", check=False, **options
    )
