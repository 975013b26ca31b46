"""The same labelled frames, laid out as each tool writes them."""

import json
from typing import NamedTuple

import numpy as np
from PIL import Image
from pycocotools import mask as coco_masks

from core.frame import Box
from tests.core.project.making import LENS
from tests.training.datasets.making import write_pair

NAMES = ["mug", "茶碗 2"]
OBJECTS = [(0, Box(4, 6, 24, 30)), (1, Box(30, 10, 62, 44))]


class Frames(NamedTuple):
    numbers: range = range(2)
    size: tuple = (64, 48)
    write: object = write_pair  # of a colour file, a depth file and a number


def lower_half(box):
    """As a polygon. Its mask is `half_mask`."""
    middle = box.top + box.height // 2
    return [box.left, middle, box.right, middle, box.right, box.bottom, box.left, box.bottom]


def half_mask(box):
    mask = np.zeros((box.height, box.width), bool)
    mask[box.height // 2 :] = True
    return mask


def whole_mask(box, size):
    mask = np.zeros(size[::-1], np.uint8, order="F")
    mask[box.slices] = half_mask(box)
    return mask


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return path


def put_coco(path, names, frames, shapes, **rest):
    """`shapes` gives the annotations of an object's box."""
    width, height = frames.size
    labelled = [(i, n, s) for i in range(len(names)) for n, box in OBJECTS for s in shapes(box)]
    content = {
        "images": [
            {"id": id, "file_name": name, "width": width, "height": height}
            for id, name in enumerate(names)
        ],
        "categories": [{"id": id, "name": name} for id, name in enumerate(NAMES)],
        "annotations": [
            {"id": id, "image_id": image, "category_id": number, "iscrowd": 0} | shape
            for id, (image, number, shape) in enumerate(labelled)
        ],
    }
    put(path, json.dumps(content | rest))


def bbox(box):
    return {"bbox": [box.left, box.top, box.width, box.height]}


def cvat(root, frames):
    def shapes(box):
        runs = coco_masks.encode(whole_mask(box, frames.size))
        runs["counts"] = runs["counts"].decode()
        return [bbox(box) | {"segmentation": runs, "iscrowd": 1, "attributes": {"occluded": False}}]

    for n in frames.numbers:
        frames.write(root / f"images/default/{n}_rgb.png", root / f"depth/{n}_depth.png", n)
    names = [f"{n}_rgb.png" for n in frames.numbers]
    put_coco(root / "annotations/instances_default.json", names, frames, shapes)
    put(root / "annotations/captions_default.json", '{"images": 0, "annotations": "categories"}')


def label_studio(root, frames):
    def shapes(box):
        half = box._replace(top=lower_half(box)[1])
        return [bbox(box) | {"segmentation": []}, bbox(half) | {"segmentation": [lower_half(box)]}]

    for n in frames.numbers:
        frames.write(root / f"images/0a1b2c3d-{n}.png", root / f"depth/{n}.png", n)
    names = [f"..\\..\\media\\upload\\1\\0a1b2c3d-{n}.png" for n in frames.numbers]
    put_coco(root / "result.json", names, frames, shapes, info={"contributor": "Label Studio"})


def roboflow(root, frames):
    def shapes(box):
        return [{"bbox": [f"{v}.00" for v in bbox(box)["bbox"]], "segmentation": [lower_half(box)]}]

    for split, numbers in (("train", frames.numbers[:-1]), ("valid", frames.numbers[-1:])):
        names = {n: f"frame-{n}-color_png.rf.{n:032x}.png" for n in numbers}
        for n, name in names.items():
            frames.write(root / split / name, root / f"depth/frame-{n}.depth.png", n)
        put_coco(root / split / "_annotations.coco.json", [*names.values()][::-1], frames, shapes)


def yolo_rows(frames):
    for number, box in OBJECTS:
        fractions = np.divide([*box.centre, box.width, box.height], frames.size * 2)
        yield f"{number} {' '.join(f'{each:.6f}' for each in fractions)}\n"


def ultralytics(root, frames):
    """Its splits use the same names for different frames."""
    for n in frames.numbers:
        name = f"{'val' if n % 2 else 'train'}/{n // 2}"
        frames.write(root / f"images/{name}.png", root / f"depth/{name}.png", n)
        put(root / f"labels/{name}.txt", "".join(yolo_rows(frames)))
    put(root / "data.yaml", f"path: /gone\ntrain: images/train\nnames: {NAMES}\n")


def darknet(root, frames):
    for n in frames.numbers:
        frames.write(root / f"obj_train_data/{n}.png", root / f"obj_train_data/{n}_depth.png", n)
        put(root / f"obj_train_data/{n}.txt", "".join(yolo_rows(frames)))
    put(root / "obj.names", "\r\n".join(NAMES))
    put(root / "train.txt", "data/obj_train_data/0.png")


def voc(root, frames, corners=lambda box: (box.left + 1, box.top + 1, box.right, box.bottom)):
    box_form = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
    objects = "".join(
        f"<object><name>{NAMES[number]}</name>{box_form.format(*corners(box))}</object>"
        for number, box in OBJECTS
    )
    for n in frames.numbers:
        frames.write(root / f"JPEGImages/{n}.png", root / f"DepthImages/{n}.png", n)
        text = f"<annotation><filename>before renaming.jpg</filename>{objects}</annotation>"
        put(root / f"Annotations/{n}.xml", text)


def cvat_voc(root, frames):
    voc(root, frames, lambda box: map(float, box))


def bop(root, frames, lens=LENS):
    """The third object is all but hidden, and the fourth wholly."""
    scene = root / "test/000048"
    views = [{"bbox_visib": [*box[:2], box.width - 1, box.height - 1]} for _, box in OBJECTS]
    views += [{"bbox_visib": [1, 1, 2, 2], "visib_fract": 0.05}, {"bbox_visib": [-1] * 4}]
    for n in frames.numbers:
        frames.write(scene / f"rgb/{n:06d}.png", scene / f"depth/{n:06d}.png", n)
    for name, entry in {
        "gt": [{"obj_id": number, "cam_t_m2c": [0, 0, 1]} for number in (1, 2, 3, 4)],
        "gt_info": views,
        "camera": {"cam_K": [lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1], "depth_scale": 1},
    }.items():
        put(scene / f"scene_{name}.json", json.dumps(dict.fromkeys(frames.numbers, entry)))
    return scene


def bop_with_masks(root, frames, lens=LENS):
    (masks := bop(root, frames, lens) / "mask_visib").mkdir()
    for place, (_, box) in enumerate(OBJECTS):
        picture = Image.fromarray(np.ascontiguousarray(whole_mask(box, frames.size)) * 255)
        for n in frames.numbers:
            picture.save(masks / f"{n:06d}_{place:06d}.png")
