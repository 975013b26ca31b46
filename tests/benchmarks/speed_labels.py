"""Reading each format of labels, on a usual number of frames and on ten times as many."""

import os
import time

from core.cameras.camera import Calibration
from core.project.project import Project
from tests.benchmarks.scenes import TABLE
from tests.benchmarks.table import Row
from tests.core.project.making import record
from tests.training.datasets import label_files as tools
from training.datasets.label_files.coco_format import POLYGONS_FILE
from training.datasets.planning import plan_import
from training.datasets.reading import read_dataset
from training.exports import export_coco

FRAMES = 100
FORMATS = {
    "CVAT's COCO, with compressed masks": tools.cvat,
    "Label Studio's COCO, with polygons": tools.label_studio,
    "Roboflow's COCO": tools.roboflow,
    "YOLO": tools.ultralytics,
    "Pascal VOC": tools.voc,
    "BOP, with masks": tools.bop_with_masks,
}


def measure(data, scratch):
    files = read_dataset(data / TABLE, select=lambda samples: samples[:1]).samples[0].files
    calibration = Calibration(1000, files.intrinsics)
    color, depth = (scratch / name for name in ("color.png", "depth.png"))
    color.write_bytes(files.color.read_bytes())
    depth.write_bytes(files.depth.read_bytes())

    def link(color_path, depth_path, _):
        for source, path in ((color, color_path), (depth, depth_path)):
            path.parent.mkdir(parents=True, exist_ok=True)
            os.link(source, path)

    for title, write in FORMATS.items():
        seconds = []
        for count in (FRAMES, 10 * FRAMES):
            write(
                root := scratch / f"{write.__name__}{count}",
                tools.Frames(range(count), (640, 480), link),
            )
            start = time.process_time()
            assert len(read_dataset(root, calibration).frames) == count
            seconds.append(time.process_time() - start)
        yield growth(f"Reading {title}", *seconds)
    yield growth("Planning corrections", *(correcting(scratch, n) for n in (FRAMES, 10 * FRAMES)))


def correcting(scratch, count):
    """Every frame comes back without its pictures, and with its first label renamed."""
    record(project := Project(scratch / f"project{count}"), ["mug", "cap"], count)
    labels = export_coco(project, scratch / f"out{count}").folder / POLYGONS_FILE
    back = tools.put(scratch / f"back{count}/result.json", labels.read_text().replace("mug", "cup"))
    start = time.process_time()
    assert len(plan_import(project, read_dataset(back, project=project)).revisions) == count
    return time.process_time() - start


def growth(what, usual_s, tenfold_s):
    detail = f"{tenfold_s:.2f} against {usual_s:.2f} s of CPU"
    return Row(
        f"{what}: {10 * FRAMES:,} frames against {FRAMES}", tenfold_s / usual_s, "×", detail=detail
    )
