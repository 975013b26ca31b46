"""What `finetune` adds to `quick` across scenes. It trains twice: allow five minutes."""

from statistics import mean

from tests.benchmarks.across_scenes import directions, trained_and_tested
from tests.benchmarks.table import Row
from training.recipes.files import load_recipe


def measure(data, scratch):
    both = directions(data, scratch)
    quick, tuned = (
        [trained_and_tested(load_recipe(name), *each).accuracy for each in both]
        for name in ("quick", "finetune")
    )
    for stream, target in (("depth", 85), ("fused", 97)):
        ours, before = ([100 * each[stream] for each in scores] for scores in (tuned, quick))
        detail = f"table → kitchen {ours[0]:.1f}, kitchen → table {ours[1]:.1f}"
        yield Row(f"`finetune` across scenes, {stream}", mean(ours), "%", target, detail=detail)
        yield Row(
            f"`finetune` over `quick`, {stream}",
            mean(ours) - mean(before),
            "points",
            at_least=0 if stream == "fused" else None,
            detail=f"`quick` scores {mean(before):.1f}",
        )
