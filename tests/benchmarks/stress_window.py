"""The window over a long time. This takes about 45 minutes."""

import os
import statistics

from tests.benchmarks.speed_window import taught_demo
from tests.benchmarks.table import Row
from tests.benchmarks.window_probe import probe

ACTIONS = 5000


def measure(data, scratch):
    yield from recording(scratch)
    yield from soaking(scratch)
    yield from walking(data, scratch)  # last, since the window remembers the panels that it hides


def walking(data, scratch):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from tests.app.window.leaks import left_running, running
    from tests.app.window.user import User
    from tests.app.window.walk import Walk, check_consistent

    folders = [taught_demo(scratch), scratch / "other"]
    scene = data / "washington-scenes-v2/scene_01"
    cameras = [scene, "demo", "demo:hand", data / "washington-scenes/table/table_1", "kinect"]
    before = running()
    errors = Walk(User(scene, folders[0]), cameras, folders, seed=0).take(ACTIONS)
    left = left_running(before)
    samples = sum(map(check_consistent, folders))
    what = f"Random walk of {ACTIONS:,} window actions"
    detail = "; ".join(sorted(set(map(repr, errors)))) or f"{samples:,} samples, all readable"
    yield Row(f"{what}: exceptions", len(errors), at_most=0, detail=detail)
    yield Row(f"{what}: threads and processes left", len(left), at_most=0)


def recording(scratch, seconds=120):
    found = probe("recording", "demo", taught_demo(scratch), seconds)
    what = f"Recording for {seconds} s in the window while recognising"
    detail = f"{found['saved']:,} saved"
    yield Row(f"{what}: dropped frames", found["dropped"], at_most=0, detail=detail)
    yield Row(f"{what}: growth of memory", found["growth_mb"], "MB", at_most=20)


def soaking(scratch, minutes=30):
    memory = probe("soak", "demo", taught_demo(scratch), 60 * minutes)["memory_mb"]
    growth = statistics.median(memory[-5:]) - statistics.median(memory[:5])
    yield Row(f"Window over {minutes} minutes: most memory", max(memory), "MB", at_most=800)
    yield Row(f"Window over {minutes} minutes: growth of memory", growth, "MB", at_most=20)
