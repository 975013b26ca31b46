"""Opens a project's gallery in a fresh process that has the main window's modules loaded."""

import json
import os
import sys
import time
from pathlib import Path

import psutil
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from app.window.kit.theme import follow_system_theme
from core.project.project import Project
from tests.app.window.user import wait_until

SCREENS = 20


def in_view(gallery):
    """Rows are tried on a grid finer than the tiles."""
    area = gallery.viewport().rect()
    points = (QPoint(x, y) for x in range(0, area.width(), 90) for y in range(0, area.height(), 90))
    return {row for point in points if (row := gallery.indexAt(point).row()) >= 0}


def await_pictures(gallery):
    ids = [gallery.listed[row].id for row in wait_until(lambda: in_view(gallery), 60)]
    wait_until(lambda: all(map(gallery.thumbnails.get, ids)), 60)
    assert all(gallery.thumbnails.get(box_id).image for box_id in ids)
    return len(ids)


def main():
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    follow_system_theme(QApplication([]))
    process = psutil.Process()
    before, start, cpu_start = process.memory_info().rss, time.perf_counter(), time.process_time()
    from app.window.review.dialog import ReviewDialog

    dialog = ReviewDialog(Project(Path(sys.argv[1])))
    dialog.show()
    gallery = dialog.classes_page.gallery
    found = {"pictures": await_pictures(gallery), "samples": len(gallery.listed)}
    found |= {"seconds": time.perf_counter() - start, "cpu_s": time.process_time() - cpu_start}
    peak, bar = 0, gallery.verticalScrollBar()
    for screen in range(SCREENS):
        bar.setValue(bar.maximum() * (screen + 1) // SCREENS)
        await_pictures(gallery)
        peak = max(peak, process.memory_info().rss)
    print(json.dumps(found | {"memory_mb": (peak - before) / 1e6}))


if __name__ == "__main__":
    main()
