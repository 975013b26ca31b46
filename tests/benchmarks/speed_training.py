"""The time and memory of `train`, up to the size of the full Washington set. Allow 15 minutes."""

import os

from tests.benchmarks.command_probe import watched
from tests.benchmarks.scenes import TABLE, default_engine
from tests.benchmarks.table import Row, median_ms, speedup
from tests.commands import run
from tests.training.turntable import write_objects, write_splits
from training.datasets.reading import read_dataset
from training.features.extraction import sample_features
from training.heads.fitting import fit_heads

CLASSES = [f"class{number}" for number in range(50)]
INSTANCES, MOST_FRAMES = 6, 140  # 42,000 crops
# The papers' canvases of 256 pixels, under networks that a CPU can run on every crop.
STAGED = """
based_on = "eitel2015"
fusion_units = 256
architecture.color = { backbone = "resnet18", size = 32, canvas = 256 }
architecture.depth = { backbone = "resnet18", size = 32, canvas = 256, encoding = "jet" }
"""


def measure(data, scratch):
    project = ["--project", scratch / "table", "--device=cpu"]
    first_run = os.environ | {"FUSIONSIGHT_CACHE": str(scratch / "cache")}  # nothing compiled yet
    run("import", data / TABLE, *project[:2])
    for recipe, most_s, most_mb in (("quick", 40, 2000), ("finetune", 600, 4000)):
        seconds, megabytes = watched("train", "--recipe", recipe, *project, env=first_run)
        yield Row(f"`train` with `{recipe}` on `table_1`", seconds, "s", at_most=most_s)
        yield Row(f"Memory of `{recipe}`", megabytes, "MB", at_most=most_mb)
    yield per_sample(read_dataset(data / TABLE).samples)
    yield from at_scale(scratch)


def per_sample(samples):
    """From the files, with nothing cached. Only our side goes on to fit the heads."""
    ours, eager = default_engine(), default_engine(exact=True)
    times = median_ms(
        lambda: fit_heads(sample_features(samples, ours), samples, ours.streams.architecture),
        lambda: sample_features(samples, eager),
        rounds=3,
    )
    what = "`quick` training, per sample, against feature extraction in eager PyTorch"
    return speedup(what, *(each / len(samples) for each in times), at_least=3)


def at_scale(scratch):
    (scratch / "staged.toml").write_text(STAGED)
    splits = write_splits(scratch / "splits.txt", 1, CLASSES)
    options = ["--splits", splits, "--recipe", scratch / "staged.toml", "--iterations", 20]
    costs = []
    for frames in (MOST_FRAMES // 10, MOST_FRAMES):
        crops = write_objects(scratch / str(frames), INSTANCES, range(1, 5 * frames, 5), CLASSES)
        costs.append(
            watched("crossval", crops, *options, "--device=cpu", "--project", scratch / "p")
        )
    (small_s, small_mb), (large_s, large_mb) = costs
    count = len(CLASSES) * INSTANCES * MOST_FRAMES
    detail = f"{large_mb:.0f} against {small_mb:.0f} MB; a crop's two canvases take 393 kB"
    each_kb = (large_mb - small_mb) * 1000 / (0.9 * count)
    yield Row(f"Memory for each further crop, up to {count:,}", each_kb, "kB", detail=detail)
    detail = f"{large_s:.0f} against {small_s:.0f} s"
    yield Row(
        "A staged trial on ten times the crops", large_s / small_s, "×", at_most=10, detail=detail
    )
