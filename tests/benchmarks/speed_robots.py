"""What the Python package adds to a frame, and how many frames pass through ROS 2."""

import multiprocessing
import os
import statistics
import time
from contextlib import closing
from dataclasses import astuple, replace

import fusionsight
from app.headless.runner import Runner
from core.cameras.capture.sources import make_camera
from core.cameras.capture.stream import frames
from core.cameras.demo import Simulation
from core.pipeline.ros2_publisher import Ros2Publisher
from core.project.project import Project
from tests.benchmarks.table import Row, median_ms
from tests.core.cameras.reading import wait_until
from tests.core.ros2.peers import Driver, Listener, number_of

FRAMES = 300


def measure(data, scratch):
    os.environ.update(ROS_LOCALHOST_ONLY="1", ROS_DOMAIN_ID="97", CYCLONEDDS_URI="")
    project = Project(scratch / "project")
    project.ensure_created()
    yield python_package(project)
    for size in ((640, 480), (1280, 720)):
        yield reading(size)
    yield publishing(project)


def python_package(project):
    """The same frames in turns, with no model, whose time is the same on both sides."""
    runner, table, pairs = Runner(project, "cpu"), Simulation(), []
    with fusionsight.Recognizer(project.folder) as recognizer:
        for index in range(FRAMES):
            frame = table.frame(index / 30)
            lens, start = astuple(frame.intrinsics), time.perf_counter()
            runner.step(frame)
            middle = time.perf_counter()
            recognizer.recognize(frame.rgb, frame.depth_mm, lens, time=frame.time_s)
            pairs.append((1000 * (time.perf_counter() - middle), 1000 * (middle - start)))
    outside, inside = map(statistics.median, zip(*pairs, strict=True))
    extra = statistics.median(each - other for each, other in pairs)
    detail = f"{outside:.2f} ms against {inside:.2f} ms; 640×480, seven objects"
    return Row("A frame through the Python package costs more", extra, "ms", None, 1, detail)


def drive(size, stop):
    frame, driver, start, number = Simulation(size=size).frame(0), Driver(), time.monotonic(), 0
    while not stop.wait(start + number / 30 - time.monotonic()):
        driver.send(frame, number)
        number += 1


def reading(size):
    """From a driver in another process, through the camera's child."""
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    driver = context.Process(target=drive, args=(size, stop))
    driver.start()
    try:
        with closing(frames(make_camera("ros2"), print)) as stream:
            arrivals = filter(None, stream)
            numbers = [number_of(next(arrivals).header.stamp_ns) for _ in range(FRAMES)][30:]
    finally:
        stop.set()
        driver.join()
    sent = numbers[-1] - numbers[0] + 1
    what = "ROS 2 frames read of 30 a second, {}×{}".format(*size)
    return Row(what, 30 * len(numbers) / sent, "fps", detail=f"{len(numbers)} of {sent}")


def publishing(project):
    result = Runner(project, "cpu").step(replace(Simulation().frame(0), time_s=time.time()))
    listeners = [
        Listener("rt/fusionsight/detections_2d", "vision_msgs/msg/Detection2DArray"),
        Listener("rt/fusionsight/detections_3d", "vision_msgs/msg/Detection3DArray"),
        Listener("rt/fusionsight/markers", "visualization_msgs/msg/MarkerArray"),
    ]
    with closing(Ros2Publisher("ros2")) as publisher:
        (cost_ms,) = median_ms(lambda: publisher.send(result))
        wait_until(lambda: all(each.messages() for each in listeners))
    return Row("Publishing seven objects on all three ROS 2 topics", cost_ms, "ms")
