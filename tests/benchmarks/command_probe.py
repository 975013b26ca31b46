"""Timing a command in a process of its own."""

import statistics
import subprocess
import time
from contextlib import suppress

import psutil

from core.cameras.folders.replay import READ_AHEAD
from tests.commands import command_line


def watched(*arguments, env=None):
    """Seconds, and the peak resident megabytes of the command and its children together."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command_line(*arguments), stdout=subprocess.DEVNULL, env=env) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def output_pace(*arguments):
    """Seconds to the first line, and lines a second from then on, as medians of three runs."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command_line(*arguments), **pipes) as child:
            times = [time.perf_counter() - start for _ in child.stdout]
        assert child.returncode == 0
        steady = times[READ_AHEAD:]  # earlier frames were decoded during the start
        runs.append((times[0], (len(steady) - 1) / (steady[-1] - steady[0])))
    return [statistics.median(each) for each in zip(*runs, strict=True)]
