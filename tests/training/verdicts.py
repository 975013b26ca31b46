"""Evaluations with chosen outcomes, over real image files."""

from datetime import UTC, datetime

from core.cameras.demo import Simulation
from core.images import encode_color, encode_depth
from core.models.model import Digests, ModelCard, TaughtClass
from core.samples import FrameFiles, Sample
from training.evaluation.naming_report import NamingReport
from training.evaluation.scoring import Evaluation, Verdict
from training.recipes.files import load_recipe


def report_of(folder, outcomes, shortened=False):
    """`outcomes` holds the true and the given name of each sample; later ones are surer."""
    frame, objects = Simulation().render(0)
    files = FrameFiles(folder / "color.jpg", folder / "depth.png", frame.intrinsics)
    files.color.write_bytes(encode_color(frame.rgb))
    files.depth.write_bytes(encode_depth(frame.depth_mm))
    verdicts = []
    for row, (truth, given) in enumerate(outcomes):
        sample = Sample(str(row), truth or "stranger", "one", files, objects[row % 6].box)
        confidence = (row + 1) / len(outcomes)
        verdicts.append(Verdict(sample, truth, given, given, given, confidence, known=bool(truth)))
    card = ModelCard(
        id=3,
        created=datetime.now(UTC),
        recipe="<i>mine</i>",
        shortened=shortened,
        samples=10,
        validation=None,
        architecture=load_recipe("quick").architecture,
        classes=[TaughtClass(id=None, name=given) for _, given in outcomes],
        streams=("color", "depth"),
        backpropagated=False,
        digests=Digests(color="0" * 64, depth="0" * 64, heads="0" * 64),
    )
    return NamingReport(card, ["bench"], [], "CPU", 0.5, evaluation=Evaluation(verdicts))


def many_classes(count, name="class {}"):
    """Four samples a class, of which every third class has one taken for another."""
    names = [name.format(number) for number in range(count)]
    return [
        (truth, names[(7 * place + 1) % count] if turn == 0 and place % 3 == 0 else truth)
        for place, truth in enumerate(names)
        for turn in range(4)
    ]
