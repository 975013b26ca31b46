"""Everything between stored pixels and scores, as arrays that can be kept and compared.

`pinned/release` was made by release 6bead69: a project of three demo frames with its model, and
what that release computed from `pinned/view`. It never changes.

After raising a number in `core.models.definition`, run `python -m tests.core.models.pinning`. That
writes `pinned/current`, which then holds the new definition still.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import fields, replace
from functools import cache
from pathlib import Path

import numpy as np

from core import images
from core.depth.encodings import ENCODINGS
from core.engines.choice import open_engine
from core.finding.masks import mask_in_box
from core.frame import Box, Frame, Intrinsics, Region
from core.models import cues, definition
from core.models.architecture import STREAM_NAMES, StreamSpec
from core.models.inputs import canvas
from core.models.weights import pretrained_file
from core.project.project import Project
from core.project.versions.store import ModelStore
from training.recipes.files import load_recipe
from training.versions.opening import open_model

PINNED = Path(__file__).with_name("pinned")
RELEASE, CURRENT = PINNED / "release", PINNED / "current"


def whole_definition():
    return {**definition.REVISIONS, **definition.of_model(load_recipe("quick").architecture)}


def todays_pin():
    """The folder that was made under today's definition, if there is one. Parts may be new."""
    for path in RELEASE / "definition.json", CURRENT / "definition.json":
        if path.exists() and json.loads(path.read_text()).items() <= whole_definition().items():
            return path.parent
    return None


def pinned_model(pin, folder):
    store = ModelStore(released_project(folder))
    if pin == CURRENT:
        shutil.copytree(CURRENT / "model", store.folder / "2")
    return store.load(store.ids()[-1])


def released_project(folder):
    """A copy, with the pretrained weights that its model names, from the usual download."""
    shutil.copytree(RELEASE / "project", folder)
    card = json.loads((folder / "models/1/model.json").read_text())
    (folder / "models/weights").mkdir()
    for name in STREAM_NAMES:
        weights = pretrained_file(card["architecture"][name]["backbone"])
        shutil.copyfile(weights, folder / f"models/weights/{card['digests'][name]}.safetensors")
    return Project(folder)


@cache
def view():
    """A frame that the project does not hold, and the region of each kind of object in it."""
    folder = PINNED / "view"
    facts = json.loads((folder / "objects.json").read_text())
    depth = images.read_depth(folder / "depth.png", 1000)
    frame = Frame(images.read_color(folder / "color.png"), depth, Intrinsics(*facts["intrinsics"]))
    return frame, {
        kind: Region(Box(*box), images.read_mask(folder / f"{kind}.png"))
        for kind, box in facts["boxes"].items()
    }


def spoilt(frame, step):
    """Darker, burnt, grainy, blurred and short of depth, by 1 to 8 steps. All in whole numbers."""
    rgb, number = frame.rgb.astype(np.int64), np.arange(frame.depth_mm.size)
    scatter = (number * number % 10007 * 31 % 101).reshape(frame.depth_mm.shape)
    blurred = rgb
    for axis in (0, 1) * 2:
        shifts = range(-2 * step, 2 * step + 1)
        blurred = sum(np.roll(blurred, shift, axis) for shift in shifts) // len(shifts)
    grainy = rgb // 4 + (scatter[..., None] - 50) * step // 16 + 60
    colors = rgb // (2 * step), rgb * (4 + step) // 4, grainy, blurred
    sparse = replace(frame, depth_mm=frame.depth_mm * (scatter < 45 - 5 * step))
    return [*(replace(frame, rgb=each.clip(0, 255).astype(np.uint8)) for each in colors), sparse]


def cut_off(frame, box, gap):
    """The frame from `gap` pixels left of the box."""
    left = box.left - gap
    rgb, depth = (each[:, left:].copy() for each in (frame.rgb, frame.depth_mm))
    moved = Box(max(gap, 0), box.top, box.right - left, box.bottom)
    return Frame(rgb, depth, frame.intrinsics.shifted(left, 0)), Region(moved)


def sights():
    """What is scored: each object with its mask, then bare boxes, then harder cases."""
    frame, regions = view()
    mug = regions["mug"]
    found = [(frame, region) for region in regions.values()]
    found += [(frame, Region(region.box.grown(0.1))) for region in regions.values()]
    found += [(each, mug) for each in spoilt(frame, 5)]
    found += [(replace(frame, rgb=frame.rgb * 0), mug), cut_off(frame, mug.box, -15)]
    return [*found, (replace(frame, depth_mm=frame.depth_mm * 0), Region(mug.box))]


def measured_inputs():
    frame, regions = view()
    mug, bowl = regions["mug"], regions["bowl"]
    values = {}
    for kind, region in regions.items():
        left, top, right, bottom = region.box
        boxes = [region.box.grown(room / 10) for room in range(11)]
        boxes += [Box(left + cut, top, right, bottom) for cut in range(3, region.box.width // 2, 3)]
        for box in (each.intersection(frame.bounds) for each in boxes):
            mask = mask_in_box(frame, box)
            values[f"mask {kind} {[*box]}"] = np.zeros(1, bool) if mask is None else mask
    specs = [{"encoding": name, "mask": mask} for name in ENCODINGS for mask in (False, True)]
    specs += [{"crop": rule, "size": size} for rule in ("replicate", "warp") for size in (32, 128)]
    specs += [{"mask": True}, {"focus": True, "margin": 0.1}]
    for spec in specs:
        stream = StreamSpec(**{"backbone": "resnet18", "size": 64} | spec)
        values[f"picture {json.dumps(spec)}"] = canvas(frame, bowl, stream)
    cases = [(frame, region) for region in regions.values()]
    cases += [(each, r) for n in range(1, 9) for each in spoilt(frame, n) for r in (mug, bowl)]
    cases += [cut_off(frame, mug.box, gap) for gap in range(10)]
    for count in range(12):
        few = np.zeros_like(mug.mask)
        step = max(few.shape) // 32  # so that the cues see `count` points
        few[30 : 30 + step, 20 : 20 + step * count] = True
        cases.append((frame, Region(mug.box, few)))
    return values | {"cues": np.stack([cues.measure(*case) for case in cases])}


def measured_networks():
    """Those whose pretrained weights are not the default's, filled with a pattern."""
    import torch

    from core.models.network import Stream

    frame, regions = view()
    pattern = torch.tensor((np.arange(10007) ** 2 * 31 % 10007 / 10007 - 0.5).astype(np.float32))
    values = {}
    for backbone in "alexnet", "alexnet_gray", "vgg16":
        spec = StreamSpec(backbone=backbone, size=64)
        stream = Stream(spec).eval().requires_grad_(False)
        for weight in stream.parameters():
            tiled = pattern.repeat(weight.numel() // len(pattern) + 1)[: weight.numel()]
            weight.copy_(tiled.view(weight.shape) * (24 / weight[0].numel()) ** 0.5)
        features = stream(torch.from_numpy(canvas(frame, regions["mug"], spec)[None]))
        values[f"features {backbone}"] = features[:, :256].numpy()
    return values


def measured_scores(engine, heads):
    """By the live path, `Engine.score_regions`."""
    looks = [engine.score_regions(frame, [region], heads) for frame, region in sights()]
    scores = type(looks[0][0]).join([each for each, _ in looks])
    features = engine.features([seen[0] for _, seen in looks[:2]])
    values = {each.name: getattr(scores, each.name) for each in fields(scores)}
    values |= {f"features {name}": getattr(features, name) for name in STREAM_NAMES}
    close_calls = replace(scores, familiarity=np.linspace(-4, 3, len(scores)))
    return values | {"confidence": close_calls.confidence(), "strict margin": scores.margin(1)}


def pin_again(scratch):
    if todays_pin():
        sys.exit("This definition is pinned. If results have changed, raise a number in it first.")
    project = released_project(scratch / "project")
    model, store = open_model(project, 1, "cpu"), ModelStore(project)
    store.save(
        model.streams, model.heads, recipe="quick", samples=project.samples(), validation=None
    )
    scores = measured_scores(open_engine(model.streams, "cpu", exact=True), model.heads)
    shutil.rmtree(CURRENT, ignore_errors=True)
    shutil.copytree(store.folder / "2", CURRENT / "model")
    values = measured_inputs() | measured_networks() | scores
    np.savez_compressed(CURRENT / "expected.npz", **values)
    (CURRENT / "definition.json").write_text(json.dumps(whole_definition(), indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        pin_again(Path(folder))
