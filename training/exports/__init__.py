"""A project's labels, written for other tools."""

from training.exports.coco import export_coco
from training.exports.yolo import export_yolo

LABEL_FORMATS = {"coco": export_coco, "yolo": export_yolo}
