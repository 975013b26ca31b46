"""Failing without a camera, frames from the child, long runs, quitting, and long folders."""

import os
import subprocess
import time
from contextlib import closing, suppress

import psutil

from core.cameras.camera import CameraError, CameraSettings
from core.cameras.folders.layouts import list_frames
from core.cameras.host.hosted import HostedCamera
from tests.benchmarks.table import Row
from tests.commands import command_line, refusal
from tests.core.cameras.folders.making import described, save_frames
from tests.core.cameras.reading import PATIENCE_S, wait_until
from tests.core.cameras.stand_ins import faulty, kinect2_scene

FRAMES, RECONNECTS = 10_000, 50


def measure(data, scratch):
    for camera in ("kinect", "realsense"):
        start = time.perf_counter()
        refusal("recognize", "--camera", camera)
        yield Row(f"`--camera {camera}` fails with the remedy", since(start), "s", at_most=3)
    yield frame_cost(scratch / "fault")
    yield from long_run(scratch / "fault")
    yield quitting()
    yield listing(scratch)


def since(start):
    return time.perf_counter() - start


def frame_cost(switch, count=150):
    """At a camera's pace, when the caches are cold, and over all threads of this process."""
    with closing(HostedCamera(faulty.hardware(), str(switch), CameraSettings())) as camera:
        camera.open()
        held = [camera.read(PATIENCE_S) for _ in range(3)]
        start = time.process_time()
        for _ in range(count):
            held = [*held[1:], camera.read(PATIENCE_S)]
        cost_ms = (time.process_time() - start) / count * 1000
    what = "A 640×480 frame from the child costs the main process"
    return Row(what, cost_ms, "ms", at_most=1, detail=f"CPU time, mean of {count} at 30 fps")


def long_run(switch):
    this, usage = psutil.Process(), []
    with closing(HostedCamera(faulty.hardware(), str(switch), CameraSettings(rate=300))) as camera:
        for _ in range(RECONNECTS + 1):
            switch.write_text("")
            camera.open()
            for _ in range(FRAMES // RECONNECTS):
                camera.read(PATIENCE_S)
            usage.append((this.memory_info().rss / 1e6, this.num_fds()))
            switch.write_text("exit")
            with suppress(CameraError):
                camera.read(PATIENCE_S)
    what = f"over {FRAMES:,} frames and {RECONNECTS} reconnects"
    (first_mb, first_files), (last_mb, last_files) = usage[0], usage[-1]
    yield Row(f"Growth of memory {what}", last_mb - first_mb, "MB", at_most=5)
    yield Row(f"Growth of open files {what}", last_files - first_files, at_most=0)


def quitting():
    environment = {
        **os.environ,
        "QT_QPA_PLATFORM": "offscreen",
        "PYTHONPATH": kinect2_scene.binding_folder("freenect2"),
        "KINECT2_CONDITION": "hold the GIL",
    }
    command = command_line("--camera", "kinect2")
    with psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL) as app:
        wait_until(lambda: any(child.cpu_times().user > 3 for child in app.children()))
        start = time.perf_counter()
        app.terminate()  # which closes the window as its close button does
        assert app.wait(PATIENCE_S) == 0
        return Row("Quitting while a driver hangs", since(start), "s", at_most=2)


def listing(scratch):
    seconds = []
    for count in (2_000, 20_000):
        folder = described(save_frames(scratch / str(count), numbers=[0]))
        for number in range(1, count):
            for kind in ("color", "depth"):
                os.link(folder / f"0_{kind}.png", folder / f"{number}_{kind}.png")
        start = time.process_time()
        assert len(list_frames(folder).frames) == count
        seconds.append(time.process_time() - start)
    detail = f"{seconds[1]:.2f} s against {seconds[0]:.2f} s"
    return Row("Listing 20,000 frames against 2,000", seconds[1] / seconds[0], "×", detail=detail)
