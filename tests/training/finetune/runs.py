"""Setting the staged trainer to work without a project."""

from core.models.stream_files import pretrained_streams
from training.datasets.holdout import hold_out
from training.finetune.batches import Loader
from training.finetune.hardware import Hardware
from training.finetune.stages import new_network
from training.finetune.tuning import plan_run
from training.monitoring.reporter import Reporter
from training.runs.workspace import CHECKPOINT

FROM_SCRATCH = ["weights.color=random", "weights.depth=random"]


class Curves(Reporter):
    """Keeps every point: `curves["depth", "loss"]` maps steps to values."""

    def __init__(self):
        super().__init__()
        self.points = {}

    def point(self, stage, step, **values):
        for name, value in values.items():
            self.points.setdefault((stage, name), {})[step] = value

    def __getitem__(self, key):
        return self.points[key]


def prepare_run(
    recipe, samples, folder, *, reporter=None, iterations=None, device="cpu", bank=None
):
    folder.mkdir(parents=True, exist_ok=True)
    start = pretrained_streams(recipe.architecture, weights=recipe.weights.sources)
    loader = Loader(recipe, samples, bank, Hardware.choose(device), folder)
    run = plan_run(loader, hold_out(samples), iterations, folder / CHECKPOINT, reporter or Curves())
    return new_network(start, run), run
