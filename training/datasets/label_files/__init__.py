"""Datasets whose labels lie in files that name their pictures: COCO, YOLO and Pascal VOC."""
