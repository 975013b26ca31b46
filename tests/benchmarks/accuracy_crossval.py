"""The ten standard splits of the 300 objects' depth crops, through the command."""

import json
import time

from tests.benchmarks.table import Row
from tests.commands import run


def measure(data, scratch):
    crops = data / "washington-depth-300"
    start = time.perf_counter()
    done = run(
        "crossval",
        crops,
        "--splits",
        crops / "testinstance_ids.txt",
        "--json",
        "--project",
        scratch / "p",
    )
    seconds, result = time.perf_counter() - start, json.loads(done.stdout)
    detail = f"± {100 * result['deviation']['depth']:.1f} over {len(result['trials'])} trials"
    yield Row(
        "`crossval`, `quick`, depth only", 100 * result["accuracy"]["depth"], "%", 75, detail=detail
    )
    yield Row("`crossval`, all ten trials", seconds, "s", at_most=120)
