"""A project's labels, written for other tools."""

from training.exports.coco import export_coco
from training.exports.yolo import export_yolo

__all__ = ["export_coco", "export_yolo"]
