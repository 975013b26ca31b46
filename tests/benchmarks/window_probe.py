"""Measures the real window from inside, in a process of its own that starts as the app does.

python -m tests.benchmarks.window_probe SCENARIO CAMERA PROJECT SECONDS prints one JSON object.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import time
import traceback
from dataclasses import replace
from pathlib import Path

ON_TIME_S = 0.060
HEARTBEAT_MS = 5
BARS_PATIENCE_S = 5
OFF_SCREEN = {"QT_QPA_PLATFORM": "offscreen"}


def probe(scenario, camera, project, seconds=0):
    """Times in the answer whose names end in _at count from the start of the process."""
    command = [sys.executable, "-m", __name__, scenario, str(camera), str(project), str(seconds)]
    screen = {} if os.environ.get("DISPLAY") or sys.platform != "linux" else OFF_SCREEN
    began = time.time()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, env=os.environ | screen)
    found = json.loads(output.stdout) | {"ended_at": time.time()}
    return {key: value - began if key.endswith("_at") else value for key, value in found.items()}


def run_loop(seconds=120, until=None):
    """Qt's own loop, which unlike a polling one sleeps when there is nothing to do."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, limit, check = QEventLoop(), QTimer(singleShot=True), QTimer()
    limit.setTimerType(Qt.TimerType.PreciseTimer)
    limit.timeout.connect(loop.quit)
    limit.start(round(1000 * seconds))
    check.timeout.connect(lambda: until() and loop.quit())
    if until:
        check.start(HEARTBEAT_MS)
    loop.exec()
    assert until is None or until(), "waited in vain"


def memory_mb():
    import psutil

    process = psutil.Process()
    return sum(each.memory_info().rss for each in (process, *process.children(True))) / 1e6


def cpu_percent(seconds):
    began = time.process_time()
    run_loop(seconds)
    return 100 * (time.process_time() - began) / seconds


def watch(window, seconds):
    from PySide6.QtCore import Qt, QTimer

    live, latencies, beats = window.bench.live, [], [time.perf_counter()]
    heartbeat = QTimer(interval=HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
    heartbeat.timeout.connect(lambda: beats.append(time.perf_counter()))
    heartbeat.start()
    connection = live.reached_screen.connect(lambda latency: latencies.append(latency))
    first = live.snapshot.captured.number
    cpu = cpu_percent(seconds)
    live.disconnect(connection)
    captured = live.snapshot.captured.number - first
    return {
        "fps": len(latencies) / seconds,
        "on_time": 100 * min(sum(each <= ON_TIME_S for each in latencies) / captured, 1),
        "latency_ms": 1000 * statistics.median(latencies),
        "stall_ms": 1000 * max(b - a for a, b in itertools.pairwise(beats)),
        "cpu": cpu,
        "memory_mb": memory_mb(),
        "objects": len(live.snapshot.view.tracks),
    }


def start(window, seconds):
    times, live = {}, window.bench.live
    live.reached_screen.connect(lambda _: times.setdefault("picture_at", time.time()))
    run_loop(until=lambda: window.object_panel.bars.classes)
    return times | {"names_at": time.time()}


def warm_up(window):
    run_loop(until=lambda: window.object_panel.bars.classes and not window.bench.models.work.busy)
    run_loop(until=lambda: window.bench.segmenter.is_ready)
    run_loop(2)


def steady(window, seconds):
    warm_up(window)
    found = watch(window, seconds)
    for key in window.views.keys[1:]:
        window.views.toggle(key)
    return found | {"one_view_cpu": watch(window, seconds / 4)["cpu"]}


def paused(window, seconds):
    warm_up(window)
    window.bench.camera.feed.pause()
    run_loop(1)
    return {"cpu": cpu_percent(seconds)}


def training(window, seconds):
    from training.jobs.queue import JobQueue
    from training.recipes.files import dump_recipe, load_recipe

    warm_up(window)
    queue = JobQueue(window.bench.projects.project)
    job = queue.train(dump_recipe(load_recipe("finetune")), "Benchmark", "cpu")
    try:
        points = queue.folder(job.id).points
        while queue.find(job.id).state.ongoing and not (points.exists() and points.stat().st_size):
            run_loop(1)
        return watch(window, seconds) | {"job": queue.find(job.id).status_text}
    finally:
        queue.cancel(job)


def recording(window, seconds):
    warm_up(window)
    bench = window.bench
    for track in bench.live.snapshot.view.tracks[:3]:
        bench.boxes.name(track.id, f"part {track.id}")
    bench.collecting.record()
    early, late = watch(window, seconds / 4), watch(window, 3 * seconds / 4)
    status = bench.collecting.current.status()
    growth = late["memory_mb"] - early["memory_mb"]
    return late | {"saved": status.saved, "dropped": status.dropped, "growth_mb": growth}


def teaching(window, seconds):
    warm_up(window)
    tracks = window.bench.live.snapshot.view.tracks[:3]
    return {"lessons": [teach(window, track.id, seconds) for track in tracks]}


def teach(window, track_id, seconds):
    """Seconds from letting go until the new model is in use, and until the bars show the class."""
    bench, name = window.bench, f"new {time.time()}"
    bench.collecting.teach(track_id, name)
    run_loop(seconds)
    released = time.perf_counter()
    bench.collecting.stop()
    run_loop(until=lambda: name in bench.models.model.heads.classes)
    in_use = time.perf_counter() - released
    give_up = time.perf_counter() + BARS_PATIENCE_S
    bars = window.object_panel.bars
    run_loop(until=lambda: name in bars.classes or time.perf_counter() > give_up)
    return in_use, time.perf_counter() - released if name in bars.classes else float("inf")


def correcting(window, seconds):
    """Seconds from "this is not X" until the box has lost that name, for three objects."""
    warm_up(window)
    bench, taken = window.bench, []
    named = [key for key, naming in bench.live.snapshot.namings.items() if naming.label]
    for track_id in named[:3]:
        bench.boxes.select(track_id, to_name=False)
        before, began = bench.models.model, time.perf_counter()
        name = bench.live.snapshot.label(track_id)
        window.corrections.deny.trigger()

        def is_done(before=before, track_id=track_id, name=name):
            return bench.models.model is not before and bench.live.snapshot.label(track_id) != name

        run_loop(until=is_done)
        taken.append(time.perf_counter() - began)
        run_loop(seconds)
    return {"corrections": taken}


def clicking(window, seconds):
    """Milliseconds from a click to its outline, for the first in a picture and a further one."""
    warm_up(window)
    bench, taken = window.bench, []
    bench.camera.feed.pause()
    for index in range(0, 30, 6):
        bench.camera.feed.seek(index)
        run_loop(seconds)
        x, y = bench.boxes.featured().region.box.centre
        looker = bench.live.pipeline._pipeline.looker
        looker.at(replace(bench.live.frame(), rgb=~bench.live.frame().rgb))  # so none is ready
        for click in bench.boxes.outline, lambda x, y: bench.boxes.refine(x + 3, y, True):
            done, began = [], time.perf_counter()
            connection = bench.boxes.selected.connect(lambda _, done=done: done.append(True))
            click(x, y)
            run_loop(until=lambda done=done: done)
            taken.append(1000 * (time.perf_counter() - began))
            bench.boxes.disconnect(connection)
            run_loop(0.3)
        bench.boxes.select(None)
    return {"first_ms": max(taken[::2]), "further_ms": max(taken[1::2])}


def appearing(window, seconds):
    """Seconds until the "newcomer", which is there for the second half of a recording, is named."""
    warm_up(window)
    live, middle, taken = window.bench.live, round(seconds * 30 / 2), []

    def named():
        return sum(each.label == "newcomer" for each in live.snapshot.namings.values())

    for _ in range(3):
        run_loop(until=lambda: middle - 10 < live.frame().index < middle)
        before = named()
        run_loop(until=lambda: live.frame().index >= middle)
        began = live.snapshot.captured.arrived_s
        run_loop(until=lambda before=before: named() > before)
        taken.append(time.perf_counter() - began)
    return {"seconds": taken}


def soak(window, seconds):
    warm_up(window)
    return {"memory_mb": [watch(window, seconds / 30)["memory_mb"] for _ in range(30)]}


def main(scenario, camera, project, seconds):
    from PySide6.QtCore import QTimer

    import app.cli  # noqa: F401  (the app pays for this too)
    from app.window import launch
    from app.window.state.workers.pictures import DEFAULT_VIEWS

    window = launch.open_window(camera, None, Path(project), "cpu")
    window.resize(1366, 740)
    window.views.arrange(DEFAULT_VIEWS)

    def measure():
        try:
            found = globals()[scenario](window, float(seconds))
            print(json.dumps(found | {"closed_at": time.time()}))
        except Exception:
            traceback.print_exc()  # the window would only log it
        finally:
            window.close()

    QTimer.singleShot(0, measure)
    launch.run_until_closed(window)


if __name__ == "__main__":
    main(*sys.argv[1:])
