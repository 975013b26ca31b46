"""Each reader of other tools' files, on a usual input and on ten times as much."""

import json
import os
import time
import tracemalloc
from contextlib import closing, suppress

import cv2
import numpy as np
import OpenEXR

from core.cameras.camera import Calibration, EndOfFrames
from core.cameras.capture.sources import make_camera
from core.cameras.folders.calibration_files import stored_claims
from core.cameras.folders.layouts import list_frames
from tests.benchmarks.table import Row
from tests.core.cameras.bag_writing import ALIGNED, COLOR, Recorder
from tests.core.cameras.folders.making import save

FRAMES = 30


def measure(data, scratch):
    frame = list_frames(data / "tum-desk").frames[0].load()
    depth = frame.depth_mm
    small = cv2.resize(depth, (256, 192), interpolation=cv2.INTER_NEAREST)
    for what, suffix, scale, write in (
        ("16-bit PNG depth", "png", 1000, lambda path: save(path, depth)),
        ("`.raw` depth", "raw", 1000, depth.tofile),
        ("`.exr` depth", "exr", 1, lambda path: save_exr(path, depth / np.float32(1000))),
        ("256×192 depth", "png", 1000, lambda path: save(path, small)),
    ):
        given = Calibration(scale, frame.intrinsics)
        folders = [
            frames_folder(scratch / f"{what} {count}", frame.rgb, suffix, write, count)
            for count in (FRAMES, 10 * FRAMES)
        ]
        yield playing(f"A folder with {what}", folders, given)
    for what, suffix, options in (
        ("A ROS 1 `.bag`", ".bag", {}),
        ("A ROS 2 `.db3`", "", {}),
        ("An `.mcap`", "", {"storage": "MCAP"}),
        ("An `.mcap` of PNG images", "", {"storage": "MCAP", "compressed": True}),
        ("An `.mcap` that has to be aligned", "", {"storage": "MCAP", "space": "/camera/depth"}),
    ):
        name = what.replace(".", "")
        counts = FRAMES, 10 * FRAMES
        yield playing(
            what, [bag(scratch / f"{name}{n}{suffix}", frame, n, **options) for n in counts]
        )
    yield calibration_file(scratch)


def save_exr(path, metres):
    OpenEXR.File({}, {"Z": metres}).write(str(path))


def frames_folder(folder, rgb, suffix, write, count):
    first = save(folder / "0_color.jpg", rgb), folder / f"0_depth.{suffix}"
    write(first[1])
    for number in range(1, count):
        for path in first:
            os.link(path, path.with_name(path.name.replace("0", str(number), 1)))
    return folder


def bag(path, frame, count, storage="SQLITE3", compressed=False, space=ALIGNED):
    with Recorder(path, storage) as recorder:
        recorder.links(("color", "depth", (0.015, 0, 0), (0, 0, 0, 1)))
        recorder.info(COLOR, frame.intrinsics, frame.rgb.shape)
        recorder.info(space, frame.intrinsics, frame.rgb.shape, "depth")
        for number in range(count):
            recorder.image(COLOR, frame.rgb, number, compressed=compressed)
            recorder.image(space, frame.depth_mm, number, "depth", compressed)
    return path


def play(path, given):
    """The CPU seconds to open it and read it all."""
    start = time.process_time()
    with closing(make_camera(str(path), calibration=given)) as camera, suppress(EndOfFrames):
        camera.open()
        while True:
            camera.read(1)
    assert not camera.skipped
    return time.process_time() - start


def playing(what, paths, given=None):
    play(paths[0], given)  # which imports and compiles
    short_s, long_s = (play(path, given) for path in paths)
    tracemalloc.start()
    play(paths[1], given)
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    detail = (
        f"{short_s:.2f} s for {FRAMES} frames, {long_s:.2f} s and {peak_mb:.0f} MB for ten times"
    )
    return Row(f"{what}, per frame", long_s * 100 / FRAMES, "ms", detail=detail)


def calibration_file(scratch):
    seconds, entry = [], {"cam_K": [572.4, 0, 325.3, 0, 573.6, 242, 0, 0, 1], "depth_scale": 1}
    for count in (1_000, 10_000):
        (folder := scratch / f"scene {count}").mkdir()
        (folder / "scene_camera.json").write_text(json.dumps(dict.fromkeys(range(count), entry)))
        start = time.process_time()
        assert len(stored_claims(folder, folder)[0].by_frame) == count
        seconds.append(time.process_time() - start)
    detail = f"{seconds[1]:.2f} s against {seconds[0]:.2f} s"
    what = "A `scene_camera.json` of 10,000 frames against 1,000"
    return Row(what, seconds[1] / seconds[0], "×", detail=detail)
